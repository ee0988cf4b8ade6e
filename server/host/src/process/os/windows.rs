//! Windows. A job object holds a child and all that it starts, and the system ends them when the
//! worker's handle closes, so there is no guardian.

#![expect(unsafe_code, reason = "the standard library has no job objects or power requests")]

use std::ffi::OsString;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{io, ptr, thread};

use windows_sys::Win32::Foundation::{
    HANDLE, HANDLE_FLAG_INHERIT, INVALID_HANDLE_VALUE, SetHandleInformation,
};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Power::{
    ES_CONTINUOUS, ES_SYSTEM_REQUIRED, SetThreadExecutionState,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED,
    OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

use super::git_shell;
use super::pipes::{Pipes, Streams};
use crate::process::error::Error;
use crate::process::launch::SHELL;
use crate::process::{Exit, Launch, ProcessId, Registered, register};
use crate::shared::Shared;

/// A console of its own, with no window, keeps Ctrl-C from a child.
const APART: u32 = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;

const PATIENCE: Duration = Duration::from_secs(15);

/// A child and all that it starts.
pub(crate) struct Tree {
    job: Job,
    child: Shared<Child>,
    stopped: AtomicBool,
    cleanup: Option<Launch>,
    _registered: Registered,
}

impl Tree {
    pub(crate) fn spawn(launch: &Launch, streams: Streams) -> Result<(Tree, Pipes), Error> {
        Tree::start(launch, streams).map_err(|cause| Error::start(launch, cause))
    }

    fn start(launch: &Launch, streams: Streams) -> io::Result<(Tree, Pipes)> {
        let job = Job::new()?;
        let (child_stdin, stdin) = io::pipe()?;
        let launch = &with_real_shell(launch)?;
        let mut command = launch.command(&launch.program);
        command.args(&launch.args);
        let pipes = Pipes::attach(command.stdin(child_stdin), stdin, streams)?;
        // Suspended, it cannot start anything before it is in the job.
        let mut child = command.creation_flags(APART | CREATE_SUSPENDED).spawn()?;
        if let Err(error) = job.assign(&child).and_then(|()| resume(&child)) {
            let _ = child.kill();
            return Err(error);
        }
        let cleanup = launch.cleanup.split_first();
        let tree = Tree {
            job,
            _registered: register(child.id()),
            child: Shared::new(child),
            stopped: AtomicBool::new(false),
            cleanup: cleanup.map(|(program, args)| Launch::new(program, &launch.cwd).args(args)),
        };
        Ok((tree, pipes))
    }

    /// Ctrl-C cannot be sent to another console.
    pub(crate) fn interrupt_first(&self, _wrappers: u8) {}

    pub(crate) fn stop(&self) {
        self.stopped.store(true, Ordering::SeqCst);
        self.job.terminate();
    }

    /// Returns when the child and all that it started are gone.
    pub(crate) fn wait(&self) -> Exit {
        let status = self.child.get().wait();
        self.job.terminate();
        let deadline = Instant::now() + PATIENCE;
        while self.job.has_processes() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
        if let Some(cleanup) = &self.cleanup
            && self.stopped.load(Ordering::SeqCst)
        {
            let _ = clean_up(cleanup);
        }
        Exit::Code(status.ok().and_then(|status| status.code()).unwrap_or(1))
    }
}

fn with_real_shell(launch: &Launch) -> io::Result<Launch> {
    static GITS: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let mut git = Command::new("git");
        git.arg("--exec-path").env_remove("GIT_EXEC_PATH").creation_flags(APART);
        let exec_path = String::from_utf8(git.output().ok()?.stdout).ok()?;
        git_shell::find(Path::new(exec_path.trim())).or_else(|| which::which(SHELL.0).ok())
    });
    if launch.program != SHELL.0 {
        return Ok(launch.clone());
    }
    let missing = || io::Error::other("it is not in Git's folder; install Git for Windows");
    Ok(git_shell::under(GITS.as_deref().ok_or_else(missing)?, launch))
}

fn clean_up(launch: &Launch) -> io::Result<()> {
    let mut command = launch.command(&launch.program);
    command.args(&launch.args).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.creation_flags(APART).spawn()?;
    let deadline = Instant::now() + PATIENCE;
    while child.try_wait()?.is_none() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(10));
    }
    child.kill()
}

struct Job(OwnedHandle);

impl Job {
    fn new() -> io::Result<Job> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        // SAFETY: the handle is new, and `limits` has the type and size that its class asks for.
        unsafe {
            let job = own(CreateJobObjectW(ptr::null(), ptr::null()))?;
            check(SetInformationJobObject(
                job.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            ))?;
            Ok(Job(job))
        }
    }

    fn assign(&self, child: &Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), child.as_raw_handle()) })
    }

    fn terminate(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    fn has_processes(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the handle is open, and `counts` has the type and size that its class asks for.
        unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                (&raw mut counts).cast(),
                size_of_val(&counts) as u32,
                ptr::null_mut(),
            );
        }
        counts.ActiveProcesses > 0
    }
}

/// The standard library does not give out the child's first thread, so it is looked up.
fn resume(child: &Child) -> io::Result<()> {
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: both handles are new, and `entry` states its own size.
    unsafe {
        let threads = own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        check(Thread32First(threads.as_raw_handle(), &raw mut entry))?;
        while entry.th32OwnerProcessID != child.id() {
            check(Thread32Next(threads.as_raw_handle(), &raw mut entry))?;
        }
        let thread = own(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
        check((ResumeThread(thread.as_raw_handle()) != u32::MAX).into())
    }
}

/// # Safety
///
/// Nothing else may own `handle`.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is valid, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn check(success: i32) -> io::Result<()> {
    if success == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// The system has ended the job of a worker that is gone.
pub(crate) fn end_family(_head: ProcessId) {}

/// Takes a child out of the terminal's process group, so that Ctrl-C does not hit it in mid-write.
pub fn own_group(command: &mut Command) {
    command.creation_flags(APART);
}

pub(crate) fn user_and_group() -> Option<(u32, u32)> {
    None
}

/// This program again, without our standard handles. A child inherits those besides its own, and
/// whoever reads our output would then wait for a detached worker to end.
pub(crate) fn helper(launch: &Launch, program: &Path) -> Command {
    let standard =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for handle in standard {
        // SAFETY: the call changes only a flag, and fails for a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    let mut command = launch.command(program);
    command.creation_flags(APART);
    command
}

pub(crate) fn helper_main(_job: &str, _args: impl Iterator<Item = OsString>) -> Option<ExitCode> {
    None
}

/// Leaves the job of the editor or terminal as well, where that job allows it.
pub(crate) fn spawn_detached(command: &mut Command) -> io::Result<()> {
    let free = command.creation_flags(APART | CREATE_BREAKAWAY_FROM_JOB).spawn();
    free.or_else(|_| command.creation_flags(APART).spawn()).map(drop)
}

/// Keeps the computer from going to sleep until this is dropped or its owner dies.
pub struct WakeLock {
    _release: Sender<()>,
}

impl WakeLock {
    pub fn acquire(_reason: &str) -> WakeLock {
        let (release, released) = mpsc::channel();
        // The request lasts as long as the thread that made it.
        thread::spawn(move || {
            // SAFETY: the call takes only flags.
            unsafe { SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED) };
            released.recv()
        });
        WakeLock { _release: release }
    }
}
