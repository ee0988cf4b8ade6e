//! Reading and appending a journal file, from any number of processes.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::event::{Entry, Event};
use crate::state::State;

/// Raised only for a change that older readers would misread. They skip such entries.
const FORMAT_VERSION: u32 = 1;

/// A journal file, and the state that it has folded to so far.
#[derive(Debug, Clone)]
pub struct Journal {
    path: PathBuf,
    state: State,
    last_seq: u64,
    /// The last line that was read, and the offset of its end. If the file holds something else
    /// there, it has been replaced.
    last_line: Vec<u8>,
    offset: u64,
}

impl Journal {
    /// A journal that has not been read yet. The file need not exist.
    pub fn new(path: PathBuf) -> Self {
        Self { path, state: State::default(), last_seq: 0, last_line: Vec::new(), offset: 0 }
    }

    /// A journal with no file, for a plan that lies outside any repository.
    pub fn nowhere() -> Self {
        Self::new(PathBuf::new())
    }

    pub fn open(path: PathBuf) -> io::Result<Self> {
        let mut journal = Self::new(path);
        journal.refresh()?;
        Ok(journal)
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn into_state(self) -> State {
        self.state
    }

    /// How much of the file has been read, in bytes.
    pub fn size(&self) -> u64 {
        self.offset
    }

    pub fn refresh(&mut self) -> io::Result<()> {
        self.follow(|_, _| {})
    }

    /// Folds in what has been appended, and shows each new entry with the state after it.
    pub fn follow(&mut self, mut on_entry: impl FnMut(&Entry, &State)) -> io::Result<()> {
        let mut file = match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            other => other?,
        };
        let mut seen_through = self.last_seq;
        if !self.seek_to_place(&mut file)? {
            let was_compacted = lines_of(&self.path)?.any(|line| {
                line.ok().and_then(|line| parse(&line)).is_some_and(|e| e.seq >= seen_through)
            });
            seen_through = if was_compacted { seen_through } else { 0 };
            *self = Self::new(self.path.clone());
            file.rewind()?;
        }

        let mut reader = BufReader::new(file);
        let mut line = Vec::new();
        // A line without its end is still being written.
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            self.offset += line.len() as u64;
            if let Some(entry) = parse(&line) {
                self.last_seq = self.last_seq.max(entry.seq);
                if entry.v <= FORMAT_VERSION {
                    self.state.apply(&entry);
                    if entry.seq > seen_through {
                        on_entry(&entry, &self.state);
                    }
                }
            }
            std::mem::swap(&mut self.last_line, &mut line);
            line.clear();
        }
        Ok(())
    }

    /// Appends an event, after whatever other processes have appended.
    pub fn append(&mut self, event: Event) -> io::Result<()> {
        let _turn = self.take_turn()?;
        self.refresh()?;
        let entry =
            Entry { v: FORMAT_VERSION, seq: self.last_seq + 1, at: Timestamp::now(), event };
        let mut file = private().append(true).open(&self.path)?;
        let is_torn = file.metadata()?.len() > self.offset;
        let mut line = if is_torn { vec![b'\n'] } else { Vec::new() };
        serde_json::to_writer(&mut line, &entry)?;
        line.push(b'\n');
        file.write_all(&line)?;
        self.refresh()
    }

    /// Drops the transient events of attempts that have ended.
    pub fn compact(&mut self) -> io::Result<()> {
        let _turn = self.take_turn()?;
        self.refresh()?;
        if !self.path.exists() {
            return Ok(());
        }
        let open: HashSet<u32> = (self.state.attempts.iter())
            .filter_map(|(id, attempt)| attempt.end.is_none().then_some(*id))
            .collect();
        let is_spent = |entry: Entry| match entry.event {
            _ if entry.seq == self.last_seq => false,
            Event::Phase { attempt: Some(attempt), .. }
            | Event::Activity { attempt, .. }
            | Event::Usage { attempt, .. } => !open.contains(&attempt),
            event => event.is_transient(),
        };

        let draft = self.path.with_extension("new");
        let mut kept = BufWriter::new(private().write(true).truncate(true).open(&draft)?);
        for line in lines_of(&self.path)? {
            let line = line?;
            if !parse(&line).is_some_and(is_spent) {
                kept.write_all(&line)?;
                kept.write_all(b"\n")?;
            }
        }
        kept.into_inner()?.sync_all()?;
        fs::rename(draft, &self.path)?;
        self.refresh()
    }

    fn seek_to_place(&self, file: &mut File) -> io::Result<bool> {
        file.seek(SeekFrom::Start(self.offset - self.last_line.len() as u64))?;
        let mut found = Vec::with_capacity(self.last_line.len());
        file.take(self.last_line.len() as u64).read_to_end(&mut found)?;
        Ok(found == self.last_line)
    }

    /// Writers take turns. The lock is a file of its own, since compacting replaces the journal.
    fn take_turn(&self) -> io::Result<File> {
        let lock = private().write(true).open(self.path.with_extension("lock"))?;
        lock.lock()?;
        Ok(lock)
    }
}

