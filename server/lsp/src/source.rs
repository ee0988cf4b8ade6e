//! One version of a file's text, with what has been worked out from it.

use std::cell::OnceCell;
use std::path::Path;

use line_index::LineIndex;
use plan::{Format, Plan};

/// The unit in which the client counts columns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Columns {
    Utf8,
    #[default]
    Utf16,
}

/// Nothing is worked out until it is asked for, so a file that is not ours costs only its text.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) text: String,
    pub(crate) columns: Columns,
    format: Format,
    lines: OnceCell<LineIndex>,
    plan: OnceCell<Plan>,
}

impl Source {
    pub(crate) fn new(path: &Path, text: String, columns: Columns) -> Self {
        let format = Format::of(path);
        Self { text, columns, format, lines: OnceCell::new(), plan: OnceCell::new() }
    }

    pub(crate) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Plan::parse(&self.text, self.format))
    }

    pub(crate) fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| {
            // The protocol also ends a line at a lone CR, and the index does not.
            let bytes = self.text.as_bytes();
            match memchr::memchr_iter(b'\r', bytes).all(|at| bytes.get(at + 1) == Some(&b'\n')) {
                true => LineIndex::new(&self.text),
                false => LineIndex::new(&self.text.replace("\r\n", " \n").replace('\r', "\n")),
            }
        })
    }

    /// Whether the texts are the same but for line ends, which editors change as they load a file.
    pub(crate) fn reads_as(&self, other: &Self) -> bool {
        self.text == other.text || self.text.lines().eq(other.text.lines())
    }
}
