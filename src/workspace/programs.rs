//! The user's own programs: their editor, and whatever opens a picture.

use std::{
    io::Write,
    process::{Child, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use super::{Existing, Home, read_text, safe_file_name, save_attachment, variable};
use crate::{
    folder::make_folder,
    model::{Attachment, Caller, Error, ErrorCode, Result},
    ops::Handle,
};

/// How the child ended, or nothing if it is still running after `patience`.
pub fn wait_at_most(child: &mut Child, patience: Duration) -> std::io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while child.try_wait()?.is_none() && started.elapsed() < patience {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.try_wait()
}

/// Lets the user change a text in `$VISUAL` or `$EDITOR`.
pub fn edit_text(text: &str) -> Result<String> {
    let editor = variable("VISUAL").or_else(|| variable("EDITOR")).unwrap_or_else(|| "vi".to_owned());
    let run = || {
        let mut file = tempfile::Builder::new().prefix("backlog-").suffix(".md").tempfile()?;
        file.write_all(text.as_bytes())?;
        // The variable may hold arguments, as in `code --wait`. Only the file's path is passed beside it.
        let status = Command::new("/bin/sh")
            .args(["-c", &format!("{editor} \"$1\""), "editor"])
            .arg(file.path())
            .status()?;
        Ok((file, status))
    };
    let (mut file, status) = run().map_err(|cause| Error::io(format_args!("run {editor}"), &cause))?;
    if !status.success() {
        return Err(Error::new(
            ErrorCode::Failed,
            format!("the editor, {editor}, ended with {status}"),
            "the text is as it was; check $EDITOR",
        ));
    }
    read_text(file.path()).map_err(|error| {
        file.disable_cleanup(true);
        Error { hint: format!("what you wrote is kept in {}", file.path().display()), ..error }
    })
}

/// Hands a copy of an attachment to the desktop. Only kinds that are looked at and never run are opened.
pub fn open_attachment(handle: &mut Handle, caller: &Caller, file: &Attachment, home: &Home) -> Result<()> {
    const PASSIVE: [&str; 14] = [
        "png", "jpg", "jpeg", "gif", "webp", "bmp", "pdf", "txt", "log", "json", "mp4", "webm", "mov", "mp3",
    ];
    let name = safe_file_name(&file.name);
    if !name
        .extension()
        .is_some_and(|extension| PASSIVE.iter().any(|passive| extension.eq_ignore_ascii_case(passive)))
    {
        return Err(Error::refused(
            format!("{} is not opened, since a file of its kind could run something", name.display()),
            "save it, and open it yourself",
        ));
    }
    // One folder, emptied each time, so that copies do not pile up.
    let folder = home.opened_files_folder()?;
    std::fs::remove_dir_all(&folder).ok();
    make_folder(&folder)?;
    let path = folder.join(name);
    save_attachment(handle, caller, file.id, &path, Existing::Replace)?;
    let opener = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let started = Command::new(opener)
        .arg(&path)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    let mut child = started.map_err(|cause| {
        Error::new(
            ErrorCode::Failed,
            format!("cannot run {opener}: {cause}"),
            format!("the file is at {}", path.display()),
        )
    })?;
    std::thread::spawn(move || child.wait());
    Ok(())
}
