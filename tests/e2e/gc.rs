//! `gc` frees space, and loses no work that has not landed.

use std::fs;

use crate::support::Project;

/// The serial numbers of the attempts that have a ref.
fn kept(project: &Project) -> String {
    project
        .git("for-each-ref --format='%(refname:lstrip=-1)' 'refs/ralph-loop/*/attempts/*'")
        .replace('\n', " ")
}

fn worktrees(project: &Project) -> usize {
    fs::read_dir(project.home.join(".cache/ralph-loop/worktrees")).unwrap().count()
}

/// Attempt 1 fails and 2 lands US-001. Attempts 3 and 4 fail at US-002.
fn after_a_run() -> Project {
    let project = Project::with_stories(2).check("test ! -e broken").setting("limits.attempts = 2");
    project.agent().when("[ $CALL != 2 ]").writes("broken");
    project.agent().succeeds();
    project.run("run").exits(1);
    project
}

#[test]
fn what_has_landed_goes_and_the_rest_stays() {
    let project = after_a_run();
    let (status, journal) = (project.status(), project.store().join("journal.jsonl"));
    let size = fs::metadata(&journal).unwrap().len();

    project.run("gc --older-than 0").exits(0).prints("removed 2 attempts and 1 worktree; kept 2");

    assert_eq!((kept(&project).as_str(), worktrees(&project)), ("3 4", 0));
    assert_eq!(project.git("worktree list").lines().count(), 1);
    assert!(!project.store().join("attempts/1").exists());
    assert!(project.store().join("attempts/3/agent.log").exists());
    assert!(fs::metadata(&journal).unwrap().len() < size);
    assert_eq!(project.status(), status);
    assert!(project.run("show US-001 --json").exits(0).json()["history"][0]["work_ref"].is_null());

    project.run("gc --older-than 0 --unlanded").exits(0);
    assert_eq!(kept(&project), "");
    project.agent().anew().succeeds();
    project.run("reopen US-002").exits(0);
    project.run("run").exits(0);
}

#[test]
fn what_is_recent_stays_and_a_dry_run_removes_nothing() {
    let project = after_a_run();
    let before = kept(&project);

    project.run("gc").exits(0).prints("nothing to remove").prints("--older-than 0");
    project.run("gc --older-than 0 --dry-run").exits(0).prints("would remove 2 attempts");
    project.run("gc --older-than soon").exits(2).prints("like 7d");

    assert_eq!((kept(&project), worktrees(&project)), (before, 1));
    assert!(project.store().join("attempts/1").exists());
}

#[test]
fn a_live_run_is_left_alone_and_so_is_the_work_of_a_crashed_one() {
    let project = Project::with_stories(1);
    project.agent().on_call(1).writes("half").waits_at("midway");
    project.agent().succeeds();
    let run = project.spawn("run");
    project.reach("midway");

    project.run("gc --older-than 0 --unlanded").exits(0).prints("a run is going");
    run.kill();
    project.run("stop").exits(0);
    project.run("gc --older-than 0").exits(0).prints("nothing to remove");

    project.run("run").exits(0);
    assert!(project.has_file("half"));
}

#[test]
fn held_and_queued_work_can_still_land() {
    let project = Project::with_stories(2)
        .file("old.test.js", "test(\"old\", () => expect(old()).toBe(1));\n")
        .setting("limits.attempts = 1");
    project.agent().on("US-001").runs("rm old.test.js");
    project.agent().on("US-002").writes("README.md");
    project.agent().succeeds();
    project.write("README.md", "mine");
    project.run("run").exits(1);
    assert_eq!(project.states(), ["held", "queued"]);

    project.run("gc --older-than 0").exits(0);
    project.git("checkout README.md");
    project.git("gc --quiet --prune=now");

    project.run("land").exits(0);
    project.run("accept US-001").exits(0);
    assert_eq!(project.states(), ["done", "done"]);
}

#[test]
fn what_was_rolled_back_in_the_checkout_stays_even_once_its_story_has_landed() {
    let project = Project::with_stories(1).check("test ! -e broken");
    project.agent().on_call(1).writes("broken");
    project.agent().succeeds();
    project.run("run --in-place").exits(0);
    let rolled_back = || project.git("for-each-ref 'refs/ralph-loop/*/rolled-back/1'");

    project.run("gc --older-than 0").exits(0);
    assert_ne!(rolled_back(), "");

    project.run("gc --older-than 0 --unlanded").exits(0);
    assert_eq!(rolled_back(), "");
}

#[test]
fn worktrees_go_when_their_plan_or_their_repository_is_gone() {
    let project = after_a_run();
    project.git("rm --quiet prd.json");
    project.run("demo ../deleted").exits(0);
    project.run("demo ../drive/unmounted").exits(0);
    project.run("demo ../alive").exits(0);
    project.shell("rm -rf ../deleted ../drive/unmounted");

    let outcome = project.run("gc --older-than 0").exits(0);

    outcome.prints("repositories that are gone: removed 1 worktree");
    assert_eq!((kept(&project).as_str(), worktrees(&project)), ("3 4", 2));
}

#[test]
fn the_failed_work_of_an_earlier_plan_stays_when_its_id_is_used_again() {
    let project = after_a_run();
    let next = project.read("prd.json").replace("Story", "Another");
    project.run("archive --force").exits(0);
    project.write("prd.json", &next);
    project.agent().anew().succeeds();
    project.run("run").exits(0);

    project.run("gc --older-than 0").exits(0);

    assert!(kept(&project).ends_with("3 4"), "{}", kept(&project));
}
