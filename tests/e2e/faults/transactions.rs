//! Commands, plans and crashes that meet in one repository.

use crate::support::{Project, assert_contains, is_alive, quote};

/// One held story, whose check stands at the gate `check` from now on.
fn held_with_slow_check() -> Project {
    let project = Project::with_stories(1)
        .file("test_cart.py", "def test_total():\n    assert total([1, 2]) == 3\n")
        .check("suite")
        .setting("limits.attempts = 1");
    project.program("suite", "true");
    project.agent().runs("rm test_cart.py").succeeds();
    project.run("run").exits(1);
    project.program("suite", &project.gate("check"));
    project
}

#[test]
fn work_that_is_rejected_while_it_is_being_accepted_does_not_land() {
    let project = held_with_slow_check();
    let accept = project.spawn("accept US-001");
    project.reach("check");

    project.run("reject US-001 --reason no").exits(0);
    project.open("check");

    accept.finish().exits(2);
    assert_eq!((project.landed().len(), project.story("US-001").state.as_str()), (0, "open"));
}

#[test]
fn checks_take_turns_across_processes_and_say_so() {
    let project = held_with_slow_check();
    let first = project.spawn("accept US-001");
    project.reach("check");

    let second = project.spawn("accept US-001");
    second.wait_for_output("waiting for");
    project.open("check");

    first.finish().exits(0);
    second.finish();
    assert_eq!(project.landed().len(), 1);
}

#[test]
fn a_command_that_waits_for_a_landing_says_so() {
    let project = Project::with_stories(2);
    project.script(".git/hooks/post-merge", &project.gate("hook"));
    project.agent().succeeds();
    let step = project.spawn("step");
    project.reach("hook");

    let done = project.spawn("done US-002");
    done.wait_for_output("waiting for a landing of prd.json");
    project.open("hook");

    done.finish().exits(0);
    step.finish().exits(0);
    assert_eq!(project.states(), ["done", "done"]);
}

#[test]
fn two_plans_share_the_branch_and_the_log() {
    let project = Project::with_plan("prd-a.md", "- [ ] A-1: One\n- [ ] A-2: Two\n")
        .file("prd-b.md", "- [ ] B-1: One\n- [ ] B-2: Two\n")
        .file("progress.txt", "# Log\n")
        .check("true");
    project.agent().runs("echo \"- learnt in $RALPH_STORY_ID\" >> progress.txt").succeeds();

    let runs = ["a", "b"].map(|name| project.spawn(&format!("--plan prd-{name}.md run")));
    for run in runs {
        run.finish().exits(0);
    }

    assert_eq!((project.landed().len(), project.git("status --porcelain")), (4, String::new()));
    for id in ["A-1", "A-2", "B-1", "B-2"] {
        assert_contains(&project.read("progress.txt"), &format!("learnt in {id}"));
    }
}

#[test]
fn no_save_of_the_plan_is_lost_to_a_landing() {
    let project = Project::with_stories(6);
    project.agent().succeeds();
    let run = project.spawn("run");

    let mut saves = 0;
    project.edit("prd.json", "Sample", "Save 0.");
    while is_alive(run.pid()) {
        let text = project.read("prd.json");
        let last = format!("Save {saves}.");
        assert_contains(&text, &last);
        saves += 1;
        project.write("../saved", &text.replace(&last, &format!("Save {saves}.")));
        project.shell("mv ../saved prd.json");
    }

    assert_eq!(project.landed().len(), 6);
}

