//! The guardian: a process between the worker and a child, which outlives both for long enough to
//! end all that the child started.
//!
//! Its stdin is a socket to the worker. The worker sends the child's stdin over it, which is the
//! order to start. The guardian answers with two numbers: the error from starting, or 0, and, once
//! nothing is left, the child's wait status. The end of the socket is the order to stop, so a
//! worker that is killed gives it too. A byte before that asks for a SIGINT first, and says how
//! far below the child its receiver is.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, PipeReader, Read, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitCode, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use rustix::process::{Signal, WaitOptions, setsid, wait};

use super::family::Family;
use super::pipes::{Pipes, Streams};
use super::sweep::{self, end_family};
use super::system;
use crate::process::error::Error;
use crate::process::table::{self, signal};
use crate::process::{
    Cancel, Exit, Launch, Limits, ProcessId, Registered, current_program, on_interrupt, register,
    run,
};
use crate::shared::Shared;

pub(super) const JOB: &str = "--internal-guard";

/// The wait status of a process that SIGKILL ended.
const KILLED: i32 = libc::SIGKILL;

const INTERRUPT_TIME: Duration = Duration::from_secs(2);
const LOOK_INTERVAL: Duration = Duration::from_millis(250);
const CLEANUP_TIME: Duration = Duration::from_secs(15);

/// A child and all that it starts, as the worker sees them.
pub(crate) struct Tree {
    socket: UnixStream,
    guardian: Shared<Option<(Child, Registered)>>,
    guardian_id: Option<ProcessId>,
}

impl Tree {
    pub(crate) fn spawn(launch: &Launch, streams: Streams) -> Result<(Tree, Pipes), Error> {
        let mut command = system::helper(launch, current_program()?);
        command.arg(JOB).arg(launch.cleanup.len().to_string()).args(&launch.cleanup);
        command.arg(&launch.program).args(&launch.args);
        Tree::start(command, streams).map_err(|cause| Error::start(launch, cause))
    }

    fn start(mut command: Command, streams: Streams) -> io::Result<(Tree, Pipes)> {
        let (socket, theirs) = UnixStream::pair()?;
        let (child_stdin, stdin) = io::pipe()?;
        let pipes = Pipes::attach(command.stdin(OwnedFd::from(theirs)), stdin, streams)?;
        let guardian = command.spawn()?;
        // It holds their end of the socket, which would hide the guardian's death.
        drop(command);

        let (guardian_id, registered) = (ProcessId::of(guardian.id()), register(guardian.id()));
        let tree =
            Tree { socket, guardian: Shared::new(Some((guardian, registered))), guardian_id };
        let error = match send_stdin(&tree.socket, &child_stdin).and_then(|()| tree.read_number()) {
            Ok(0) => return Ok((tree, pipes)),
            Ok(code) => io::Error::from_raw_os_error(code),
            // The child may have started, and killed its guardian. Waiting will tell.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok((tree, pipes)),
            Err(error) => error,
        };
        tree.stop();
        tree.wait();
        Err(error)
    }

    pub(crate) fn interrupt_first(&self, wrappers: u8) {
        let _ = (&self.socket).write_all(&[wrappers]);
    }

    pub(crate) fn stop(&self) {
        let _ = self.socket.shutdown(Shutdown::Write);
    }

    /// Returns when the child and all that it started are gone.
    pub(crate) fn wait(&self) -> Exit {
        let status = ExitStatus::from_raw(self.read_number().unwrap_or_else(|_| {
            self.guardian_id.into_iter().for_each(end_family);
            KILLED
        }));
        let guardian = self.guardian.get().take();
        if let Some((mut guardian, _registered)) = guardian {
            let _ = guardian.wait();
        }
        status.code().map_or_else(|| Exit::Signal(status.signal().unwrap_or(KILLED)), Exit::Code)
    }

    fn read_number(&self) -> io::Result<i32> {
        let mut bytes = [0; 4];
        (&self.socket).read_exact(&mut bytes)?;
        Ok(i32::from_ne_bytes(bytes))
    }
}

