//! The loop's latest writes to one of the user's files, which the disk or a buffer may still lack.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use host::files;
use host::git::Location;
use host::lock::Lock;
use message::text::stable_hash;
use plan::encoding::{self, Encoding};
use serde::{Deserialize, Serialize};

use super::checkout::{files_with_extension, folder_of, relative};
use super::merge::Change;
use super::presence::unsaved_files;
use super::version::{Version, digest};
use crate::documents::dialect_at;

/// The extensions of a record. They differ so that a reader seldom has to open one.
const DEFERRED: &str = "deferred";
const WRITTEN: &str = "written";

/// More than a night's landings.
const MAX_VERSIONS: usize = 1000;

/// A row of writes with nobody else's between them.
///
/// It is stored as MessagePack, since every landing would otherwise escape the whole plan and log.
/// That keeps the fields by position, so a new one goes last, with a default. Earlier releases
/// stored JSON.
#[derive(Debug, Serialize, Deserialize)]
struct Writes {
    /// From the root.
    path: String,
    is_plan: bool,
    /// The version from which `after` may be missing on disk or in a buffer.
    before: String,
    after: String,
    /// Oldest first. Only those that the loop has replaced on disk have a time.
    versions: Vec<Version>,
    #[serde(skip)]
    is_deferred: bool,
    #[serde(skip)]
    full_path: PathBuf,
}

/// One edit of a file's bytes. `None` stands for no file.
pub(crate) struct Write<'a> {
    pub(crate) on_disk: Option<&'a [u8]>,
    /// `on_disk` with what has been deferred so far.
    pub(crate) old: Option<&'a [u8]>,
    pub(crate) new: Option<&'a [u8]>,
    pub(crate) is_plan: bool,
}

/// A file in a checkout. It need not exist.
#[derive(Debug)]
pub struct UserFile {
    path: PathBuf,
    /// From the root.
    name: String,
    location: Location,
}

impl UserFile {
    /// `None` outside a repository.
    pub fn at(path: &Path) -> Option<Self> {
        let path = files::destination(path);
        let location = Location::find(path.parent()?)?;
        Some(Self { name: relative(&location, &path)?, path, location })
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        unsaved_files(&self.location).contains(&self.name)
    }

    /// Makes a write, or defers it while the file is unsaved. Gives `false` if the file is no
    /// longer what the write is based on.
    pub(crate) fn write(&self, write: &Write) -> io::Result<bool> {
        files::require_writable(&self.path)?;
        let texts = [write.on_disk, write.old, write.new].map(text_of);
        let ([Some(on_disk), Some(old), Some(new)], Some(_)) = (texts, write.new) else {
            // No buffer can be given a deletion, or bytes that are not text.
            return files::replace_if(&self.path, write.on_disk, write.new);
        };
        let _lock = self.lock()?;
        let deferred = self.load_as(DEFERRED).and_then(|it| it.applied_to(write.on_disk));
        if deferred.as_deref().or(write.on_disk) != write.old {
            return Ok(false);
        }
        let (is_deferred, modified) = (self.is_unsaved(), Version::modified_at(&self.path));
        let replaces = !is_deferred && write.new != write.on_disk;
        if replaces && !files::replace_if(&self.path, write.on_disk, write.new)? {
            return Ok(false);
        }
        if replaces && write.old.is_none() {
            return Ok(true);
        }

        let mut writes = match self.load() {
            Some(writes) if writes.after == old => writes,
            _ => Writes::starting_at(self, &on_disk, write.is_plan),
        };
        if replaces {
            writes.note_replaced(&on_disk, modified);
        } else if is_deferred && !writes.is_deferred {
            writes.before = on_disk;
        }
        writes.is_deferred = is_deferred;
        writes.add(new);
        self.store(&writes)?;
        Ok(true)
    }

