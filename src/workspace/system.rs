//! What Unix and Windows do differently with files.

#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

#[cfg(unix)]
mod unix {
    use std::fs::{self, File, Metadata, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    use std::path::Path;

    pub(crate) use std::fs::rename;
    pub(crate) use std::os::unix::fs::symlink;

    /// What is locked to stand for `folder`.
    pub(crate) fn open_lock(folder: &Path) -> io::Result<File> {
        File::open(folder)
    }

    /// Only a privileged user may give a file away, and only then would it change hands.
    pub(crate) fn keep_owner(file: &File, old: &Metadata) {
        let _ = fchown(file, Some(old.uid()), Some(old.gid()));
    }

    /// A link needs no space, so a full disk cannot stop an undo.
    pub(crate) fn back_up(file: &Path, backup: &Path) -> io::Result<()> {
        fs::hard_link(file, backup).or_else(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Err(error),
            _ => fs::copy(file, backup).map(drop),
        })
    }

    pub(crate) fn make_writable(file: &Path) -> io::Result<()> {
        fs::set_permissions(file, Permissions::from_mode(file.metadata()?.permissions().mode() | 0o200))
    }
}

#[cfg(windows)]
mod windows {
    use std::fs::{self, File, Metadata};
    use std::io;
    use std::os::windows::fs::{symlink_dir, symlink_file};
    use std::path::Path;
    use std::time::Duration;

    use crate::workspace::journal::digest;

    /// What is locked to stand for `folder`. Windows locks only files, so this is an empty one in the temporary folder.
    pub(crate) fn open_lock(folder: &Path) -> io::Result<File> {
        let locks = std::env::temp_dir().join("mcp-migrate-locks");
        fs::create_dir_all(&locks)?;
        File::create(locks.join(digest(folder.to_string_lossy().to_lowercase().as_bytes())))
    }

    /// A new file takes its access rules from its folder.
    pub(crate) fn keep_owner(_: &File, _: &Metadata) {}

    /// A copy, because a link to a file that another program holds open could not be removed again.
    pub(crate) fn back_up(file: &Path, backup: &Path) -> io::Result<()> {
        let mut copy = File::create_new(backup)?;
        io::copy(&mut File::open(file)?, &mut copy)?;
        copy.set_modified(file.metadata()?.modified()?)?;
        copy.sync_all()
    }

    /// An open file cannot be renamed or replaced, and virus scanners open each new one for a moment.
    pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
        const SHARING_VIOLATION: i32 = 32;
        let is_busy = |error: &io::Error| {
            error.kind() == io::ErrorKind::PermissionDenied || error.raw_os_error() == Some(SHARING_VIOLATION)
        };
        for _ in 0..20 {
            match fs::rename(from, to) {
                Err(error) if is_busy(&error) => std::thread::sleep(Duration::from_millis(100)),
                outcome => return outcome,
            }
        }
        Err(io::Error::other("another program has it open, or it may not be replaced"))
    }

    /// This needs Developer Mode or an administrator, as did the link that is being copied.
    pub(crate) fn symlink(target: &Path, at: &Path) -> io::Result<()> {
        if at.with_file_name("").join(target).is_file() { symlink_file(target, at) } else { symlink_dir(target, at) }
    }

    #[expect(clippy::permissions_set_readonly_false, reason = "on Windows this clears one attribute")]
    pub(crate) fn make_writable(file: &Path) -> io::Result<()> {
        let mut permissions = file.metadata()?.permissions();
        permissions.set_readonly(false);
        fs::set_permissions(file, permissions)
    }
}
