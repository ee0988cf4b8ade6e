//! Command lines and stream decoders of coding agents. Knows no stories and no git.
