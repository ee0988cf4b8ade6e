//! All that differs between Linux, macOS and Windows.

use std::io::PipeWriter;
use std::process::{ChildStderr, ChildStdout};

#[cfg(unix)]
mod guardian;
pub(super) mod heap;
#[cfg(unix)]
mod sweep;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg_attr(target_os = "linux", path = "table_linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "table_portable.rs")]
pub(super) mod table;

pub(crate) use system::user_and_group;
pub(super) use system::{
    SHELL, Tree, catch_interrupts, end_family, helper, helper_main, owner_only, spawn_detached,
};
pub use system::{WakeLock, own_group};

/// Our ends of a process's standard streams.
pub(super) struct Pipes {
    pub(super) stdin: PipeWriter,
    pub(super) stdout: ChildStdout,
    pub(super) stderr: ChildStderr,
}
