//! The files that prose names.

use crate::words::is_listed;
use crate::{Span, Story, text};

/// The spans of what look like relative paths of files in a story. Whether they exist is not checked.
pub fn file_paths(text: &str, story: &Story) -> Vec<Span> {
    let paths = paths(&text[story.span.clone()]);
    paths.map(|path| text::span_of(text, path)).collect()
}

/// The words that have a folder or a file's extension, and nothing that a path would not have.
pub(crate) fn paths(text: &str) -> impl Iterator<Item = &str> {
    const EXTENSIONS: &str = "md txt json jsonc toml yaml yml rs ts tsx js jsx mjs py go rb java kt \
        swift c h cpp hpp cs php lua sh sql css html vue svelte xml ini cfg lock";
    let words = text
        .split("\\n")
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'`(),;[]\\".contains(c)));
    let words =
        words.map(|word| word.trim_start_matches('*').trim_end_matches(['.', ':', '*', '!', '?']));
    let without_line = words.map(|word| {
        word.split_once(':')
            .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
            .map_or(word, |(path, _)| path)
    });
    without_line.map(|word| word.split('#').next().unwrap_or(word)).filter(|word| {
        let extension = word
            .rsplit_once('.')
            .filter(|(stem, _)| !stem.is_empty())
            .map(|(_, extension)| extension);
        let is_file = extension.is_some_and(|extension| {
            is_listed(EXTENSIONS, extension)
                || (word.contains('/') && extension.chars().all(|c| c.is_ascii_lowercase()))
        });
        is_file
            && !word.starts_with(['/', '-'])
            && word.chars().all(|c| c.is_alphanumeric() || "/._-@+".contains(c))
    })
}
