//! Reading a plan that is a folder. See [`plan::folder`].
//!
//! Wherever this crate reads or writes a path from a root, one that ends in `/` stands for such a
//! folder: its content is that of its story files, packed. Its other files are not a part of it.

use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// What is packed in place of a link or of an overlong file, and makes it count as unreadable.
pub(crate) const NOT_TEXT: &[u8] = b"\0";

/// The folder that a path stands for, if it ends in `/`.
pub fn named_by(path: &str) -> Option<&str> {
    path.strip_suffix('/')
}

/// The names and contents of the plan's files in `folder`, none of more than `limit` bytes.
pub fn read_files(folder: &Path, limit: u64) -> io::Result<Vec<(String, Vec<u8>)>> {
    const MOST_TRIES: u32 = 5;
    let mut tries = 1;
    loop {
        match read_listed(folder, limit.min(plan::MAX_BYTES as u64)) {
            // An editor or git has moved a file since it was listed.
            Err(error) if error.kind() == io::ErrorKind::NotFound && tries < MOST_TRIES => {
                tries += 1
            }
            read => return read,
        }
    }
}

fn read_listed(folder: &Path, limit: u64) -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut listed = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, kind) =
            (entry.file_name().into_string().unwrap_or_default(), entry.file_type()?);
        if plan::folder::is_plan_file(&name) && !kind.is_dir() {
            listed.push((name, kind));
        }
    }
    let (open, total) = (opener(folder)?, AtomicUsize::new(0));
    let files = listed.into_par_iter().with_min_len(plan::folder::FILES_FOR_A_THREAD);
    // What has been read by then is enough for the plan to be refused as too large.
    let files = files.filter(|_| total.load(Ordering::Relaxed) <= plan::MAX_BYTES);
    let read = |buffer: &mut Vec<u8>, (name, kind): (String, FileType)| {
        buffer.clear();
        if kind.is_file() {
            open(&name)?.take(limit + 1).read_to_end(buffer)?;
        }
        let content =
            if kind.is_file() && buffer.len() as u64 <= limit { buffer } else { NOT_TEXT };
        total.fetch_add(content.len(), Ordering::Relaxed);
        Ok((name, content.to_vec()))
    };
    files.map_init(|| Vec::with_capacity(1 << 16), read).collect()
}

/// Opens files by their names, without looking up the folder's own path for each.
#[cfg(unix)]
fn opener(folder: &Path) -> io::Result<impl Fn(&str) -> io::Result<File>> {
    use rustix::fs::{Mode, OFlags, openat};
    let (folder, flags) = (File::open(folder)?, OFlags::RDONLY | OFlags::CLOEXEC);
    Ok(move |name: &str| Ok(openat(&folder, name, flags, Mode::empty())?.into()))
}

#[cfg(not(unix))]
fn opener(folder: &Path) -> io::Result<impl Fn(&str) -> io::Result<File>> {
    Ok(move |name: &str| File::open(folder.join(name)))
}
