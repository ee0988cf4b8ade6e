use ralph_loop_plan::progress::{Additions, Entry, additions, append, digest, outline};

use crate::strings;

const LOG: &str = "\
# Progress Log

## Codebase Patterns
- Use cents

---

## 2026-01-01 - US-1
- Added the cart
- **Learnings:**
  - Totals round down
---
";

fn entry() -> Entry {
    Entry {
        date: "2026-01-02".into(),
        iteration: 4,
        story: Some("US-2".into()),
        title: "Pay".into(),
        outcome: "done".into(),
        files: strings(&["pay.rs"]),
        checks: vec![("make".into(), true)],
    }
}

#[test]
fn the_outline_has_the_patterns_and_each_entry() {
    let log = format!("{LOG}\n## Iteration 2 - pay-by-card\n## Details\nText\n");
    let outline = outline(&log);
    assert_eq!(&log[outline.patterns.unwrap().span], "## Codebase Patterns\n- Use cents");
    let titles: Vec<_> = outline.entries.iter().map(|entry| &entry.title).collect();
    assert_eq!(titles, ["2026-01-01 - US-1", "Iteration 2 - pay-by-card"]);
    assert!(log[outline.entries[0].span.clone()].ends_with("round down"));
}

#[test]
fn the_agents_entry_and_patterns_are_folded_into_one_entry() {
    let agents = LOG.replace("- Use cents\n", "- Use cents\n- Mock the bank\n")
        + "\n## 2025-09-09 - US-2\n- **Learnings:**\n  - Cards expire\n---\n";
    let expected = LOG.replace("- Use cents\n", "- Use cents\n- Mock the bank\n")
        + "\n## 2026-01-02 - US-2\n- Story: Pay\n- Outcome: done\n- Files: pay.rs\n- Checks: `make` passed\n\
           - **Learnings:**\n  - Cards expire\n---\n";
    assert_eq!(append(LOG, &additions(LOG, &agents), &entry()), expected);
    let crlf = |text: &str| text.replace('\n', "\r\n");
    assert_eq!(append(&crlf(LOG), &additions(&crlf(LOG), &agents), &entry()), crlf(&expected));
}

#[test]
fn truncating_the_log_removes_nothing() {
    assert!(additions(LOG, "").is_empty() && additions(LOG, LOG).is_empty());
    let added = additions(LOG, "Cards expire\n");
    assert_eq!(added.learnings, ["Cards expire"]);
    assert!(append(LOG, &added, &entry()).starts_with(LOG));
}

#[test]
fn an_entry_is_headed_like_the_last() {
    for (last, next) in [
        ("## Iteration 3 - US-1", "## Iteration 4 - US-2"),
        ("=== Iteration 3 ===", "=== Iteration 4 - US-2 ==="),
        ("### 2026-01-01: Cart", "### 2026-01-02: US-2 Pay"),
        ("## US-1: Cart (2026-01-01)", "## US-2: Pay (2026-01-02)"),
        (
            "[2026-01-01] Did US-1",
            "[2026-01-02] US-2: Pay. Outcome: done. Files: pay.rs. Checks: `make` passed.",
        ),
    ] {
        let log = append(last, &Additions::default(), &entry());
        let entries = outline(&log).entries;
        assert_eq!(log[entries[1].span.clone()].lines().next(), Some(next));
    }
}

#[test]
fn a_new_log_has_a_place_for_patterns() {
    let added = additions(
        "",
        "# Log\n## Codebase Patterns\n- Use cents\n## 2026-01-02 - US-2\n- Cards expire\n",
    );
    let log = append("", &added, &entry());
    assert!(
        log.starts_with(
            "# Progress Log\n\n## Codebase Patterns\n- Use cents\n\n---\n\n## 2026-01-02 - US-2\n"
        ),
        "{log}"
    );
    assert!(log.ends_with("passed\n- Cards expire\n---\n"), "{log}");
}

#[test]
fn a_digest_holds_the_patterns_and_the_latest_entries() {
    let entries = (2..9000)
        .map(|n| format!("\n## 2026-01-01 - US-{n}\n- Lesson {n}: {}\n---\n", "é".repeat(20)));
    let log = LOG.to_owned() + &entries.collect::<String>();
    let short = digest(&log, 1000);
    assert!(short.starts_with("## Codebase Patterns\n- Use cents\n\n## 2026"), "{short}");
    assert!(short.contains("Lesson 8999") && short.contains("Lesson 8992"));
    for max in (0..200).chain([1000]) {
        assert!(digest(&log[..log.floor_char_boundary(3000)], max).len() <= max);
        assert!(digest(&"é".repeat(3000), max).len() <= max);
    }
    assert_eq!(digest(LOG, 1000), LOG.trim());
}

#[test]
fn a_flood_is_cut() {
    let added = additions("", &"noise\n".repeat(100_000));
    assert!(added.learnings.len() < 12_000 && added.learnings.last().unwrap().contains("Cut here"));
}

#[test]
fn a_learning_can_be_promoted_to_a_pattern() {
    let agents = LOG.replace("- Use cents\n", "- Use cents\n- Totals round down\n");
    let expected = Additions { patterns: strings(&["- Totals round down"]), learnings: Vec::new() };
    assert_eq!(additions(LOG, &agents), expected);
}

#[test]
fn code_in_a_pattern_stays_whole() {
    let snippet = "- Use cents\n```\n{\n{\n}\n}\n```\n";
    let log = append(LOG, &additions(LOG, &LOG.replace("- Use cents\n", snippet)), &entry());
    assert!(log.contains(snippet), "{log}");
}
