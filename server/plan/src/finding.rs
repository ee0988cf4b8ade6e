//! What a lint reports.

use serde::Serialize;

use crate::{Edit, Span};

/// How much a finding matters. The most serious sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The loop cannot use the plan as it is meant.
    Error,
    /// The loop will run, but probably waste attempts.
    Warning,
    /// Advice.
    Info,
}

impl Severity {
    /// The name that `check` prints.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
        }
    }
}

/// Something wrong at one place in a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// The stable code of the rule that found it.
    pub code: &'static str,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    /// Alternatives, best first.
    pub fixes: Vec<Fix>,
}

impl Finding {
    pub(crate) fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes.into_iter().filter(|fix| !fix.edits.is_empty()));
        self
    }
}

/// One way to mend a finding.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    /// Whether it needs no judgement, so that it can be applied unseen.
    pub safe: bool,
}

impl Fix {
    pub(crate) fn safe(title: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { title: title.into(), edits, safe: true }
    }

    pub(crate) fn safe_if(safe: bool, title: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { title: title.into(), edits, safe }
    }

    pub(crate) fn suggested(title: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { title: title.into(), edits, safe: false }
    }
}
