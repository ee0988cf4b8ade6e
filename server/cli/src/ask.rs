//! Questions to a user at a terminal.

use std::io::{IsTerminal, Write};

use engine::{Cancel, Error, Result};

use crate::out::{BOLD, DIM, paint};

/// Whether somebody is there to answer.
pub(crate) fn is_possible() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

/// Asks until `parse` takes the answer. An empty answer stands for `default`.
pub(crate) fn until_valid<T>(
    question: &str,
    default: &str,
    cancel: &Cancel,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<T> {
    loop {
        let mut stdout = anstream::stdout();
        write!(stdout, "{} {} ", paint(BOLD, question), paint(DIM, format_args!("[{default}]")))?;
        stdout.flush()?;
        let Some(answer) = read_line(cancel) else {
            writeln!(stdout)?;
            return Err(Error::new("there was no answer", "pass `--yes` to be asked nothing"));
        };
        match parse(Some(answer.trim()).filter(|it| !it.is_empty()).unwrap_or(default)) {
            Ok(value) => return Ok(value),
            Err(why) => crate::out::say(why),
        }
    }
}

/// On another thread, since Ctrl-C does not end a read once it has a handler.
fn read_line(cancel: &Cancel) -> Option<String> {
    let answered = cancel.child();
    let signal = answered.clone();
    let reader = std::thread::spawn(move || {
        let line = std::io::stdin().lines().next();
        signal.cancel();
        line?.ok()
    });
    while !answered.wait(std::time::Duration::from_secs(3600)) {}
    if cancel.is_cancelled() { None } else { reader.join().ok()? }
}
