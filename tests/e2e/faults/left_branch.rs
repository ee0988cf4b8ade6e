//! The user switches to another branch, and the run goes on with its own.

use super::user::during_call;
use crate::support::{Project, assert_contains};

#[test]
fn when_the_user_leaves_the_branch_only_its_ref_moves() {
    let project = Project::with_stories(2).check("test ! -e broken");
    project.agent().on_call(2).writes("broken").learns("that was wrong");

    during_call(&project, 1, || drop(project.git("checkout -qb elsewhere"))).exits(0);

    assert_eq!((project.git("status --porcelain"), project.landed().len()), (String::new(), 0));
    project.git("checkout -q main");
    assert_eq!((project.states(), project.landed().len()), (vec!["done".into(), "done".into()], 2));
    assert_contains(&project.read("progress.txt"), "that was wrong");
}

#[test]
fn what_a_failed_attempt_wrote_reaches_a_branch_that_the_user_has_left() {
    let project = Project::with_plan("PLAN.md", "- [ ] A-1: One\n").check("test ! -e broken");
    project.agent().on_call(1).runs("echo '- [ ] A-2: Two' >> PLAN.md").learns("it broke");
    project.agent().on_call(1).writes("broken");
    project.agent().on_call(2).runs("rm -f broken");

    during_call(&project, 1, || drop(project.git("switch -qc side"))).exits(0);

    assert_eq!(project.git("status --porcelain"), "");
    project.git("switch -q main");
    assert_eq!(project.read("PLAN.md"), "- [x] A-1: One\n- [x] A-2: Two\n");
    assert_contains(&project.read("progress.txt"), "it broke");
}

/// A failed attempt has added A-2. A-1 is queued, since `main` is checked out in `../other`.
fn held_up_after_a_failed_attempt() -> Project {
    let project = Project::with_plan("PLAN.md", "- [ ] A-1: One\n")
        .file("progress.txt", "# Log\n")
        .check("test ! -e broken");
    project.agent().on_call(1).runs("echo '- [ ] A-2: Two' >> PLAN.md").learns("it broke");
    project.agent().on_call(1).writes("broken").waits_at("agent");
    project.agent().on_call(2).runs("rm -f broken");
    project.agent().succeeds();
    let run = project.spawn("run --max-iterations 2");
    project.reach("agent");
    project.shell("git switch -qc side; git worktree add -q ../other main");
    project.open("agent");
    run.finish().exits(1).prints("another worktree");
    project
}

#[test]
fn what_a_failed_attempt_added_outlasts_a_story_that_is_held_up() {
    for meanwhile in [
        "git worktree remove ../other; git switch -q main",
        "git -C ../other commit -q --allow-empty -m Mine; git worktree remove ../other",
    ] {
        let project = held_up_after_a_failed_attempt();
        project.shell(meanwhile);

        project.run("land").exits(0);

        project.git("switch -q main");
        assert_eq!(project.git("status --porcelain"), "", "{meanwhile}");
        assert_eq!(project.read("PLAN.md"), "- [x] A-1: One\n- [ ] A-2: Two\n", "{meanwhile}");
        assert_eq!(project.read("progress.txt").matches("it broke").count(), 1, "{meanwhile}");
    }
}

#[test]
fn what_a_failed_attempt_added_does_not_come_back_once_its_story_is_on_the_branch() {
    let project = held_up_after_a_failed_attempt();
    project.shell("git worktree remove ../other; git switch -q main");
    project.git(&format!("merge -q --ff-only {}", project.story("A-1").commit.unwrap()));
    project.edit("PLAN.md", "- [ ] A-2: Two\n", "");

    project.run("land").exits(0);

    assert_eq!(project.read("PLAN.md"), "- [x] A-1: One\n");
    assert_eq!(project.read("progress.txt").matches("it broke").count(), 1);
}

#[test]
fn a_note_in_an_untracked_log_does_not_keep_the_user_from_switching_back() {
    // They leave before the story is committed, or while it waits in the queue.
    for is_queued in [false, true] {
        let project = Project::with_stories(2);
        project.write("progress.txt", "# Log\n");
        project.agent().learns("from the agent").succeeds();
        if is_queued {
            project.write("US-001.txt", "in the way");
            project.run("step").exits(1);
            project.shell("rm US-001.txt; git switch -qc side; echo mine >> progress.txt");
            project.run("land").exits(0);
        } else {
            project.agent().on_call(1).waits_at("agent");
            let step = project.spawn("step");
            project.reach("agent");
            project.git("switch -qc side");
            project.open("agent");
            step.finish().exits(0);
        }
        assert_eq!(project.landed_on("main").len(), 1);

        project.shell("echo mine too >> progress.txt; git switch -q main");
        project.run("run").exits(0);

        assert_eq!(project.git("status --porcelain"), "");
        let log = project.read("progress.txt");
        for words in ["US-001", "from the agent", "mine too", "US-002"] {
            assert_contains(&log, words);
        }
    }
}