#[test]
fn a_new_branch_in_mid_landing_does_not_get_the_story() {
    let project = Project::with_stories(1);
    let git = quote(which::which("git").unwrap());
    let pause = format!("case \"$*\" in *--ff-only*) {};; esac", project.gate("merge"));
    project.program("git", &format!("{pause}\nexec {git} \"$@\""));
    project.agent().succeeds();
    let run = project.spawn("run");
    project.reach("merge");

    project.git("switch -q -c mine");
    project.open("merge");

    run.finish();
    assert_eq!((project.landed_on("main").len(), project.landed_on("mine").len()), (1, 0));
    assert_eq!(project.git("diff --cached --name-only"), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_git_command_that_read_the_branch_too_early_does_not_undo_a_landing() {
    let project = Project::with_stories(1);
    project.shell("mkfifo ../paths");
    // As the reset of `git rebase --autostash` does, in a command that is still running.
    let stale = "git read-tree --reset -u ORIG_HEAD\n\
        git clean -n --interactive <> ../paths >/dev/null 2>&1 & echo $! > ../pid\n\
        until grep -q clean /proc/$!/cmdline; do :; done";
    project.write("untracked", "for git to ask about");
    project.script(".git/hooks/post-merge", stale);
    project.agent().succeeds();

    project.run("run").exits(0);

    project.shell("kill $(cat ../pid)");
    assert_eq!(project.git("status --porcelain"), "?? untracked");
    assert_eq!((project.states(), project.landed().len()), (vec!["done".into()], 1));
}

#[test]
fn a_git_clean_that_read_the_index_too_early_costs_a_story_no_file() {
    let project = Project::with_stories(1);
    project.script(".git/hooks/post-merge", "rm US-001.txt");
    project.agent().succeeds();

    project.run("run").exits(0);

    assert_eq!(project.git("status --porcelain"), "");
    assert_eq!((project.states(), project.landed().len()), (vec!["done".into()], 1));
}

#[test]
fn a_git_clean_that_crosses_a_reject_costs_no_file_that_it_brings_back() {
    let project = Project::with_stories(1).file("old.txt", "old\n");
    project.agent().runs("rm old.txt").succeeds();
    project.run("run").exits(0);
    project.script(".git/hooks/post-merge", "rm old.txt");

    project.run("reject US-001 --reason no").exits(0);

    assert_eq!(project.git("status --porcelain"), "");
    assert_eq!(project.read("old.txt"), "old\n");
}

#[test]
fn a_resumed_run_keeps_its_limits() {
    let project = Project::with_stories(5).setting("agent.cost_per_iteration = 1");
    project.agent().on_call(2).waits_at("agent");
    project.agent().succeeds();
    let run = project.spawn("run --budget 3");
    project.reach("agent");
    run.kill();

    project.run("run").exits(1);

    assert_eq!(project.end_reason(), "budget");
}

fn crash_as_the_branch_moves(project: &Project) {
    project.script(".git/hooks/post-merge", &project.gate("landed"));
    project.agent().succeeds();
    let run = project.spawn("run");
    project.reach("landed");
    run.kill();
    project.open("landed");
}

#[test]
fn a_story_that_landed_before_a_crash_gets_its_tag_push_and_hook() {
    let project = Project::with_stories(1)
        .check("true")
        .setting("git.tag = true\ngit.push = true\nhooks.story_done = 'echo told >> ../told'");
    project.shell("git init -q --bare ../remote; git remote add origin ../remote");
    crash_as_the_branch_moves(&project);

    project.run("run").exits(0);

    assert_eq!(project.git("-C ../remote rev-parse main"), project.git("rev-parse main"));
    assert_eq!(project.git("-C ../remote tag --points-at main").lines().count(), 1);
    assert_eq!((project.read("../told"), project.calls().len()), ("told\n".to_owned(), 1));
}

#[test]
fn a_plan_that_a_crash_left_unmarked_reopens_nothing_when_it_returns_from_a_stash() {
    let project = Project::with_stories(1).check("true");
    crash_as_the_branch_moves(&project);
    project.git("stash -q");
    project.run("run").exits(0);

    project.git("stash pop -q");
    project.run("run").exits(0);

    assert_eq!((project.landed().len(), project.calls().len()), (1, 1));
    assert_contains(&project.run("status").stdout, "its mark has vanished");
    project.run("reopen US-001").exits(0);
    assert_eq!(project.states(), ["open"]);
}

#[test]
fn a_moved_repository_keeps_its_interrupted_work() {
    let mut project = Project::with_stories(1);
    project.agent().on_call(1).writes("half").waits_at("agent");
    project.agent().succeeds();
    let run = project.spawn("run");
    project.reach("agent");
    run.kill();

    project.shell("mv ../project ../moved");
    project.root.set_file_name("moved");

    project.run("run").exits(0);
    assert!(project.has_file("half"));
}

#[test]
fn a_run_in_a_copy_leaves_the_originals_agent_alone() {
    let project = Project::with_stories(1);
    project.agent().on_call(1).waits_at("agent");
    project.agent().succeeds();
    let run = project.spawn("run");
    let agent = project.reach("agent");

    project.shell("cp -R . ../copy");
    let in_copy =
        project.command("run").current_dir(project.root.join("../copy")).output().unwrap();

    assert!(in_copy.status.success() && is_alive(agent), "{in_copy:?}");
    project.open("agent");
    run.finish().exits(0);
}

#[test]
fn a_ref_that_git_gc_broke_is_named_or_mended() {
    let project = Project::with_stories(2);
    project.agent().succeeds();
    project.run("step").exits(0);
    let name = project.attempt_ref(1).replace("attempts/1", "queue/000002");
    project.write(&format!(".git/{name}"), &format!("{}\n", "1".repeat(40)));

    project.run("run").exits(0).prints("queue/000002");
}

#[test]
fn a_ref_to_work_that_git_gc_has_pruned_is_deleted() {
    let project = Project::with_stories(2);
    project.agent().succeeds();
    project.run("step").exits(0);
    project.write(&format!(".git/{}", project.attempt_ref(1)), &format!("{}\n", "1".repeat(40)));

    project.run("run").exits(0);

    assert_eq!(project.git("fsck --no-dangling"), "");
}
