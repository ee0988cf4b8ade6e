//! Text to stories, findings and minimal edits. No I/O and no LSP types.
//!
//! Every position is a byte offset into the text that was parsed. Parsing never fails: broken
//! input gives the stories that could be read, and [`Plan::problem`] says why not to trust them.

#![allow(dead_code, unused_imports)]

pub mod discovery;
pub mod edit;
pub mod encoding;
pub mod guard;
pub mod progress;
pub mod query;

mod finding;
mod flaw;
mod identity;
mod json;
mod lint;
mod markdown;
mod model;
mod pairing;
mod sign;
mod text;
mod words;

pub use edit::{Edit, NewStory, apply, carry_over};
pub use finding::{Finding, Fix, Severity};
pub use identity::LookupError;
pub use model::{Criterion, Dependency, Format, Mark, Plan, Shape, Story, Tick};

/// A range of byte offsets.
pub type Span = std::ops::Range<usize>;

/// The largest plan that is read, in bytes.
pub const MAX_BYTES: usize = 64 * 1024 * 1024;

/// The deepest nesting of JSON that is read.
pub const MAX_DEPTH: usize = 64;
