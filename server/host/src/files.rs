//! Writing files so that none is ever seen half written, and staying inside a folder while doing so.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use plan::folder;

use crate::{plan_folder, rename};

/// The names of the drafts that [`replace`] renames into place start with this.
pub const DRAFT_PREFIX: &str = ".ralph-loop-draft-";

/// Replaces a file's content in one step, keeping its permissions. A read-only file is refused.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    rename::over(draft_of(path, content)?, path)?;
    crate::crash::point();
    Ok(())
}

/// Like [`replace`], unless the file no longer holds `expected`. Says whether it did. `None` stands
/// for no file.
///
/// Where the system can exchange two files, a save is not lost even if it comes between the
/// comparison and the replacement.
pub fn replace_if(
    path: &Path,
    expected: Option<&[u8]>,
    content: Option<&[u8]>,
) -> io::Result<bool> {
    let draft = content.map(|content| draft_of(path, content)).transpose()?;
    if read(path)?.as_deref() != expected {
        return Ok(false);
    }
    let is_replaced = match (draft, expected) {
        (None, _) => remove(path).map(|()| true)?,
        (Some(draft), None) => match draft.persist_noclobber(path) {
            Err(error) if error.error.kind() == io::ErrorKind::AlreadyExists => false,
            persisted => persisted.map(|_| true)?,
        },
        (Some(draft), Some(_)) if exchange(path, draft.path()).is_err() => {
            rename::over(draft, path).map(|()| true)?
        }
        (Some(draft), Some(_)) if read(draft.path())?.as_deref() == expected => true,
        (Some(draft), Some(_)) => {
            exchange(path, draft.path())?;
            // Yet another save has come since, and is the newest.
            if read(draft.path())?.as_deref() != content {
                rename::over(draft, path)?;
            }
            false
        }
    };
    crate::crash::point();
    Ok(is_replaced)
}

/// Watchers are told that `one` went and came, and that `other` came and went. So `one` must be the
/// file that an editor shows.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn draft_of(path: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    require_writable(path)?;
    let existing = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file);
    let permissions = existing.map(|metadata| metadata.permissions());
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder, |draft| File::create_new(draft))?;
    draft.write_all(content)?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    crate::crash::point();
    Ok(draft)
}

/// Fails for a file that is marked read-only, even where a rename or root could get around that.
pub fn require_writable(path: &Path) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    Ok(())
}

/// Fails as writing `content` to a file in `folder` would, and leaves nothing there.
pub fn require_room(folder: &Path, content: &[u8]) -> io::Result<()> {
    tempfile::tempfile_in(folder)?.write_all(content)
}

/// Whether a file is marked as a program. Windows has no such mark.
pub fn is_executable(metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    let mode = std::os::unix::fs::MetadataExt::mode(metadata);
    #[cfg(not(unix))]
    let mode = 0;
    metadata.is_file() && mode & 0o111 != 0
}

/// Deletes the drafts that a killed process left in `folder`.
pub fn remove_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A file's content, or `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(content) => Ok(Some(content)),
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Like [`read`], for a file that an editor may be saving in place, and so has emptied for a moment.
pub fn read_saved(path: &Path) -> io::Result<Option<Vec<u8>>> {
    const SAVE_TIME: Duration = Duration::from_millis(100);
    let content = read(path)?;
    let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
    if content.as_ref().is_some_and(Vec::is_empty) && age().is_none_or(|age| age < SAVE_TIME) {
        std::thread::sleep(SAVE_TIME);
        return read(path);
    }
    Ok(content)
}

/// Deletes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            open_folders(path);
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(error) if is_absent(&error) => Ok(()),
        Err(error) => Err(error),
    }
}

/// Lets the owner change `folder` and all folders in it. Tools such as Go and Bazel leave theirs
/// read-only. Says whether any was.
pub fn open_folders(folder: &Path) -> bool {
    let Some(metadata) = folder.symlink_metadata().ok().filter(fs::Metadata::is_dir) else {
        return false;
    };
    let mut permissions = metadata.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() | 0o700);
    }
    #[cfg(not(unix))]
    permissions.set_readonly(false);
    let was_closed =
        permissions != metadata.permissions() && fs::set_permissions(folder, permissions).is_ok();
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.fold(was_closed, |any, entry| open_folders(&entry.path()) | any)
}

