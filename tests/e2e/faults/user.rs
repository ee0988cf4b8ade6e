//! The user keeps working while the loop does. The plainest cases are in `landing`.

use serde_json::json;

use crate::support::{Outcome, Project, assert_contains};

/// Runs the plan, doing `meanwhile` during the agent's nth call.
pub(super) fn during_call(project: &Project, call: u32, meanwhile: impl FnOnce()) -> Outcome {
    project.agent().on_call(call).waits_at("agent");
    project.agent().succeeds();
    let run = project.spawn("run");
    project.reach("agent");
    meanwhile();
    project.open("agent");
    run.finish()
}

#[test]
fn a_conflict_with_the_users_commit_goes_back_free_of_charge_the_first_time() {
    let project = Project::with_stories(1);

    during_call(&project, 1, || {
        project.write("US-001.txt", "mine\n");
        project.commit("Mine");
    })
    .exits(0);

    assert_contains(&project.prompt(2), "conflicts with newer commits in US-001.txt");
    assert_eq!(project.story("US-001").attempts, 1);
}

#[test]
fn work_that_fails_together_with_the_users_commit_does_not_land() {
    let project = Project::with_stories(1).check("! [ -e mine -a -e US-001.txt ]");

    during_call(&project, 1, || {
        project.write("mine", "");
        project.commit("Mine");
    })
    .exits(1)
    .prints("it passed alone");

    assert!(project.landed().is_empty());
}