    /// Puts on disk what has been deferred, unless the file is still unsaved somewhere.
    ///
    /// A plan that was saved half-typed may have to wait for its next save.
    pub fn settle(&self) -> io::Result<()> {
        while let Some(writes) = self.load_as(DEFERRED) {
            if self.is_unsaved() {
                break;
            }
            let on_disk = files::read_saved(&self.path)?;
            if on_disk.is_none() && !writes.before.is_empty() {
                return files::remove(&self.record(DEFERRED));
            }
            let Some(merged) = writes.applied_to(on_disk.as_deref()) else { break };
            let (on_disk, merged) = (on_disk.as_deref(), Some(&merged[..]));
            if self.write(&Write { on_disk, old: merged, new: merged, is_plan: writes.is_plan })? {
                break;
            }
        }
        Ok(())
    }

    /// As [`Self::settle`], and keeps the file's time, for a buffer that lacks nothing.
    pub fn settle_unnoticed(&self) -> io::Result<()> {
        let modified = Version::modified_at(&self.path);
        self.settle()?;
        match modified {
            Some(then) if Version::modified_at(&self.path) != modified => self.set_time(then),
            _ => Ok(()),
        }
    }

    /// What an unsaved buffer has yet to get. `base` is the version that it builds on, if known.
    pub fn missing_from(&self, base: Option<&str>) -> Option<Change> {
        let mut writes = self.load_as(DEFERRED)?;
        if let Some(base) = base.filter(|base| writes.has(base)) {
            writes.before = base.to_owned();
        }
        if digest(&writes.before) == digest(&writes.after) { None } else { Some(writes.change()) }
    }

    /// The version with this digest that the loop wrote after `loaded`, and has replaced since. An
    /// editor that holds it has only reloaded the file a little late.
    pub fn replaced_version(&self, loaded: Option<Version>, digest: u64) -> Option<Version> {
        let _lock = self.lock_if_written().ok()??;
        let versions = self.load()?.versions;
        let start =
            loaded.map_or(Some(0), |loaded| versions.iter().position(|it| *it == loaded))?;
        versions[start..].iter().rfind(|it| it.digest == digest && it.modified.is_some()).copied()
    }

    /// Counts as deferred the writes that a buffer missed before the user began to type in it.
    ///
    /// `loaded` is the version that the editor last read, with its text. Without it, as for a buffer
    /// that an editor has restored, any of the writes may be missing.
    pub fn defer_missed(&self, loaded: Option<(Version, &str)>) -> io::Result<()> {
        let has_missed = |writes: &Writes| match loaded {
            Some((version, _)) => writes.has_replaced(version),
            None => {
                Version::on_disk(&self.path).is_some_and(|it| it.digest == digest(&writes.after))
            }
        };
        let Some(_lock) = self.lock_if_written()? else { return Ok(()) };
        let Some(mut writes) = self.load().filter(has_missed) else { return Ok(()) };
        let before = loaded.map_or(&*writes.before, |(_, text)| text).to_owned();
        // Storing it again would wake whoever watches the record, and so call this again.
        if writes.is_deferred && before == writes.before {
            return Ok(());
        }
        (writes.before, writes.is_deferred) = (before, true);
        self.store(&writes)
    }

    /// Gives the file the time of the version that an editor loaded, so that it saves without a
    /// conflict. Does nothing if anybody but the loop has changed the file since.
    pub fn backdate(&self, loaded: Version) -> io::Result<()> {
        let Some(_lock) = self.lock_if_written()? else { return Ok(()) };
        let (Some(writes), Some(modified)) = (self.load(), loaded.modified) else { return Ok(()) };
        if !writes.has_replaced(loaded) {
            return Ok(());
        }
        let Some(now) = Version::on_disk(&self.path) else { return Ok(()) };
        let is_ours = writes.versions.iter().any(|it| it.digest == now.digest);
        if is_ours && now.digest != loaded.digest && now.modified != loaded.modified {
            self.set_time(modified)?;
        }
        Ok(())
    }

