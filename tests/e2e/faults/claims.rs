//! The agent only makes claims.

use crate::support::{Project, assert_contains};

#[test]
fn a_false_claim_leaves_the_story_open() {
    let project = Project::with_stories(1).check("test ! -e broken || ! echo broken is there");
    project.agent().writes("broken").marks_done();
    let before = (project.git("rev-parse HEAD"), project.read("prd.json"));

    project.run("step").exits(1);

    assert_eq!(project.story("US-001").state, "open");
    assert_eq!((project.git("rev-parse HEAD"), project.read("prd.json")), before);
    assert_eq!(
        project.git(&format!("show --format= --name-only {}", project.attempt_ref(1))),
        "broken"
    );
    project.run("prompt").prints("broken is there");
}

#[test]
fn the_completion_tag_ends_no_run_that_has_open_stories() {
    let project = Project::with_stories(3);
    project.agent().says("ALL COMPLETE").succeeds();

    project.run("run").exits(0);

    assert_eq!(project.calls().len(), 3);
}

#[test]
fn a_negated_quoted_fenced_or_echoed_tag_is_no_claim() {
    for script in [
        "echo 'I cannot say <promise>COMPLETE</promise>'",
        "echo '\"<promise>COMPLETE</promise>\"'",
        "printf '```\\n<promise>COMPLETE</promise>\\n```\\n'",
        "echo '<promise>COMPLETE</promise>' >&2; echo working",
        "cat \"$SCRATCH/calls/$CALL/prompt\"",
    ] {
        let project = Project::with_stories(1);
        project.agent().writes("made").runs(script);

        project.run("step").exits(1);

        assert_eq!(project.states(), ["open"], "{script}");
    }
}

#[test]
fn a_question_blocks_its_story_and_the_others_go_on() {
    let project = Project::with_stories(2);
    project.agent().on("US-001").says("Should I use Postgres or SQLite?").exits(0);
    project.agent().succeeds();

    project.run("run").exits(1);

    assert_eq!(project.states(), ["blocked", "done"]);
    assert_eq!(project.story("US-001").reason.unwrap(), "Should I use Postgres or SQLite?");
}

#[test]
fn marking_every_story_lands_only_its_own() {
    let project = Project::with_stories(3);
    project.agent().writes("made").edits("prd.json", "s/false/true/");

    project.run("step").exits(0);

    assert_eq!(project.states(), ["done", "open", "open"]);
    assert_eq!(project.git("show HEAD:prd.json").matches("true").count(), 1);
}

#[test]
fn an_agent_that_always_exits_at_once_stops_the_run() {
    for code in [0, 3] {
        let project = Project::with_stories(3).setting("limits.backoff = \"10ms\"");
        project.agent().runs("echo 'config file is corrupt' >&2").exits(code);

        project.run("run").exits(1).prints("config file is corrupt");

        assert_eq!((project.calls().len(), project.end_reason()), (4, "agent_unavailable".into()));
        assert_eq!(project.states(), ["open", "open", "open"]);
        assert_eq!(project.story("US-001").attempts, 0);
    }
}

#[test]
fn a_story_that_always_fails_ends_failed_and_the_rest_go_on() {
    for failure in [
        "touch broken; echo '<promise>COMPLETE</promise>'; exit 0",
        "exit 1",
        "echo I tried.; exit 0",
    ] {
        let project =
            Project::with_stories(3).check("test ! -e broken").setting("limits.backoff = \"10ms\"");
        project.agent().on("US-002").runs(failure);
        project.agent().succeeds();

        project.run("run").exits(1);

        assert_eq!(project.states(), ["done", "failed", "done"], "{failure}");
    }
}

#[test]
fn work_that_is_committed_and_claimed_lands_although_the_agent_then_hangs() {
    let project = Project::with_stories(1).check("test -e made").setting("limits.timeout = \"4s\"");
    project
        .agent()
        .writes("made")
        .marks_done()
        .runs("git add -A && git commit -qm mine")
        .waits_at("forever");

    project.run("run").exits(0);

    assert_eq!(project.git("log -1 --format=%s"), "feat(US-001): Story 1");
}

#[test]
fn green_work_without_a_claim_is_continued() {
    let project = Project::with_stories(1).check("true");
    project
        .agent()
        .on_call(1)
        .writes("first")
        .writes_text("AGENTS.md", "Use tabs.\n")
        .says("Out of time.");
    project.agent().on_call(2).runs("cp first second").claims_done();

    project.run("run").exits(0);

    assert_eq!(
        project.git("show --format= --name-only"),
        "AGENTS.md\nfirst\nprd.json\nprogress.txt\nsecond"
    );
    assert_contains(&project.prompt(2), "continue from it");
}

#[test]
fn a_rejected_story_is_not_done_again_with_the_same_tree() {
    for flag in ["", "--keep"] {
        let project = Project::with_stories(1).story_key("US-001", "verify", "true".into());
        project.agent().succeeds();
        project.run("run").exits(0);
        project.run(&format!("reject US-001 --reason 'too slow' {flag}")).exits(0);

        project.run("step").exits(1).prints("the same work that was rejected");

        assert_eq!(project.states(), ["open"]);
    }
}

#[test]
fn a_change_that_is_hidden_from_git_is_judged_all_the_same() {
    let project = Project::with_stories(1).check("test -e made");
    project
        .agent()
        .runs("git update-index --assume-unchanged README.md")
        .writes("README.md")
        .writes("made")
        .claims_done();

    project.run("run").exits(0);

    assert_eq!(project.read("README.md"), "US-001\n");
}

#[test]
fn a_deferred_story_that_is_asked_for_is_not_tried_for_ever() {
    for (words, calls) in [("<promise>BLOCKED: which?</promise>", 1), ("No luck.", 3)] {
        let project = Project::with_plan("PRD.md", "- [ ] Polish (optional)\n");
        project.agent().says(words);

        project.run("run --story polish").exits(1).prints("stays deferred");

        assert_eq!(project.calls().len(), calls);
    }
}
