//! Telling the versions of a text file apart without keeping them.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub digest: u64,
    /// The file's time of modification, by which editors tell that it has changed under them.
    pub modified: Option<SystemTime>,
}

impl Version {
    /// A missing file counts as an empty one. `None` if it cannot be read as text.
    pub fn on_disk(path: &Path) -> Option<Self> {
        let modified = Self::modified_at(path);
        match host::text_file::read_text(path) {
            Ok((text, _)) => Some(Self { digest: digest(&text), modified }),
            Err(_) if modified.is_none() => Some(Self { digest: digest(""), modified }),
            Err(_) => None,
        }
    }

    pub fn modified_at(path: &Path) -> Option<SystemTime> {
        path.metadata().ok()?.modified().ok()
    }
}

/// The same for texts that differ only in what editors change as they load a file: line ends, a
/// byte order mark, and the newline that some give an empty buffer.
pub fn digest(text: &str) -> u64 {
    /// It is hashed after each line, and no text holds it. Records on disk have digests made so.
    const END_OF_LINE: u8 = 0xff;
    let text = if matches!(text, "\n" | "\r\n") { "" } else { text.trim_start_matches('\u{feff}') };
    let text =
        if text.contains('\r') { text.replace("\r\n", "\n").into() } else { Cow::from(text) };
    // This runs at every keystroke, and blocks are hashed several times as fast as lines.
    let (mut hasher, mut block) = (DefaultHasher::new(), [0; 4096]);
    for chunk in text.as_bytes().chunks(block.len()) {
        for (slot, &byte) in block.iter_mut().zip(chunk) {
            *slot = if byte == b'\n' { END_OF_LINE } else { byte };
        }
        hasher.write(&block[..chunk.len()]);
    }
    if !text.is_empty() && !text.ends_with('\n') {
        hasher.write_u8(END_OF_LINE);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use std::hash::Hash;

    use super::*;

    #[test]
    fn a_digest_is_the_hash_of_the_lines_as_records_have_it() {
        let long = "é and\r\nso on\n".repeat(1000);
        for text in ["", "a", "a\n", "a\n\n", "\na\r\nb", "a\r", "a\r\r\nb\rc\n", &long] {
            let mut hasher = DefaultHasher::new();
            text.lines().for_each(|line| line.hash(&mut hasher));
            assert_eq!(digest(text), hasher.finish(), "{text:?}");
        }
    }
}