fn send_stdin(socket: &UnixStream, stdin: &PipeReader) -> io::Result<()> {
    let descriptors = [stdin.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    retry_on_intr(|| sendmsg(socket, &[IoSlice::new(&[0])], &mut control, SendFlags::empty()))?;
    Ok(())
}

fn receive_stdin(socket: &UnixStream) -> io::Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::empty())?;
    let stdin = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    let stdin = stdin.ok_or(io::ErrorKind::UnexpectedEof)?;
    fcntl_setfd(&stdin, FdFlags::CLOEXEC)?;
    Ok(stdin)
}

enum Event {
    Stop,
    InterruptAndStop { wrappers: u8 },
    Exited(i32),
}

/// The arguments are the length of the cleanup command, that command, and the child's.
pub(super) fn main(mut args: impl Iterator<Item = OsString>) -> ExitCode {
    let length = args.next().and_then(|length| length.to_str()?.parse().ok()).unwrap_or(0);
    let cleanup: Vec<OsString> = args.by_ref().take(length).collect();
    let mut command = Command::new(args.next().unwrap_or_default());
    command.args(args);
    if guard(command, &cleanup).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn guard(mut command: Command, cleanup: &[OsString]) -> io::Result<()> {
    // Out of the terminal's session, nothing that hits the worker's group hits us, and a child
    // that asks for a password on /dev/tty fails rather than waits.
    setsid()?;
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let this = ProcessId::current();
    table::claim(&mut command, this)?;
    command.stdin(receive_stdin(&socket)?).process_group(0);

    let (sender, events) = mpsc::channel();
    let interrupted = sender.clone();
    on_interrupt(move || drop(interrupted.send(Event::Stop)));
    let child = match command.spawn() {
        Ok(child) => child,
        Err(error) => {
            return socket.write_all(&error.raw_os_error().unwrap_or(libc::EINVAL).to_ne_bytes());
        }
    };
    // It holds the child's stdin, which would hide from the worker that the child closed it.
    drop(command);
    // A worker that is gone by now has closed the socket, and that is handled next.
    let _ = socket.write_all(&0_i32.to_ne_bytes());
    watch_worker(sender.clone());
    reap(child.id(), sender);

    let mut family = Family::of(this);
    let first = first_event(&events, &mut family);
    if let Event::InterruptAndStop { wrappers } = first
        && let Some(&program) = family.look().get(usize::from(wrappers))
    {
        signal(program, Signal::INT);
        let _ = events.recv_timeout(INTERRUPT_TIME);
    }
    if table::may_have_descendants() {
        sweep::end(&mut family);
    }
    let status = match first {
        Event::Exited(status) => status,
        Event::Stop | Event::InterruptAndStop { .. } => {
            clean_up(cleanup);
            libc::SIGTERM
        }
    };
    socket.write_all(&status.to_ne_bytes())
}

/// Where orphans do not fall to the guardian, it has to see them while they still have a parent.
fn first_event(events: &Receiver<Event>, family: &mut Family) -> Event {
    if table::ADOPTS_ORPHANS {
        return events.recv().unwrap_or(Event::Stop);
    }
    loop {
        match events.recv_timeout(LOOK_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => drop(family.look()),
            event => return event.unwrap_or(Event::Stop),
        }
    }
}

fn watch_worker(events: Sender<Event>) {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = io::stdin().read_to_end(&mut bytes);
        events
            .send(bytes.pop().map_or(Event::Stop, |wrappers| Event::InterruptAndStop { wrappers }))
    });
}

/// Collects the child, and on Linux the orphans that fall to us.
fn reap(child: u32, events: Sender<Event>) {
    thread::spawn(move || {
        while let Ok(Some((pid, status))) = retry_on_intr(|| wait(WaitOptions::empty())) {
            if pid.as_raw_pid().unsigned_abs() == child {
                let _ = events.send(Event::Exited(status.as_raw()));
            }
        }
    });
}

fn clean_up(command: &[OsString]) {
    if let [program, args @ ..] = command {
        let limits = Limits { timeout: Some(CLEANUP_TIME), idle: None };
        let _ = run(&Launch::new(program, "/").args(args), limits, &Cancel::default(), None);
    }
}

pub(crate) fn helper_main(job: &str, args: impl Iterator<Item = OsString>) -> Option<ExitCode> {
    (job == JOB).then(|| main(args))
}