#[test]
fn edits_to_the_plan_count_from_the_next_pick_and_go_into_the_commit() {
    let project = Project::with_stories(3);

    let run = during_call(&project, 1, || {
        project.run("done US-002").exits(0);
        let urgent =
            r#""userStories": [{"id": "HOT", "title": "Urgent", "priority": 0, "passes": false},"#;
        project.edit("prd.json", r#""userStories": ["#, urgent);
    });

    assert!(!run.exits(0).stdout.contains("propos"));
    assert_eq!(project.calls(), ["US-001", "HOT", "US-003"]);
    assert_contains(&project.git("show HEAD~2:prd.json"), "Urgent");
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn changing_the_criteria_in_hand_keeps_that_attempt_from_completing_the_story() {
    let project = Project::with_stories(1);

    during_call(&project, 1, || project.edit("prd.json", "File 1 exists", "File 1 is sorted"))
        .exits(0);

    assert_contains(&project.prompt(2), "File 1 is sorted");
    assert_eq!((project.landed().len(), project.story("US-001").attempts), (1, 1));
}

#[test]
fn the_loop_waits_for_a_half_typed_plan() {
    for check in ["true", "test ! -e US-001.txt"] {
        let project = Project::with_stories(2).check(check).setting("limits.attempts = 1");
        let plan = project.read("prd.json");
        project.agent().on_call(1).waits_at("agent");
        project.agent().succeeds();
        let run = project.spawn("run");
        project.reach("agent");
        project.write("prd.json", &plan[..100]);
        project.open("agent");

        run.wait_for_output("waiting: prd.json:");
        assert_eq!((project.read("prd.json"), project.calls().len()), (plan[..100].into(), 1));
        project.write("prd.json", &plan);

        run.finish().prints("done waiting");
        assert_eq!(project.story("US-002").state, "done");
    }
}

#[test]
fn a_mark_that_a_stale_buffer_wipes_out_is_not_run_again() {
    let project = Project::with_stories(2);
    let stale = project.read("prd.json");

    during_call(&project, 2, || project.write("prd.json", &stale))
        .exits(0)
        .prints("done in commit");

    assert_eq!(project.calls(), ["US-001", "US-002"]);
    project.run("run").exits(0).prints("nothing to do");
    project.run("done US-001").exits(0);
    assert_eq!(
        (project.story("US-001").reason, project.story("US-001").evidence),
        (None, Some("unchecked".into()))
    );
}

#[test]
fn a_story_that_is_reopened_during_a_run_is_run_again() {
    let project = Project::with_stories(2);
    project.agent().runs("echo $CALL > calls");

    during_call(&project, 2, || drop(project.run("reopen US-001").exits(0))).exits(0);

    assert_eq!(project.calls(), ["US-001", "US-002", "US-001"]);
}

#[test]
fn a_mark_that_is_cleared_between_runs_reopens_the_story() {
    let project = Project::with_stories(1);
    project.agent().runs("echo $CALL > calls").claims_done();
    project.run("run").exits(0);

    project.edit("prd.json", "true", "false");

    assert_eq!(
        (project.story("US-001").state, project.story("US-001").attempts),
        ("open".into(), 0)
    );
    project.run("run").exits(0);
    assert_eq!(project.landed().len(), 2);
}

#[test]
fn an_active_virtual_environment_does_not_lead_the_checks_to_the_checkout() {
    let project = Project::with_stories(1)
        .file(".gitignore", ".venv\n")
        .file("src/app", "old\n")
        .check(r#"[ -z "$VIRTUAL_ENV" ] && [ "$(python)" = "$(cat src/app)" ] && cmp "$PYTHONPATH/app" src/app"#)
        .setting(r#"setup = ["mkdir -p .venv/bin; printf '#!/bin/sh\\ncat %s/src/app' \"$PWD\" > .venv/bin/python; chmod +x .venv/bin/python"]"#);
    let root = project.root.display();
    project.script(".venv/bin/python", &format!("cat {root}/src/app"));
    let users = project.read(".venv/bin/python");
    project.agent().writes("src/app").claims_done();

    let binary = env!("CARGO_BIN_EXE_ralph-loop");
    project.shell(&format!(
        "VIRTUAL_ENV={root}/.venv PYTHONPATH={root}/src PATH={root}/.venv/bin:$PATH '{binary}' step"
    ));

    assert_eq!((project.states(), project.read(".venv/bin/python")), (vec!["done".into()], users));
}

#[test]
fn an_ignored_file_of_the_users_is_not_overwritten() {
    let project = Project::with_stories(1).file(".gitignore", "local.cfg\n");
    project.write("local.cfg", "mine");
    project.agent().runs(": > .gitignore").writes("local.cfg").claims_done();

    project.run("run").exits(1).prints("uncommitted changes in local.cfg");

    assert_eq!(
        (project.read("local.cfg"), project.status()["in_the_way"].clone()),
        ("mine".into(), json!(["local.cfg"]))
    );
}

#[test]
fn queued_stories_land_during_the_run_once_the_way_is_clear() {
    let project = Project::with_stories(2);
    project.write("US-001.txt", "in the way");

    during_call(&project, 2, || {
        assert_eq!(project.states(), ["queued", "running"]);
        project.shell("mv US-001.txt mine; git add mine; git commit -qm Mine");
    })
    .exits(0);

    assert_eq!(
        project.git("log -3 --format=%s"),
        "feat(US-002): Story 2\nfeat(US-001): Story 1\nMine"
    );
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn a_queued_story_that_conflicts_takes_those_that_depend_on_it_back_too() {
    let project = Project::with_stories(3).story_key("US-002", "dependsOn", json!(["US-001"]));
    project.write("US-001.txt", "mine\n");
    project.agent().succeeds();
    project.run("run").exits(1);
    project.commit("Mine");

    project.run("land").exits(1);

    assert_eq!(project.states(), ["open", "waiting", "done"]);
    assert_eq!(
        (project.read("US-001.txt"), project.git("status --porcelain")),
        ("mine\n".into(), String::new())
    );
}

#[test]
fn edits_to_the_plan_while_stories_are_queued_stay() {
    let project = Project::with_stories(2);
    project.write("US-001.txt", "in the way");
    project.agent().succeeds();
    project.run("step").exits(1);
    project.edit("prd.json", "Story 2", "Story two");
    project.shell("rm US-001.txt");

    project.run("land").exits(0);

    assert_eq!(project.states(), ["done", "open"]);
    assert_contains(&project.read("prd.json"), "Story two");
}

#[test]
fn a_merge_that_the_user_starts_meanwhile_is_not_disturbed() {
    let project = Project::with_stories(1);
    project.shell("git checkout -qb side; touch side; git add side; git commit -qm Side; git checkout -q main");

    during_call(&project, 1, || drop(project.git("merge -q --no-ff --no-commit side")))
        .exits(1)
        .prints("a merge is under way");

    project.git("commit -qm Merge");
    project.run("land").exits(0);
    assert_eq!(project.git("log -2 --format=%s --first-parent"), "feat(US-001): Story 1\nMerge");
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_not_overwritten() {
    let project = Project::with_stories(1).file("US-001.txt", "old\n");
    project.shell("cp -p US-001.txt ../was; echo new > ../new; touch -r ../was ../new");

    during_call(&project, 1, || drop(project.shell("mv ../new US-001.txt"))).exits(1);

    assert_eq!(
        (project.read("US-001.txt"), project.states()),
        ("new\n".into(), vec!["queued".into()])
    );
    assert_eq!(project.git("status --porcelain"), " M US-001.txt");
}

#[test]
fn a_read_only_plan_is_a_clear_stop() {
    let project = Project::with_stories(1);
    let plan = project.read("prd.json");

    during_call(&project, 1, || drop(project.shell("chmod a-w prd.json")))
        .refuses("read-only", "permissions");

    assert_eq!((project.read("prd.json"), project.landed().len()), (plan, 0));
    project.run("run").refuses("read-only", "permissions");
    project.shell("chmod u+w prd.json");
    project.run("run").exits(0);
    assert_eq!(project.calls().len(), 1);
}

/// A limit on the size of files fails writes the way that a full disk does, and needs no root.
#[test]
fn a_full_disk_is_a_clear_stop_with_no_file_half_written() {
    let project = Project::with_stories(2).file("progress.txt", &"- an old entry\n".repeat(4000));
    project.agent().succeeds();
    project.run("step").exits(0);
    let binary = env!("CARGO_BIN_EXE_ralph-loop");
    let room = project.read("progress.txt").len().div_ceil(512);
    project.agent().runs("head -c 600 /dev/zero | tr '\\0' x > \"$SCRATCH/words\"; cat \"$SCRATCH/words\" > progress.txt");

    let printed = project.shell(&format!(
        "trap '' XFSZ; ulimit -f {room}; '{binary}' run 2>&1 || echo \"status $?\""
    ));

    assert_contains(&printed, "too large");
    assert_contains(&printed, "status 2");
    assert_eq!(project.git("status --porcelain"), "");
    project.run("run").exits(0);
    assert_eq!(project.landed().len(), 2);
}

#[test]
fn a_story_whose_commit_the_user_takes_back_is_run_again() {
    for undo in ["reset -q --hard HEAD~1", "revert --no-edit HEAD"] {
        let project = Project::with_stories(2);

        during_call(&project, 2, || drop(project.git(undo))).exits(0);

        assert_eq!(project.calls(), ["US-001", "US-002", "US-001"], "{undo}");
    }
}

#[test]
fn a_spec_that_both_sides_changed_is_not_merged_unseen() {
    let project = Project::with_stories(1).file("specs/api.json", "{\"v\": 1}\n");
    project.agent().on_call(1).writes_text("specs/api.json", "{\"v\": 2}\n");

    during_call(&project, 1, || project.write("specs/api.json", "{\"v\": 3}\n")).exits(0);

    assert_contains(&project.prompt(2), "conflicts with newer edits in specs/api.json");
    assert_eq!(project.read("specs/api.json"), "{\"v\": 3}\n");
}

#[test]
fn a_spec_that_the_user_deletes_meanwhile_stays_deleted() {
    let project = Project::with_stories(1);
    project.write("specs/auth.md", "mine\n");
    project.agent().runs("echo agent >> specs/auth.md");

    during_call(&project, 1, || _ = project.shell("rm specs/auth.md")).exits(0);

    assert!(!project.has_file("specs/auth.md"));
    assert_eq!(project.git("ls-files specs"), "");
}

#[test]
fn a_staged_version_of_a_note_that_is_nowhere_else_is_not_overwritten() {
    let project = Project::with_stories(1).file("AGENTS.md", "committed\n");
    project.shell("echo staged > AGENTS.md; git add AGENTS.md; echo saved > AGENTS.md");
    project.agent().runs("echo agent >> AGENTS.md").succeeds();

    project.run("run").exits(1).prints("uncommitted changes in AGENTS.md");

    assert_eq!(project.git("show :AGENTS.md"), "staged");
}

#[test]
fn a_story_that_was_asked_for_and_has_vanished_is_not_done() {
    let project = Project::with_plan("PRD.md", "- [ ] Add a logn page\n");
    project.agent().waits_at("agent").succeeds();
    let run = project.spawn("run --story add");
    project.reach("agent");
    project.write("PRD.md", "- [ ] Add a login page\n");
    project.open("agent");

    run.finish().exits(1).prints("is no longer in the plan");
}

#[test]
fn work_on_top_of_a_story_that_is_rejected_meanwhile_does_not_land() {
    let project =
        Project::with_stories(2).story_key("US-002", "dependsOn", serde_json::json!(["US-001"]));
    project.agent().runs("touch call-$CALL");

    during_call(&project, 2, || _ = project.run("reject US-001 --reason no").exits(0))
        .exits(0)
        .prints("it builds on US-001, which is open again");

    assert_eq!(project.calls(), ["US-001", "US-002", "US-001", "US-002"]);
}