fn parse(line: &[u8]) -> Option<Entry> {
    let line = str::from_utf8(line).ok()?;
    let entry = parse_in_halves(line).map_or_else(|| serde_json::from_str(line), Ok);
    entry.inspect_err(|error| tracing::debug!(%error, "skipped a line")).ok()
}

/// For fields in the order in which they are written. Serde would buffer them twice, once to flatten
/// the event and once to find its tag.
fn parse_in_halves(line: &str) -> Option<Entry> {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Envelope {
        v: u32,
        seq: u64,
        at: Timestamp,
    }
    let (comma, _) = line.match_indices(',').nth(2)?;
    let Envelope { v, seq, at } = serde_json::from_str(&[&line[..comma], "}"].concat()).ok()?;
    let event = serde_json::from_str(&["{", &line[comma + 1..]].concat()).ok()?;
    Some(Entry { v, seq, at, event })
}

fn lines_of(path: &Path) -> io::Result<impl Iterator<Item = io::Result<Vec<u8>>>> {
    Ok(BufReader::new(File::open(path)?).split(b'\n'))
}

/// Options for a file that only its owner can read.
fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::attempt::{AttemptEnd, AttemptStart};

    fn hint(text: &str) -> Event {
        Event::Steered { story: None, text: text.into() }
    }

    fn journal() -> (tempfile::TempDir, Journal) {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal::new(folder.path().join("journal.jsonl"));
        (folder, journal)
    }

    fn add_raw(journal: &Journal, text: &str) {
        private().append(true).open(&journal.path).unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn news(journal: &mut Journal) -> Vec<Event> {
        let mut events = Vec::new();
        journal.follow(|entry, _| events.push(entry.event.clone())).unwrap();
        events
    }

    #[test]
    fn a_torn_line_costs_only_itself() {
        let (_folder, mut writer) = journal();
        writer.append(hint("before")).unwrap();
        add_raw(&writer, r#"{"v":1,"seq":2,"at":"20"#);
        writer.append(hint("after")).unwrap();

        assert_eq!(Journal::open(writer.path).unwrap().state().hints, ["before", "after"]);
    }

    #[test]
    fn the_order_of_fields_does_not_matter() {
        let mut fields = [
            r#""v":1"#,
            r#""seq":7"#,
            r#""at":"1970-01-01T00:00:00Z""#,
            r#""event":"steered""#,
            r#""text":"a, b, c, d""#,
        ];
        let entry = Entry { v: 1, seq: 7, at: Timestamp::UNIX_EPOCH, event: hint("a, b, c, d") };
        for _ in 0..fields.len() {
            let line = format!("{{{}}}\n", fields.join(","));
            assert_eq!(parse(line.as_bytes()).as_ref(), Some(&entry), "{line}");
            fields.rotate_left(1);
        }
    }

    #[test]
    fn what_a_later_release_wrote_is_skipped_and_kept() {
        let (_folder, mut writer) = journal();
        let at = r#""at":"2030-01-01T00:00:00Z""#;
        let later = format!(
            "{{\"v\":1,\"seq\":1,{at},\"event\":\"teleported\",\"to\":3}}\n\
             {{\"v\":2,\"seq\":2,{at},\"event\":\"steered\",\"text\":\"v2\"}}\n\
             {{\"v\":1,\"seq\":3,{at},\"event\":\"steered\",\"text\":\"v1\",\"extra\":1}}\n"
        );
        add_raw(&writer, &later);
        writer.compact().unwrap();

        assert_eq!(writer.state().hints, ["v1"]);
        assert_eq!(fs::read_to_string(&writer.path).unwrap(), later);
    }

    #[test]
    fn a_reader_keeps_its_place_across_compaction() {
        let (_folder, mut writer) = journal();
        let mut reader = writer.clone();
        writer.append(Event::AttemptStarted(AttemptStart::default())).unwrap();
        writer.append(Event::Activity { attempt: 0, text: "typing".into() }).unwrap();
        writer.append(Event::AttemptEnded(Box::<AttemptEnd>::default())).unwrap();
        assert_eq!(news(&mut reader).len(), 3);

        writer.compact().unwrap();
        writer.append(hint("next")).unwrap();

        assert_eq!(news(&mut reader), [hint("next")]);
        assert_eq!(reader.state().attempts.len(), 1);
        assert!(!fs::read_to_string(&writer.path).unwrap().contains("typing"));
    }

    #[test]
    fn a_reader_starts_over_when_the_journal_does() {
        let (_folder, mut writer) = journal();
        writer.append(hint("one")).unwrap();
        writer.append(hint("two")).unwrap();
        let mut reader = writer.clone();

        fs::remove_file(&writer.path).unwrap();
        Journal::new(writer.path).append(hint("anew")).unwrap();

        assert_eq!(news(&mut reader), [hint("anew")]);
        assert_eq!(reader.state().hints, ["anew"]);
    }
}
