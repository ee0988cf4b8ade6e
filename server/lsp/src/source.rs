//! One version of a file's text, with what has been worked out from it.

use std::cell::OnceCell;
use std::path::Path;

use line_index::LineIndex;
use plan::{Dialect, Plan, Span};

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
    pub(crate) dialect: Dialect,
    digest: OnceCell<u64>,
    lines: OnceCell<LineIndex>,
    plan: OnceCell<Plan>,
}

impl Clone for Source {
    /// Only the text is copied, since a copy is made in order to be changed.
    fn clone(&self) -> Self {
        Self::in_dialect(self.dialect.clone(), self.text.clone(), self.columns)
    }
}

impl Source {
    pub(crate) fn new(path: &Path, text: String, columns: Columns) -> Self {
        Self::in_dialect(engine::dialect_at(path), text, columns)
    }

    pub(crate) fn in_dialect(dialect: Dialect, text: String, columns: Columns) -> Self {
        let (digest, lines, plan) = Default::default();
        Self { text, columns, dialect, digest, lines, plan }
    }

    pub(crate) fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| engine::editors::digest(&self.text))
    }

    pub(crate) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Plan::parse(&self.text, &self.dialect))
    }

    pub(crate) fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| {
            // The protocol also ends a line at a lone CR, and the index does not.
            let bytes = self.text.as_bytes();
            if memchr::memchr_iter(b'\r', bytes).all(|at| bytes.get(at + 1) == Some(&b'\n')) {
                return LineIndex::new(&self.text);
            }
            LineIndex::new(&self.text.replace("\r\n", " \n").replace('\r', "\n"))
        })
    }

    /// Whether reading it leaves enough free memory to be worth giving back.
    pub(crate) fn is_long(&self) -> bool {
        self.text.len() > 1 << 20
    }

    pub(crate) fn replace(&mut self, span: Span, text: &str) {
        let parsed = self.plan.take().map(|plan| (plan, self.text[span.clone()].to_owned()));
        self.lines.take();
        self.digest.take();
        self.text.replace_range(span.clone(), text);
        let span = span.start..span.start + text.len();
        if let Some((plan, replaced)) = parsed
            && let Some(plan) = plan.after_edit(&self.text, span, &replaced)
        {
            self.plan = plan.into();
        }
    }

    /// Frees what has been worked out, until it is asked for again.
    pub(crate) fn shrink(&mut self) {
        self.lines.take();
        self.plan.take();
    }

    /// Whether the texts are the same but for line ends, which editors change as they load a file.
    pub(crate) fn reads_as(&self, other: &Self) -> bool {
        self.text == other.text || self.text.lines().eq(other.text.lines())
    }
}

#[cfg(test)]
mod tests {
    use lsp_types::Position;

    use super::*;
    use crate::{from_proto, to_proto};

    const PIECES: &[&str] = &["a", " ", "\t", "é", "語", "🛒", "\u{2028}", "\n", "\r\n", "\r"];

    fn samples() -> impl Iterator<Item = Source> {
        let mut random = fastrand::Rng::with_seed(7);
        [Columns::Utf8, Columns::Utf16].into_iter().cycle().take(1000).map(move |columns| {
            let text = (0..random.usize(..60)).map(|_| PIECES[random.usize(..PIECES.len())]);
            Source::new(Path::new("prd.json"), text.collect(), columns)
        })
    }

    /// Every offset that has a position, with that position, by the protocol's own words.
    fn places(Source { text, columns, .. }: &Source) -> Vec<(usize, Position)> {
        let (mut places, mut position) = (Vec::new(), Position::default());
        for (offset, character) in text.char_indices() {
            if character == '\n' && text[..offset].ends_with('\r') {
                continue;
            }
            places.push((offset, position));
            match (character, columns) {
                ('\r' | '\n', _) => position = Position::new(position.line + 1, 0),
                (_, Columns::Utf8) => position.character += character.len_utf8() as u32,
                (_, Columns::Utf16) => position.character += character.len_utf16() as u32,
            }
        }
        places.push((text.len(), position));
        places
    }

    #[test]
    fn offsets_and_positions_agree_with_the_protocol() {
        for source in samples() {
            for (offset, position) in places(&source) {
                assert_eq!(to_proto::position(&source, offset), position, "{:?}", source.text);
                assert_eq!(from_proto::offset(&source, position), offset, "{:?}", source.text);
            }
        }
    }

    #[test]
    fn any_other_position_means_the_last_place_before_it() {
        let mut random = fastrand::Rng::with_seed(11);
        for source in samples() {
            let places = places(&source);
            for column in [random.u32(..4), random.u32(..20), u32::MAX] {
                let position = Position::new(random.u32(..12), column);
                let (offset, _) = places.iter().rfind(|(_, it)| *it <= position).unwrap();
                assert_eq!(from_proto::offset(&source, position), *offset, "{:?}", source.text);
            }
        }
    }
}
