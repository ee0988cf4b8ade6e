//! Why a command could not be carried out, and what to do next.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cause, and a hint that names the next step.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub cause: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { cause: cause.into(), hint: Some(hint.into()) }
    }

    /// The error that was displayed as `message`, as when it ended a run.
    pub fn from_message(message: &str) -> Self {
        match message.rsplit_once("\nhint: ") {
            Some((cause, hint)) => Self::new(cause, hint),
            None => Self { cause: message.to_owned(), hint: None },
        }
    }

    /// An error in reading or writing `path`. `verb` says which.
    pub fn file(verb: &str, path: &Path, error: &io::Error) -> Self {
        let hint = match error.kind() {
            io::ErrorKind::NotFound => "check the path, then try again",
            _ => io_hint(error),
        };
        Self::new(format!("cannot {verb} {}: {error}", path.display()), hint)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}

impl std::error::Error for Error {}

const SEE_DOCTOR: &str = "run `ralph-loop doctor` to look for the cause";

fn io_hint(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            "free some disk space, then run the same command again"
        }
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "fix the file's permissions, then run the same command again"
        }
        _ => SEE_DOCTOR,
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(error.to_string(), io_hint(&error))
    }
}

impl From<host::git::Error> for Error {
    fn from(error: host::git::Error) -> Self {
        use host::git::Error as Git;
        let cause = error.to_string();
        let hint = match &error {
            Git::NotInstalled(_) => "install git and put it on PATH",
            Git::TooOld(_) => "install git 2.36 or later",
            Git::Sha256 => "use a repository made with `git init --object-format=sha1`",
            Git::Io(error) => io_hint(error),
            _ if cause.contains("No space left") => io_hint(&io::ErrorKind::StorageFull.into()),
            Git::Failed { .. } | Git::Objects(_) => "mend that, then run the same command again",
        };
        Self::new(cause, hint)
    }
}

impl From<host::process::Error> for Error {
    fn from(error: host::process::Error) -> Self {
        match &error {
            host::process::Error::Write { cause, .. } => {
                Self::new(error.to_string(), io_hint(cause))
            }
            _ => Self::new(error.to_string(), SEE_DOCTOR),
        }
    }
}

impl From<agents::Error> for Error {
    fn from(error: agents::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<host::sandbox::Error> for Error {
    fn from(error: host::sandbox::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}
