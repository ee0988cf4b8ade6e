//! Text to stories, findings and minimal edits. No I/O and no LSP types.
