//! Landing in a checkout in which the user is working.

use crate::support::Project;

#[test]
fn uncommitted_work_of_every_kind_stays_and_is_not_committed() {
    let project = Project::with_stories(1).file("staged", "old").file("unstaged", "old");
    project.shell("echo new > staged; git add staged; echo newer > staged; echo new > unstaged; echo new > untracked");
    project.agent().waits_at("agent").succeeds();
    let run = project.spawn("run");
    project.reach("agent");
    project.write("saved-meanwhile", "new");
    let before = project.git("status --porcelain");
    project.open("agent");

    run.finish()
        .exits(0)
        .prints("will not see your uncommitted changes in staged, unstaged, untracked");

    assert_eq!(project.git("status --porcelain"), before);
    assert_eq!(
        (project.git("show :staged"), project.read("staged")),
        ("new".into(), "newer\n".into())
    );
    assert_eq!(
        project.git("show --format= --name-only HEAD"),
        "US-001.txt\nprd.json\nprogress.txt"
    );
}

#[test]
fn a_story_waits_for_an_edit_that_is_in_its_way_and_the_loop_builds_on_it() {
    let project = Project::with_stories(2);
    project.write("README.md", "mine");
    project.agent().on("US-001").writes("README.md");
    project.agent().on("US-002").runs("cp README.md seen");
    project.agent().succeeds();

    project.run("run").exits(1).prints("uncommitted changes in README.md");

    assert_eq!(project.states(), ["queued", "queued"]);
    assert_eq!((project.read("README.md"), project.landed().len()), ("mine".into(), 0));
    project.run("land").exits(1).prints("US-001 is verified but cannot land");

    project.git("checkout README.md");
    project.run("land").exits(0);

    assert_eq!(project.states(), ["done", "done"]);
    assert_eq!(
        (project.read("seen"), project.git("status --porcelain")),
        ("US-001\n".into(), String::new())
    );
}

#[test]
fn a_commit_of_the_users_is_built_on_and_checked_with() {
    let project = Project::with_stories(1).check("ls >> \"$HOME/seen\"");
    project.agent().waits_at("agent").succeeds();
    project.run("start").exits(0);
    project.reach("agent");
    project.write("mine", "");
    project.commit("Mine");
    project.open("agent");

    project.wait_for_run("ended");

    assert_eq!(project.git("log -2 --format=%s"), "feat(US-001): Story 1\nMine");
    assert_eq!(project.shell("tail -n 6 \"$HOME/seen\" | grep -c -e mine -e US-001"), "2");
}

#[test]
fn an_untracked_plan_is_marked_but_never_added() {
    let project = Project::without_plan();
    project.write("PRD.md", "- [ ] Do it\n");
    project.agent().anew().edits("PRD.md", "s/\\[ \\]/[x]/").writes("made");

    project.run("run").exits(0);

    assert_eq!(project.read("PRD.md"), "- [x] Do it\n");
    assert_eq!(project.git("status --porcelain"), "?? PRD.md\n?? progress.txt");
}

#[test]
fn an_inherited_git_dir_leads_nothing_astray() {
    let project = Project::with_stories(1).env("GIT_DIR", "/nowhere");
    project.agent().runs("git status > /dev/null || exit 1").succeeds();

    project.run("run").exits(0);

    assert_eq!(project.states(), ["done"]);
}

#[test]
fn a_lost_journal_loses_no_queued_story() {
    let project = Project::with_stories(1).check("true");
    project.write("US-001.txt", "in the way");
    project.agent().succeeds();
    project.run("run").exits(1);

    std::fs::remove_dir_all(project.store()).unwrap();
    project.shell("rm US-001.txt");

    project.run("run").exits(0);
    assert_eq!(
        (project.calls().len(), project.story("US-001").evidence),
        (1, Some("checked".into()))
    );
}
