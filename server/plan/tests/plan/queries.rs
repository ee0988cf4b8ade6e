use ralph_loop_plan::{Edit, apply, query};

use crate::parse;

/// The text with the completion `label` accepted at `|`, and all the labels on offer.
fn complete(marked: &str, label: &str) -> (String, Vec<String>) {
    let (offset, text) = (marked.find('|').unwrap(), marked.replace('|', ""));
    let completions = query::completions(&text, &parse(&text), offset);
    let chosen = completions.iter().filter(|completion| completion.label == label);
    let edits: Vec<Edit> = chosen
        .map(|completion| Edit { span: completion.span.clone(), text: completion.text.clone() })
        .collect();
    (apply(&text, &edits), completions.into_iter().map(|completion| completion.label).collect())
}

#[test]
fn keys_complete_in_half_typed_json() {
    for (typed, completed) in [
        ("\"ver|\n", "\"verify\": \n"),
        ("\"|\"\n", "\"verify\": \n"),
        ("|\n", "\"verify\": \n"),
        ("ver|\n", "\"verify\": \n"),
        ("\"ve|r\": 1\n", "\"verify\": 1\n"),
    ] {
        let plan = |middle| format!("[{{\"id\": \"a\", \"steps\": [],\n{middle}}}]");
        let (text, labels) = complete(&plan(typed), "verify");
        assert_eq!(text, plan(completed));
        assert!(!labels.contains(&"id".into()) && !labels.contains(&"acceptanceCriteria".into()));
    }
    assert_eq!(complete("{\"br|\n}", "branchName").0, "{\"branchName\": \n}");
    assert!(complete(r#"[{"id": "a", "title": "Ca|rt"}]"#, "").1.is_empty());
}

#[test]
fn ids_complete_in_dependencies() {
    let (text, labels) =
        complete(r#"[{"id": "a"}, {"id": "b"}, {"id": "c", "dependsOn": ["a", "|"]}]"#, "b");
    assert!(text.ends_with(r#"["a", "b"]}]"#) && labels == ["b"], "{text} {labels:?}");
    let (text, labels) = complete("- [ ] US-1: A\n- [ ] US-2: B\n  - Depends on: U|\n", "US-1");
    assert!(text.ends_with("Depends on: US-1\n") && labels == ["US-1"], "{text} {labels:?}");
    assert_eq!(complete("- [ ] A\n  - ve|\n", "Verify").0, "- [ ] A\n  - Verify: \n");
}

#[test]
fn an_id_leads_to_its_story_and_back() {
    let text = "- [ ] US-1: A\n- [ ] US-10: B, unlike US-1.\n  - Depends on: us-1\n";
    let plan = parse(text);
    let references = query::references(text, &plan, &plan.stories[0]);
    assert_eq!(references, [6..10, 37..41, 59..63]);
    for span in references {
        assert_eq!(query::id_at(text, &plan, span.start + 1), Some((&plan.stories[0], span)));
    }
    assert_eq!(query::id_at(text, &plan, 12), None);
    assert_eq!(query::story_at(&plan, 45), Some(&plan.stories[1]));
}

#[test]
fn a_number_is_a_mention_only_where_it_is_introduced() {
    let log = "## 2026-01-02 - 2\nRan 2 tests for story 2, see #2 and 2.1.\n";
    assert_eq!(query::mentions(log, "2").len(), 3);
}

#[test]
fn file_paths_are_told_from_prose() {
    let text = "- [ ] Edit `src/cart.rs:12`, README.md and/or [it](docs/a.md#top), e.g. v1.2 or https://x.org/a.md.\n";
    let paths = query::file_paths(text, &parse(text).stories[0]);
    assert_eq!(
        paths.into_iter().map(|span| &text[span]).collect::<Vec<_>>(),
        ["src/cart.rs", "README.md", "docs/a.md"]
    );
}