    /// The user has saved a buffer that was given the version `held`. Whatever the file lacks of
    /// that, they have taken out themselves.
    pub fn note_saved(&self, held: &str) -> io::Result<()> {
        if !self.record(DEFERRED).exists() {
            return Ok(());
        }
        let _lock = self.lock()?;
        match self.load_as(DEFERRED) {
            Some(writes) if digest(&writes.after) == digest(held) => {
                files::remove(&self.record(DEFERRED))
            }
            Some(writes) if writes.has(held) => {
                self.store(&Writes { before: held.to_owned(), ..writes })
            }
            _ => Ok(()),
        }
    }

    fn set_time(&self, modified: SystemTime) -> io::Result<()> {
        File::options().write(true).open(&self.path)?.set_modified(modified)
    }

    fn record(&self, extension: &str) -> PathBuf {
        folder_of(&self.location).join(format!("{}.{extension}", stable_hash(self.name.as_bytes())))
    }

    /// Held while a file and its record are changed. The transaction's lock would not do: that can be
    /// held for as long as a git hook takes, and an editor cannot wait so long.
    fn lock(&self) -> io::Result<Lock> {
        files::create_private_dir(&folder_of(&self.location))?;
        Lock::acquire(&folder_of(&self.location).join("writes.lock"))
    }

    /// `None` where there are no records, so that merely looking writes nothing.
    fn lock_if_written(&self) -> io::Result<Option<Lock>> {
        if folder_of(&self.location).exists() { self.lock().map(Some) } else { Ok(None) }
    }

    fn load(&self) -> Option<Writes> {
        self.load_as(DEFERRED).or_else(|| self.load_as(WRITTEN))
    }

    fn load_as(&self, extension: &str) -> Option<Writes> {
        Some(Writes {
            is_deferred: extension == DEFERRED,
            full_path: self.path.clone(),
            ..Writes::read(&self.record(extension))?
        })
    }

    fn store(&self, writes: &Writes) -> io::Result<()> {
        let (new, old) = if writes.is_deferred { (DEFERRED, WRITTEN) } else { (WRITTEN, DEFERRED) };
        let bytes = rmp_serde::to_vec(writes).map_err(io::Error::other)?;
        files::write_private(&self.record(new), &bytes)?;
        files::remove(&self.record(old))
    }
}

impl Writes {
    fn read(record: &Path) -> Option<Self> {
        let bytes = fs::read(record).ok()?;
        rmp_serde::from_slice(&bytes).ok().or_else(|| serde_json::from_slice(&bytes).ok())
    }

    fn starting_at(file: &UserFile, text: &str, is_plan: bool) -> Self {
        Self {
            path: file.name.clone(),
            full_path: file.path.clone(),
            is_plan,
            before: text.to_owned(),
            after: text.to_owned(),
            versions: vec![Version { digest: digest(text), modified: None }],
            is_deferred: false,
        }
    }

    fn has(&self, text: &str) -> bool {
        let digest = digest(text);
        self.versions.iter().any(|version| version.digest == digest)
    }

    fn has_replaced(&self, version: Version) -> bool {
        version.modified.is_some() && self.versions.contains(&version)
    }

    fn note_replaced(&mut self, text: &str, modified: Option<SystemTime>) {
        let digest = digest(text);
        if let Some(version) = self.versions.iter_mut().rfind(|it| it.digest == digest) {
            version.modified = modified;
        }
    }

    fn add(&mut self, text: String) {
        if text != self.after {
            self.versions.push(Version { digest: digest(&text), modified: None });
            self.versions.drain(..self.versions.len().saturating_sub(MAX_VERSIONS));
            self.after = text;
        }
    }

    fn change(&self) -> Change {
        let dialect = if self.is_plan { Some(dialect_at(&self.full_path)) } else { None };
        Change { before: self.before.clone(), after: self.after.clone(), dialect }
    }

    /// `None` if they do not fit what is saved.
    fn applied_to(&self, saved: Option<&[u8]>) -> Option<Vec<u8>> {
        let (text, encoding) = match saved {
            Some(bytes) => encoding::decode(bytes).ok()?,
            None if self.before.is_empty() => (String::new(), Encoding::default()),
            None => return None,
        };
        Some(encoding.encode(&self.change().merged_into(&text)?))
    }
}

