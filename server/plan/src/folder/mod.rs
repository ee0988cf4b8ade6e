//! A plan that is a folder, with a Markdown file for each story.
//!
//! The folder is presented as one text, so that spans, edits, lints and the plan guard work on it as
//! on any plan. Whoever reads or writes the files uses [`pack`] and [`changes`].

mod front_matter;
pub(crate) mod packed;
mod read;
pub(crate) mod sections;
pub(crate) mod settings;

pub use packed::{Change, File, changes, file_at, files, is_packed, is_plan_file, pack};
pub use read::FILES_FOR_A_THREAD;

pub(crate) use front_matter::FrontMatter;
pub(crate) use read::{is_bookkeeping, read, without_number};
