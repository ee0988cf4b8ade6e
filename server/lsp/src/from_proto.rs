//! From the protocol's types to ours.

use std::path::{Path, PathBuf};

use engine::Error;
use line_index::{WideEncoding, WideLineCol};
use lsp_types::{Position, Range, Url};
use plan::Span;

use crate::source::{Columns, Source};

/// A position past the end of its line or of the text means that end.
pub(crate) fn offset(source: &Source, position: Position) -> usize {
    let Some(line) = source.lines().line(position.line) else { return source.text.len() };
    let content = source.text[line].trim_end_matches(['\r', '\n']);
    let col = position.character.min(content.len() as u32);
    let column = match source.columns {
        Columns::Utf8 => col,
        Columns::Utf16 => (source.lines())
            .to_utf8(WideEncoding::Utf16, WideLineCol { line: position.line, col })
            .map_or(col, |it| it.col),
    };
    usize::from(line.start()) + content.floor_char_boundary(column as usize)
}

pub(crate) fn span(source: &Source, range: Range) -> Span {
    let (start, end) = (offset(source, range.start), offset(source, range.end));
    start.min(end)..start.max(end)
}

/// The path as the engine would give it, with links followed. The file need not exist.
pub(crate) fn path(uri: &Url) -> engine::Result<PathBuf> {
    let path = Some(uri).filter(|uri| uri.scheme() == "file").and_then(|it| it.to_file_path().ok());
    let path =
        path.ok_or_else(|| Error::new(format!("{uri} is not a file"), "save it as one first"))?;
    let in_real_folder =
        |path: &Path| Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    Ok(dunce::canonicalize(&path).ok().or_else(|| in_real_folder(&path)).unwrap_or(path))
}