/// What one of the user's files holds on disk, and the same with the writes that are deferred.
pub(crate) fn read_both(path: &Path) -> io::Result<[Option<Vec<u8>>; 2]> {
    // In this order, a write that is being settled is found twice rather than not at all.
    let writes = UserFile::at(path).and_then(|file| file.load_as(DEFERRED));
    let on_disk = files::read_saved(path)?;
    let merged = writes.and_then(|writes| writes.applied_to(on_disk.as_deref()));
    let merged = merged.or_else(|| on_disk.clone());
    Ok([on_disk, merged])
}

/// One of the user's files, with the writes that are deferred. `None` if there is no such file.
pub(crate) fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    if path.is_dir() {
        return Ok(Some(read_folder(path)?.into_bytes()));
    }
    read_both(path).map(|[_, merged]| merged)
}

/// The text of a plan that is a folder.
fn read_folder(folder: &Path) -> io::Result<String> {
    let location = Location::find(folder);
    let records = location.iter().flat_map(|location| {
        let records = files_with_extension(location, DEFERRED).into_iter();
        records.filter_map(|record| Some(location.root.join(Writes::read(&record)?.path)))
    });
    let deferred: Vec<PathBuf> = records.filter(|path| path.parent() == Some(folder)).collect();
    let mut files = host::plan_folder::read_files(folder, u64::MAX)?;
    for (name, content) in &mut files {
        // One that is empty may be in the middle of a save.
        if content.is_empty() || deferred.iter().any(|path| path.ends_with(&name)) {
            let [_, merged] = read_both(&folder.join(&name))?;
            *content = merged.unwrap_or_default();
        }
    }
    Ok(plan::folder::pack(files))
}

/// A text file or a plan's folder with the writes that are deferred, and how to save it again.
pub fn read_text(path: &Path) -> message::Result<(String, Encoding)> {
    if path.is_dir() {
        let text = read_folder(path).map_err(|error| message::Error::file("read", path, &error))?;
        return Ok((text, Encoding::default()));
    }
    let writes = UserFile::at(path).and_then(|file| file.load_as(DEFERRED));
    let (mut text, mut encoding) = host::text_file::read_text(path)?;
    if text.is_empty() {
        // An editor that saves in place empties the file first.
        let bytes = files::read_saved(path)?.unwrap_or_default();
        (text, encoding) = host::text_file::decode(path, &bytes)?;
    }
    let merged = writes.and_then(|writes| writes.change().merged_into(&text));
    Ok((merged.unwrap_or(text), encoding))
}

/// Whether this record is one of writes that the disk lacks, and so changes what its file reads as.
pub fn is_deferred_write(record: &Path) -> bool {
    record.extension().is_some_and(|extension| extension == DEFERRED)
}

/// Settles what an editor that has died was left to see to.
pub(crate) fn settle_all(location: &Location) {
    let records = files_with_extension(location, DEFERRED);
    for Writes { path, .. } in records.iter().filter_map(|record| Writes::read(record)) {
        let file = UserFile::at(&location.root.join(&path)).filter(|file| file.name == path);
        // The writes stay deferred, and count all the same.
        if let Some(Err(error)) = file.map(|file| file.settle()) {
            tracing::warn!(%error, path, "cannot write the file");
        }
    }
}

fn text_of(bytes: Option<&[u8]>) -> Option<String> {
    Some(encoding::decode(bytes.unwrap_or_default()).ok()?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_was_deferred_as_json_is_not_lost() {
        let record = tempfile::NamedTempFile::new().unwrap();
        let json = r#"{"path":"log","is_plan":false,"before":"a\n","after":"a\nb\n","versions":
            [{"digest":7,"modified":{"secs_since_epoch":8,"nanos_since_epoch":9}}]}"#;
        fs::write(&record, json).unwrap();

        let writes = Writes::read(record.path()).unwrap();

        assert_eq!(writes.applied_to(Some(b"a\n")).unwrap(), b"a\nb\n");
    }
}
