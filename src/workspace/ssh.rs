//! Reaching a board through the user's own `ssh`.

use std::{
    fs::File,
    io::{self, IsTerminal, Read, Seek},
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::Duration,
};

use super::{Address, Home, variable, wait_at_most};
use crate::{
    folder::make_folder,
    model::{Error, ErrorCode, Result, text},
    ops::wire::{Connection, Dial},
};

/// It never varies, so no remote shell can misread it. The board's path is sent afterwards, as data.
const REMOTE_COMMAND: &str = "backlog serve --stdio --any-board";
const OPTIONS: [&str; 7] = [
    "ConnectTimeout=10",
    // A silent link is given up after 15 seconds.
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
];

pub(super) struct Ssh {
    /// The program, and the user's own options, which win over ours by coming first.
    program: Vec<String>,
    address: Address,
    /// Where commands find the connection that they share.
    socket: Option<PathBuf>,
    /// Only the first try may ask for a passphrase: by the next, the board may have the terminal.
    may_prompt: bool,
}

impl Ssh {
    pub fn to(address: &Address, home: &Home) -> Result<Self> {
        let line = variable("BACKLOG_SSH").unwrap_or_else(|| "ssh".to_owned());
        let program = shlex::split(&line).filter(|words| !words.is_empty());
        let program =
            program.ok_or_else(|| Error::invalid("BACKLOG_SSH is not a command", "close its quotes"))?;
        // A connection is one key's. ssh's own name for it leaves the key out, and would let an agent ride on a person's.
        let Address { user, host, port, .. } = address;
        let name = crc32fast::hash(
            format!("{line} {user:?} {host} {port:?} {:?}", variable("SSH_AUTH_SOCK")).as_bytes(),
        );
        // ssh adds to the name while it sets up, and the whole must fit a socket's 104 bytes.
        let folder = home.connections_folder().ok().filter(|folder| folder.as_os_str().len() <= 76);
        let socket = folder
            .filter(|folder| make_folder(folder).is_ok())
            .map(|folder| folder.join(format!("{name:08x}")));
        let may_prompt = io::stderr().is_terminal() && variable("BACKLOG_RUN").is_none();
        Ok(Self { program, address: address.clone(), socket, may_prompt })
    }

    fn command(&mut self) -> Command {
        let (mut words, Address { user, host, port, .. }) = (self.program.iter(), &self.address);
        let mut command = Command::new(words.next().map_or("ssh", String::as_str));
        command.args(words).arg("-T");
        let batch = (!std::mem::take(&mut self.may_prompt)).then_some("BatchMode=yes");
        command.args(OPTIONS.into_iter().chain(batch).flat_map(|option| ["-o", option]));
        match &self.socket {
            Some(socket) => command
                .args(["-o", "ControlMaster=auto", "-o", "ControlPersist=60", "-S"])
                .arg(socket.to_string_lossy().replace('%', "%%")),
            None => command.args(["-S", "none"]),
        };
        command.args(user.iter().flat_map(|user| ["-l", user]));
        command.args(port.iter().flat_map(|port| ["-p".to_owned(), port.to_string()]));
        command.args(["--", host, REMOTE_COMMAND]);
        command
    }
}

impl Dial for Ssh {
    fn dial(&mut self) -> Result<Connection> {
        let mut command = self.command();
        let mut start = || {
            // A file, since the shared connection outlives this process and would hold a pipe open.
            let complaints = tempfile::tempfile()?;
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(complaints.try_clone()?)
                .spawn()?;
            let (from, to) = child.stdout.take().zip(child.stdin.take()).ok_or(io::ErrorKind::BrokenPipe)?;
            let host = self.address.host.clone();
            io::Result::Ok(Connection {
                from: Box::new(from),
                to: Box::new(to),
                end: Box::new(move || explain(child, complaints, &host)),
            })
        };
        let started = start();
        started.map_err(|cause| {
            let message = format!("cannot run {}: {cause}", command.get_program().display());
            Error::new(ErrorCode::Failed, message, "install OpenSSH, or name your ssh in BACKLOG_SSH")
        })
    }
}

/// Why the link ended, from how ssh did and what it last said.
fn explain(mut child: Child, mut complaints: File, host: &str) -> Error {
    wait_at_most(&mut child, Duration::from_secs(1)).ok();
    child.kill().ok();
    let (code, mut said) = (child.wait().ok().and_then(|status| status.code()), Vec::new());
    complaints.rewind().and_then(|()| complaints.take(64 * 1024).read_to_end(&mut said)).ok();
    let said = String::from_utf8_lossy(&said);
    let last = said.lines().rfind(|line| !line.trim().is_empty() && !line.starts_with("hint: "));
    let last = text::start(last.unwrap_or("the connection closed").trim(), 300);
    let failed = |message, hint: String| Error::new(ErrorCode::Failed, message, hint);
    match code {
        Some(126 | 127) => failed(
            format!("backlog was not found on {host}: {last}"),
            format!(
                "install it there, in a folder that `ssh {host} backlog version` finds, such as /usr/local/bin"
            ),
        ),
        Some(2) if said.contains("serve") => {
            failed(format!("the backlog on {host} is too old to serve a board"), "upgrade it".to_owned())
        }
        Some(255)
            if ["Permission denied (", "Too many authentication"]
                .iter()
                .any(|words| said.contains(words)) =>
        {
            failed(
                format!("{host} refused your key: {last}"),
                "have it added with `backlog team key`; if it has a passphrase, load it with ssh-add"
                    .to_owned(),
            )
        }
        Some(255) if said.contains("Host key verification failed") => failed(
            format!("the host key of {host} is unknown, or has changed"),
            format!("run `ssh {host}` once yourself, and check its fingerprint"),
        ),
        Some(128..) | None => Error::new(
            ErrorCode::Unreachable,
            format!("cannot reach {host}: {last}"),
            "check the address and the network, and try again",
        ),
        Some(_) => failed(
            format!("{host} did not serve the board: {last}"),
            "check that key's line in authorized_keys there".to_owned(),
        ),
    }
}
