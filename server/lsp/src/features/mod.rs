//! The language features: each is a plain function from the session to an answer.

mod code_actions;
mod diagnostics;
mod lenses;
mod offers;
mod view;

pub(crate) use code_actions::code_actions;
pub(crate) use diagnostics::diagnostics;
pub(crate) use lenses::lenses;
pub(crate) use view::{View, marks};
