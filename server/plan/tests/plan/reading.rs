use ralph_loop_plan::{Format, LookupError, MAX_BYTES, Plan};

use crate::{marks, parse};

fn problem(text: &str) -> String {
    let problem = parse(text).problem().expect(text);
    format!("{}: {}", problem.code, problem.message)
}

fn dependencies(text: &str, id: &str) -> Vec<String> {
    parse(text)
        .story(id)
        .unwrap()
        .depends_on
        .iter()
        .map(|dependency| dependency.id.clone())
        .collect()
}

#[test]
fn the_reference_shape_is_read_with_comments_and_trailing_commas() {
    let text = r#"{
      // The plan.
      "project": "Shop", "branchName": "ralph/cart", "description": "A cart",
      "qualityGates": ["npm test", "All pages load quickly"],
      "userStories": [{
        "id": "US-1", "title": "Café cart 🛒", "description": "As a buyer", /* why */
        "acceptanceCriteria": ["Totals add up"], "verify": "npm test -- cart",
        "priority": 2, "passes": false, "notes": "See \"docs\"", "agent": "codex", "model": "m",
      },],
    }"#;
    let plan = parse(text);
    let story = &plan.stories[0];
    assert_eq!(plan.problem(), None);
    assert_eq!(
        (plan.name.as_deref(), plan.branch_name.as_deref()),
        (Some("Shop"), Some("ralph/cart"))
    );
    assert_eq!(plan.checks, ["npm test"]);
    assert_eq!(&text[story.title_span.clone()], "Café cart 🛒");
    assert_eq!(&text[story.criteria[0].span.clone()], "Totals add up");
    assert_eq!((story.description.as_str(), story.notes.as_str()), ("As a buyer", "See \"docs\""));
    assert_eq!(story.verify, ["npm test -- cart"]);
    assert_eq!(
        (story.priority, story.agent.as_deref(), story.model.as_deref()),
        (Some(2.0), Some("codex"), Some("m"))
    );
}

