//! The one wrapper around the `git` program.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use git2::Oid;

use super::error::{Error, Result};
use crate::lock::Lock;

/// Inherited from a hook or a wrapper script, these would point git at another repository.
pub const LOCATION_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

/// Keeps a command line within the shortest limit, which is Windows's 32,767 characters.
const MAX_PATH_BYTES: usize = 24_000;

pub(super) struct Git {
    command: Command,
    subcommand: Option<String>,
    lock: Option<Lock>,
    input: Option<File>,
}

/// What a successful command printed.
pub(super) struct Output(pub(super) Vec<u8>);

impl Git {
    /// If the caller dies, the git process keeps `lock` until it has finished too.
    pub(super) fn new(folder: &Path, lock: Option<&Lock>) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder);
        for name in LOCATION_VARIABLES {
            command.env_remove(name);
        }
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0");
        if cfg!(windows) {
            // A worktree lies deeper than the checkout.
            command.args(["-c", "core.longpaths=true"]);
        }
        crate::process::own_group(&mut command);
        Self { command, subcommand: None, lock: lock.cloned(), input: None }
    }

    pub(super) fn config(mut self, setting: &str) -> Self {
        self.command.args(["-c", setting]);
        self
    }

    /// Points git at a folder below a file, where no hook can be and none can be put. On Windows,
    /// Git LFS would install its hooks in `/dev/null`, as a folder of the work tree.
    pub(super) fn without_hooks(self, git_dir: &Path) -> Self {
        self.config(&format!("core.hooksPath={}", git_dir.join("HEAD").join("hooks").display()))
    }

    pub(super) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Such a process does not keep the lock, which it would get in the same way.
    pub(super) fn reading(self, input: File) -> Self {
        Self { input: Some(input), ..self }
    }

    pub(super) fn writing(mut self, output: File) -> Self {
        self.command.stdout(output);
        self
    }

    /// Paths are file names, whatever characters they hold.
    pub(super) fn literal_paths(self) -> Self {
        self.env("GIT_LITERAL_PATHSPECS", "1")
    }

    pub(super) fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.subcommand.get_or_insert_with(|| arg.as_ref().to_string_lossy().into_owned());
        self.command.arg(arg);
        self
    }

    pub(super) fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    pub(super) fn run(mut self) -> Result<Output> {
        tracing::debug!(command = ?self.command.get_args().collect::<Vec<_>>(), "git");
        // Not a pipe: a hook's background process would hold it open, and keep us waiting.
        let mut stderr = nameless_file()?;
        let stdin =
            self.input.map(Ok).or_else(|| self.lock.as_ref().map(Lock::share)).transpose()?;
        let output = (self.command.stdin(stdin.map_or_else(Stdio::null, Stdio::from)))
            .stderr(stderr.try_clone()?)
            .output()
            .map_err(Error::NotInstalled)?;
        if output.status.success() {
            return Ok(Output(output.stdout));
        }
        let mut message = Vec::new();
        stderr.rewind()?;
        stderr.take(8192).read_to_end(&mut message)?;
        Err(Error::Failed {
            command: self.subcommand.unwrap_or_default(),
            message: String::from_utf8_lossy(&message).trim().to_owned(),
        })
    }

    /// Runs this command and another at once.
    pub(super) fn run_beside(self, other: Self) -> Result<[Output; 2]> {
        std::thread::scope(|scope| {
            let other = scope.spawn(|| other.run());
            Ok([self.run()?, other.join().expect("git's caller does not panic")?])
        })
    }

    /// Runs a command that changes something.
    pub(super) fn write(self) -> Result<()> {
        let result = self.run();
        crate::crash::point();
        result.map(drop)
    }

    /// Runs a command that answers "no" by failing.
    pub(super) fn ask(self) -> Result<Option<Output>> {
        match self.run() {
            Err(Error::Failed { .. }) => Ok(None),
            other => other.map(Some),
        }
    }
}

impl Output {
    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).trim_end_matches(['\n', '\r']).to_owned()
    }

    pub(super) fn oid(&self) -> Result<Oid> {
        Ok(self.text().parse()?)
    }

    /// The records of a command that was given `-z`.
    pub(super) fn records(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split(|byte| *byte == 0).filter(|record| !record.is_empty())
    }

    /// The paths of `ls-files --ignored --directory`. Git also lists a folder that only happens to
    /// hold nothing else, followed by what is in it. A new file there would not match.
    pub(super) fn matches(&self) -> Vec<String> {
        let paths = self.paths();
        let is_listed_inside = |(index, path): &(usize, &String)| {
            path.ends_with('/') && paths.get(index + 1).is_some_and(|next| next.starts_with(*path))
        };
        paths.iter().enumerate().filter(|it| !is_listed_inside(it)).map(|it| it.1.clone()).collect()
    }

    pub(super) fn paths(&self) -> Vec<String> {
        self.records().map(|path| String::from_utf8_lossy(path).into_owned()).collect()
    }
}

/// In memory where the system can, since making a file on disk takes a tenth of a short command's time.
fn nameless_file() -> std::io::Result<File> {
    #[cfg(target_os = "linux")]
    return Ok(rustix::fs::memfd_create("output", rustix::fs::MemfdFlags::CLOEXEC)?.into());
    #[cfg(not(target_os = "linux"))]
    return tempfile::tempfile();
}

/// Splits paths into groups that each fit on a command line.
pub(super) fn batches<P: AsRef<OsStr>>(paths: &[P]) -> impl Iterator<Item = &[P]> {
    let mut rest = paths;
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fitting = rest.iter().take_while(|path| {
            bytes += path.as_ref().len() + 3;
            bytes <= MAX_PATH_BYTES
        });
        rest.split_off(..fitting.count().max(1))
    })
}
