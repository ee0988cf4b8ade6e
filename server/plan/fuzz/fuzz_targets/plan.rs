//! Feeds arbitrary bytes to the readers, lints, queries, edits, guard and progress log.

#![no_main]

#[path = "../../tests/plan/invariants.rs"]
mod invariants;

use ralph_loop_plan::{Format, encoding};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok((text, encoding)) = encoding::decode(bytes) else { return };
    assert_eq!(encoding.encode(&text), bytes);

    // `@@` separates the plan as given from the agent's copy and the user's.
    let mut versions = text.splitn(3, "@@");
    let given = versions.next().unwrap_or_default();
    let pick = bytes.iter().map(|&byte| usize::from(byte)).sum();
    for format in [Format::Json, Format::Markdown] {
        invariants::check_plan(given, format, pick);
    }
    let Some(agents) = versions.next() else { return };
    let format = if given.starts_with(['{', '[']) { Format::Json } else { Format::Markdown };
    invariants::check_merge(given, agents, versions.next().unwrap_or(given), format);
    invariants::check_log(given, agents, pick % 300);
});