#[test]
fn the_list_of_stories_is_found_wherever_it_is_kept() {
    let (a, b) = (r#"{"id": "a", "passes": true}"#, r#"{"id": "b", "passes": false}"#);
    for text in [
        format!("[{a}, {b}]"),
        format!("\u{feff}{{\"User_Stories\": [{a}, {b}]}}"),
        format!(r#"{{"prd": {{"units": [{a}, {b}]}}}}"#),
        format!(
            r#"{{"phases": [{{"name": "One", "tasks": [{a}]}}, {{"tasks": []}}, {{"tasks": [{b}]}}]}}"#
        ),
        format!(
            r#"{{"phases": [{{"id": "p", "status": "done"}}], "features": ["x"], "tasks": [{a}, {b}]}}"#
        ),
        format!(r#"{{"gates": [{{"id": "g", "passes": true}}], "stories": [{a}], "bugs": [{b}]}}"#),
        r#"{"tasks": {"a": {"status": "DONE"}, "b": {}}}"#.to_owned(),
    ] {
        assert_eq!(marks(&text), "a=x b", "{text}");
    }
}

#[test]
fn json_marks_come_in_many_spellings() {
    for (members, expected) in [
        (r#""Passes": "true""#, "a=x"),
        (r#""completed": 1"#, "a=x"),
        (r#""status": "Completed""#, "a=x"),
        (r#""status": "in_progress""#, "a"),
        (r#""status": "not done""#, "a"),
        (r#""status": "done", "passes": false"#, "a"),
        (r#""status": "done", "completed": "2026-01-02""#, "a=x"),
        (r#""passes": "blocked""#, "a=!"),
        (r#""passes": false, "blocked": true"#, "a=!"),
        (r#""passes": false, "blocked": false"#, "a"),
        (r#""passes": false, "owner": "human""#, "a=>"),
        (r#""passes": true, "skipped": true"#, "a=x"),
        (r#""steps": [{"text": "one", "completed": true}]"#, "a"),
    ] {
        assert_eq!(marks(&format!(r#"[{{"id": "a", {members}}}]"#)), expected, "{members}");
    }
}

#[test]
fn priorities_may_be_numbers_or_words() {
    let plan = parse(
        r#"[{"id": "none"}, {"id": "low", "priority": "low"}, {"id": "one", "priority": 1},
        {"id": "high", "priority": "High"}, {"id": "p0", "priority": "P0-Critical"}]"#,
    );
    let order: Vec<&str> = plan.by_priority().iter().map(|story| story.id.as_str()).collect();
    assert_eq!(order, ["p0", "one", "high", "low", "none"]);
}

#[test]
fn packages_and_prose_are_not_dependencies_or_commands() {
    let text = r#"[{"id": "US-1", "dependencies": ["react", "zod"], "validation": "npm test passes"},
        {"id": "US-2", "blocked_by": "US-9", "validation": ["cargo test"]}]"#;
    assert!(dependencies(text, "US-1").is_empty());
    assert_eq!(dependencies(text, "US-2"), ["US-9"]);
    let plan = parse(text);
    assert!(plan.stories[0].verify.is_empty());
    assert_eq!(plan.stories[1].verify, ["cargo test"]);
}

#[test]
fn broken_json_keeps_its_other_stories() {
    for first in [
        r#"{"id": "a", "title": "Half
           "passes": false},"#,
        r#"{"id": "a" "passes": false},"#,
        r#"{"id": "a", "passes": false}"#,
        r#"{"id": "a", "passes": false,"#,
        r#"{"id": "a", "steps": ["x", "passes": false},"#,
        r#"{"id": "a", "notes":
           "passes": false},"#,
    ] {
        let plan =
            parse(&format!("{{\"stories\": [{first}\n{{\"id\": \"b\", \"passes\": true}}]}}"));
        let ids: Vec<&str> = plan.stories.iter().map(|story| story.id.as_str()).collect();
        assert_eq!((ids, plan.problem().unwrap().code), (vec!["a", "b"], "syntax"), "{first}");
    }
}

#[test]
fn a_file_with_no_stories_names_the_cause() {
    for (text, cause) in [
        ("", "the file is empty"),
        ("[]", "list of stories is empty"),
        ("# Shop\n## Goals\n- Sell\n## Design\n- Blue\n- Round\n", "no checkboxes"),
        (r#"{"roadmap": {"vision": "Be good"}}"#, "no list named"),
        ("# Plan\n\nWe will see.\n", "no checkboxes"),
        ("# Plan\n\n| Task | Status |\n|---|---|\n| Parse | done |\n", "table"),
        ("# Shop\n\n## 1. Introduction\nText.\n\n## 2. Payments\nText.\n", "no checkboxes"),
    ] {
        assert!(
            problem(text).starts_with("no-stories") && problem(text).contains(cause),
            "{}",
            problem(text)
        );
    }
}

#[test]
fn what_is_past_the_limits_is_refused() {
    assert!(problem(&"[".repeat(100_000)).starts_with("too-large"));
    let huge = Plan::parse(&" ".repeat(MAX_BYTES + 1), Format::Markdown);
    assert_eq!(huge.problem().unwrap().code, "too-large");
}

#[test]
fn checkboxes_are_stories_and_nested_ones_their_steps() {
    let text = "\
# Shop

Tick `[ ]` when done.

## Phase 1
- [X] **P1.1** Schema
  - [ ] Tables
* [~] **TASK-012**: Cart
\t- Totals add up
\t- Verify: `npm test` and `npm run lint`
\t- Depends on: P1.1, the new design
\t- Model: small
1. [!] **#2** Pay
- [ ] 2.6 — Refund
- [ ] Task 3: Mail (depends on 2.6)
- [2026-01-29] Not a story
- [x](link.md) Nor this
```
- [ ] Code
```
<!--
- [ ] Comment
-->
";
    assert_eq!(marks(text), "P1.1=x TASK-012 2=! 2.6 Task 3");
    let plan = parse(text);
    let cart = &plan.stories[1];
    assert_eq!((cart.title.as_str(), cart.criteria[0].text.as_str()), ("Cart", "Totals add up"));
    assert_eq!(cart.verify, ["npm test", "npm run lint"]);
    assert_eq!(cart.model.as_deref(), Some("small"));
    assert_eq!(dependencies(text, "TASK-012"), ["P1.1"]);
    assert_eq!(dependencies(text, "Task 3"), ["2.6"]);
}

#[test]
fn what_only_looks_like_an_id_is_part_of_the_title() {
    let text = "- [ ] UTF-8 input\n- [ ] S3 uploads\n- [ ] 3 retries\n- [ ] 1.5 times faster\n- [ ] T001 Start\n";
    assert_eq!(marks(text), "utf-8-input s3-uploads 3-retries 1-5-times-faster T001");
}

#[test]
fn optional_work_is_deferred() {
    let text = "\
# Optional fields
## Backlog
- [ ] A
- [ ] Manual: B
- [ ] C (optional)
## Phase 3: Optional parameters
- [ ] D
## Phase 4: Future work
### Ideas for later
- [ ] E
- [x] F
## Definition of Done
- [ ] G
";
    assert_eq!(marks(text), "a b=> c=> d e=> f=x g=>");
}

#[test]
fn story_headings_own_their_boxes() {
    let text = "\
# Shop
## Validation Commands
- `cargo test`
## Stories
### US-001: Cart
**Status:** Done
- [ ] Totals
### US-002: Pay
**Priority:** 1
**Description:** As a buyer
#### Acceptance Criteria
- [x] Cards
- [ ] Cash

Verify: `make pay`
### Task 3: Mail
- [x] Send
";
    assert_eq!(marks(text), "US-001=x US-002 Task 3=x");
    let plan = parse(text);
    let pay = &plan.stories[1];
    assert_eq!(
        (pay.priority, pay.description.as_str(), pay.criteria.len()),
        (Some(1.0), "As a buyer", 2)
    );
    assert_eq!((pay.verify[0].as_str(), plan.checks[0].as_str()), ("make pay", "cargo test"));
}

#[test]
fn numbered_headings_are_stories_where_there_are_no_boxes() {
    let text = "# Plan\n## 1. Types ✅\n## 2. Parser\n- Parse it. **[COMPLETE]**\n## 3. CLI\nStatus: blocked\n## 4. Docs\n";
    assert_eq!(marks(text), "1=x 2=x 3=! 4");
    assert_eq!(
        marks(&format!("{text}## Definition of Done\n- [ ] Tests\n")),
        "1=x 2=x 3=! 4 tests=>"
    );
    assert_eq!(marks(&format!("{text}**Acceptance criteria:**\n- [x] Built\n")), "1=x 2=x 3=! 4=x");
    assert_eq!(marks("## 1. Overview\n## 2. Cart\nAcceptance criteria:\n- [ ] Adds up\n"), "2");
    assert_eq!(marks("### 1.1 Setup\n- [ ] A\n- [x] B\n"), "a b=x");
}

#[test]
fn plain_bullets_take_their_state_from_their_section_or_emoji() {
    let text =
        "# Fixes\n## In Progress\n- A\n## Backlog\n- B\n- ✅ C\n## Completed\n- D\n## Notes\n- E\n";
    assert_eq!(marks(text), "a b c=x d=x");
    assert_eq!(
        marks("# P\n## ✅ To do\n- A\n## Phase 1 ✅\n- B\n## Complete the parser\n- C\n"),
        "a b=x c"
    );
    assert_eq!(
        marks("- Fix the lexer\n  - It drops tabs\n- Fix the parser\n"),
        "fix-the-lexer fix-the-parser"
    );
}

#[test]
fn ids_are_unique_and_survive_reordering() {
    assert_eq!(marks(r#"[{"id": 1}, {"id": "1"}, {"id": "1-2"}]"#), "1 1-3 1-2");
    let (api, ui) = ("## API\n- [ ] Write tests\n", "## UI\n- [ ] Write tests\n");
    let (one, other) = (parse(&format!("# P\n{api}{ui}")), parse(&format!("# P\n{ui}{api}")));
    assert_ne!(one.stories[0].id, one.stories[1].id);
    assert_eq!(one.stories[0].id, other.stories[1].id);
}

#[test]
fn a_story_is_found_by_a_unique_prefix() {
    let plan = parse("- [ ] US-010: A\n- [ ] US-011: B\n- [ ] Task 3: C\n- [ ] Refund orders\n");
    for (wanted, id) in
        [("us-010", "US-010"), ("3", "Task 3"), ("task-3", "Task 3"), ("ref", "refund-orders")]
    {
        assert_eq!(plan.find(wanted).unwrap().id, id);
    }
    assert_eq!(
        plan.find("US-01"),
        Err(LookupError::Ambiguous { matches: crate::strings(&["US-010", "US-011"]) })
    );
    assert!(
        matches!(plan.find("US-110"), Err(LookupError::Unknown { similar }) if similar[0] == "US-010")
    );
}

#[test]
fn a_fingerprint_depends_only_on_what_the_story_asks() {
    let fingerprint = |text: &str| parse(text).stories[0].fingerprint();
    let plain = fingerprint("- [ ] Cart\n  - [ ] Adds up\n  - Verify: `make`\n");
    assert_eq!(plain, "ae3a8e8e9b2a");
    assert_eq!(
        plain,
        fingerprint("- [x] Cart\r\n  - [x] Adds up\r\n  - Verify: `make`\r\n  - Note: hard\r\n")
    );
    assert_eq!(
        plain,
        fingerprint(
            r#"[{"title": "Cart", "steps": ["Adds up"], "verify": "make", "priority": 1}]"#
        )
    );
    assert_ne!(plain, fingerprint("- [ ] Cart\n  - Verify: `make`\n"));
}

#[test]
fn every_command_in_a_section_of_checks_is_one() {
    let text = "\
## Quality gates
- `npm run lint` and `npm test`
- [ ] `cargo test` passes

### Manual
- Start `npm run dev` and look

### Web
```sh
source env
cd web  # the front end
turbo run \\
  build
```

## Tasks
- [ ] Cart
";
    assert_eq!(
        parse(text).checks,
        ["npm run lint", "npm test", ". env && cd web && turbo run build", "cargo test"]
    );
}

#[test]
fn the_output_that_a_story_shows_is_no_command() {
    for verify in
        ["```\nnpm test\n```\nExpected:\n```\n12 passing\n```", "```\n$ npm test\n12 passing\n```"]
    {
        let plan = parse(&format!("## US-1: Cart\nVerify:\n{verify}\n"));
        assert_eq!(plan.stories[0].verify, ["npm test"], "{verify}");
    }
}

#[test]
fn prose_after_a_label_is_kept_as_prose() {
    let text = "- [ ] Invoices\n  - Status: one of draft, sent or paid\n  - Requires: Postgres on port 5433\n  - Depends on: none\n";
    let story = &parse(text).stories[0];
    assert_eq!(story.criteria[0].text, "Status: one of draft, sent or paid");
    assert_eq!(story.notes, "Needs Postgres on port 5433");
    assert_eq!(marks("## US-1: Cart\n**Criteria:**\n- status: done | open\n"), "US-1");
}

#[test]
fn only_a_legend_of_the_plan_is_no_work() {
    assert_eq!(
        marks("## Legend\n- [ ] Open\n## Phase 3: Chart legend\n- [ ] Draw\n"),
        "open=> draw"
    );
}

#[test]
fn packages_stay_packages_beside_a_dependency_on_a_story() {
    let text = r#"[{"id": "a", "dependencies": ["zod"]}, {"id": "b", "dependsOn": ["a"]}]"#;
    assert!(dependencies(text, "a").is_empty());
}

#[test]
fn a_status_may_start_with_a_lone_accent() {
    assert_eq!(marks("[{\"id\": \"a\", \"status\": \"\u{301} x\"}]"), "a");
}

#[test]
fn a_sentence_under_an_empty_status_is_none() {
    for (below, expected) in [("Complete the checkout", "US-1"), ("Done (in May)", "US-1=x")] {
        assert_eq!(marks(&format!("## US-1: Cart\n**Status:**\n{below}\n")), expected);
    }
}
