//! The language server, through the real binary over stdio.

mod editor;

mod runs;
