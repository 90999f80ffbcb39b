//! Telling a network disk, on which SQLite's locks and shared memory do not hold between machines.

use std::path::Path;

use crate::model::{Error, Result};

pub(super) fn check_is_local(database: &Path) -> Result<()> {
    let Some(kind) = database
        .ancestors()
        .find_map(|path| Some(network_kind(path, &rustix::fs::statfs(path).ok()?)))
        .flatten()
    else {
        return Ok(());
    };
    Err(Error::invalid(
        format!("{} is on a network file system ({kind}), where SQLite can lose data", database.display()),
        "move it to a local disk, and reach it from other machines with --db ssh://HOST/PATH; see `backlog team --help`",
    ))
}

#[cfg(target_os = "linux")]
fn network_kind(path: &Path, disk: &rustix::fs::StatFs) -> Option<String> {
    // From linux/magic.h. Asking for the number is quick enough for every command, which reading the mounts is not.
    let kind = match disk.f_type as u32 {
        0x6969 => "NFS",
        0x517b | 0xfe53_4d42 | 0xff53_4d42 => "SMB",
        0x5346_414f | 0x6b41_4653 => "AFS",
        0x00c3_6400 => "Ceph",
        0x0bd0_0bd0 => "Lustre",
        0x6573_5546 => {
            let (path, mounts) =
                (path.canonicalize().ok()?, std::fs::read_to_string("/proc/self/mounts").ok()?);
            return network_fuse(&path, &mounts).map(str::to_owned);
        }
        _ => return None,
    };
    Some(kind.to_owned())
}

/// Many FUSE file systems are local, so these go by name.
#[cfg(target_os = "linux")]
fn network_fuse<'a>(path: &Path, mounts: &'a str) -> Option<&'a str> {
    let mounts = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        Some((fields.next()?.replace("\\040", " "), fields.next()?))
    });
    let (_, kind) =
        mounts.filter(|(place, _)| path.starts_with(place)).max_by_key(|(place, _)| place.len())?;
    let known = ["sshfs", "rclone", "glusterfs", "s3fs", "gcsfuse", "juicefs", "ceph-fuse", "gvfsd-fuse"];
    kind.strip_prefix("fuse.").filter(|kind| known.contains(kind))
}

#[cfg(target_os = "macos")]
fn network_kind(_: &Path, disk: &rustix::fs::StatFs) -> Option<String> {
    const MNT_LOCAL: u32 = 0x1000;
    let name =
        disk.f_fstypename.iter().take_while(|letter| **letter != 0).map(|letter| *letter as u8 as char);
    (disk.f_flags & MNT_LOCAL == 0).then(|| name.collect())
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn network_kind(_: &Path, _: &rustix::fs::StatFs) -> Option<String> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_disk_goes_by_its_number_and_a_fuse_mount_by_the_nearest_name() {
        let mut disk = rustix::fs::statfs("/").unwrap();
        disk.f_type = 0x6969;
        assert_eq!(network_kind("/".as_ref(), &disk).as_deref(), Some("NFS"));
        let mounts = "/dev/a / ext4 rw\nhost: /mnt/our\\040team fuse.sshfs rw\nvault /mnt/our\\040team/vault fuse.gocryptfs rw\n";
        let kinds = ["/mnt/our team/b.db", "/mnt/our team/vault/b.db", "/mnt/our teams"]
            .map(|path| network_fuse(path.as_ref(), mounts));
        assert_eq!(kinds, [Some("sshfs"), None, None]);
    }
}