/// Where a write to `path` would go, once all links are followed. It need not exist.
pub fn destination(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    match (dunce::canonicalize(&path), path.parent(), path.file_name()) {
        (Ok(real), _, _) => real,
        (Err(_), Some(folder), Some(name)) => destination(folder).join(name),
        _ => path,
    }
}

/// Makes `link` a symbolic link to `target`, in place of whatever else it is.
pub fn link(link: &Path, target: &Path) -> io::Result<()> {
    if fs::read_link(link).is_ok_and(|known| known == target) {
        return Ok(());
    }
    remove(link)?;
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    if link.with_file_name("").join(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

/// Creates a folder that only its owner can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Writes a file that only its owner can read.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(content)?;
    rename::over(draft, path)
}

/// ralph-loop's folder within one of the user's base folders.
pub fn user_folder(xdg: &str, in_home: &str, on_windows: &str) -> Option<PathBuf> {
    let named = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = named(xdg)
        .or_else(|| if cfg!(windows) { named(on_windows) } else { None })
        .or_else(|| Some(std::env::home_dir()?.join(in_home)));
    Some(base?.join("ralph-loop"))
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// A folder in which an agent may have planted links. Nothing here follows one.
#[derive(Debug, Clone, Copy)]
pub struct Inside<'a>(pub &'a Path);

impl Inside<'_> {
    /// The first `limit` bytes of a regular file, or `None` if `path` is anything else. This and
    /// [`Self::set`] also take a [`plan_folder`].
    pub fn read(self, path: &str, limit: u64) -> io::Result<Option<Vec<u8>>> {
        if let Some(folder) = plan_folder::named_by(path) {
            return Ok(self.read_folder(folder, limit)?.map(String::into_bytes));
        }
        let full = self.0.join(path);
        let is_regular = fs::symlink_metadata(&full).is_ok_and(|metadata| metadata.is_file());
        if !is_regular || self.obstacle(path)?.is_some() {
            return Ok(None);
        }
        let mut content = Vec::new();
        File::open(full)?.take(limit).read_to_end(&mut content)?;
        Ok(Some(content))
    }

    /// Makes `path` a regular file with this content, or removes it.
    pub fn set(self, path: &str, content: Option<&[u8]>) -> io::Result<()> {
        if let Some(folder) = plan_folder::named_by(path) {
            return self.set_folder(folder, content).map(drop);
        }
        let Some(content) = content else {
            return self.obstacle(path)?.map_or_else(|| remove(&self.0.join(path)), |_| Ok(()));
        };
        let full = self.make_room(path)?;
        let is_writable =
            |metadata: fs::Metadata| metadata.is_file() && !metadata.permissions().readonly();
        if !fs::symlink_metadata(&full).is_ok_and(is_writable) {
            remove(&full)?;
        }
        replace(&full, content)
    }

    /// Makes a plan's folder hold what is `packed`, and gives the paths of the files that changed.
    pub fn set_folder(self, path: &str, packed: Option<&[u8]>) -> io::Result<Vec<String>> {
        let before = self.read_folder(path, u64::MAX)?.unwrap_or_default();
        let after = String::from_utf8_lossy(packed.unwrap_or_default());
        let mut changed = Vec::new();
        for change in folder::changes(&before, &after) {
            let path = format!("{path}/{}", change.name);
            self.set(&path, change.after.map(str::as_bytes))?;
            changed.push(path);
        }
        Ok(changed)
    }

    /// `None` if it has no files, since git would then have no folder.
    fn read_folder(self, path: &str, limit: u64) -> io::Result<Option<String>> {
        let full = self.0.join(path);
        let is_folder = fs::symlink_metadata(&full).is_ok_and(|metadata| metadata.is_dir());
        if !is_folder || self.obstacle(path)?.is_some() {
            return Ok(None);
        }
        let files = plan_folder::read_files(&full, limit)?;
        Ok(if files.is_empty() { None } else { Some(folder::pack(files)) })
    }

    /// Removes `path`, and the folders above it that this leaves empty.
    pub fn remove_with_empty_folders(self, path: &str) -> io::Result<()> {
        if self.obstacle(path)?.is_none() {
            remove(&self.0.join(path))?;
            let folders = Path::new(path).ancestors().skip(1).filter(|it| *it != Path::new(""));
            let _ = folders.map(|folder| self.0.join(folder)).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    /// Copies a file or a folder to `path`, with its permissions.
    pub fn copy(self, from: &Path, path: &str) -> io::Result<()> {
        if from.is_dir() {
            for entry in fs::read_dir(from)? {
                let entry = entry?;
                let is_linked_folder = entry.file_type()?.is_symlink() && !entry.path().is_file();
                if !is_linked_folder {
                    let name = entry.file_name();
                    self.copy(&entry.path(), &format!("{path}/{}", name.to_string_lossy()))?;
                }
            }
            return Ok(());
        }
        let full = self.make_room(path)?;
        remove(&full)?;
        fs::copy(from, full).map(drop)
    }

    /// Whether there is a regular file at `path`, which may be any text at all.
    pub fn has_file(self, path: &str) -> bool {
        matches!(self.obstacle(path), Ok(None))
            && fs::symlink_metadata(self.0.join(path)).is_ok_and(|metadata| metadata.is_file())
    }

    /// Whether `path` is, or lies behind, a symbolic link.
    pub fn is_linked(self, path: &str) -> bool {
        let ancestors = Path::new(path).ancestors().filter(|part| !part.as_os_str().is_empty());
        ancestors.map(|part| self.0.join(part)).any(|part| part.is_symlink())
    }

    fn make_room(self, path: &str) -> io::Result<PathBuf> {
        if let Some(obstacle) = self.obstacle(path)? {
            remove(&obstacle)?;
        }
        let full = self.0.join(path);
        fs::create_dir_all(full.parent().unwrap_or(self.0))?;
        Ok(full)
    }

    /// The first of the folders above `path` that is not a real folder.
    pub fn obstacle(self, path: &str) -> io::Result<Option<PathBuf>> {
        let path = Path::new(path);
        if !path.components().all(|part| matches!(part, Component::Normal(_))) {
            let message = format!("{} leads outside {}", path.display(), self.0.display());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let mut folder = self.0.to_owned();
        for part in path.parent().into_iter().flatten() {
            folder.push(part);
            if fs::symlink_metadata(&folder).is_ok_and(|metadata| !metadata.is_dir()) {
                return Ok(Some(folder));
            }
        }
        Ok(None)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn replacing_keeps_the_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("script");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();

        replace(&path, b"new").unwrap();

        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o750);
    }

    #[test]
    fn read_only_folders_are_opened_at_any_depth() {
        let folder = tempfile::tempdir().unwrap();
        let inner = folder.path().join("out/mod");
        fs::create_dir_all(&inner).unwrap();
        fs::set_permissions(&inner, fs::Permissions::from_mode(0o555)).unwrap();

        assert_eq!([open_folders(folder.path()), open_folders(folder.path())], [true, false]);
        assert_eq!(fs::metadata(inner).unwrap().permissions().mode() & 0o777, 0o755);
    }

    #[test]
    fn links_lead_nowhere() {
        let (inside, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let secret = outside.path().join("secret");
        fs::write(&secret, "secret").unwrap();
        symlink(&secret, inside.path().join("file")).unwrap();
        symlink(outside.path(), inside.path().join("folder")).unwrap();
        let root = Inside(inside.path());

        for path in ["file", "folder/secret"] {
            assert_eq!(root.read(path, 100).unwrap(), None);
            root.set(path, Some(b"mine")).unwrap();
            assert_eq!(root.read(path, 100).unwrap().unwrap(), b"mine");
        }
        assert!(root.set("../escape", Some(b"")).is_err());
        assert_eq!(fs::read(secret).unwrap(), b"secret");
    }
}
