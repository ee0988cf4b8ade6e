//! The values of `RALPH_JOB`. They hold across the processes and the plans of a repository.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use host::files;
use host::lock::Lock;
use host::shared::Shared;
use message::Result;

use crate::store::Store;

/// A workspace keeps its number between jobs, since its setup may have made a database for it.
#[derive(Default)]
pub(super) struct JobNumbers(Shared<HashMap<PathBuf, (u32, Lock)>>);

impl JobNumbers {
    /// The number of the workspace with these `records`: the one that it had last, if that is free.
    pub(super) fn of(&self, store: &Store, records: &Path) -> Result<u32> {
        let (mut taken, note) = (self.0.get(), records.join("job"));
        let last = fs::read_to_string(&note).ok().and_then(|text| text.parse().ok());
        if !taken.contains_key(records) {
            store.create()?;
            taken.insert(records.to_owned(), take(store, last.unwrap_or(0))?);
        }
        let number = taken[records].0;
        if last != Some(number) {
            files::create_private_dir(records)?;
            files::write_private(&note, number.to_string().as_bytes())?;
        }
        Ok(number)
    }
}

fn take(store: &Store, preferred: u32) -> Result<(u32, Lock)> {
    let (mut number, mut next) = (preferred, 0);
    loop {
        if let Some(lock) = Lock::try_acquire(&store.job_lock(number))? {
            return Ok((number, lock));
        }
        (number, next) = (next, next + 1);
    }
}
