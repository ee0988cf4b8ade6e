//! `--in-place` promises less, but loses nothing.

use crate::support::{Project, assert_contains};

#[test]
fn the_agent_works_in_the_checkout_and_one_commit_lands() {
    let project = Project::with_stories(2).check("touch report");
    project.edit("prd.json", "Story 2", "Story two");
    project
        .agent()
        .runs("pwd -P > where; git add -A; git commit -qm mine; echo $CALL >> AGENTS.md")
        .marks_done()
        .writes("last");

    project.run("run --in-place").exits(0);

    assert_eq!(project.read("where").trim(), project.root.to_str().unwrap());
    assert_eq!(
        project.git("log -3 --format=%s"),
        "feat(US-002): Story two\nfeat(US-001): Story 1\nAdd ralph-loop.toml"
    );
    assert_eq!(
        (project.read("AGENTS.md"), project.git("status --porcelain")),
        ("1\n2\n".into(), String::new())
    );
    assert!(!project.has_file("report"));
}

#[test]
fn it_needs_a_clean_tree() {
    let project = Project::with_stories(1);
    project.write("draft", "mine");

    project.run("run --in-place --branch new").refuses("you have changed draft", "commit or stash");

    assert_eq!((project.calls().len(), project.git("branch --show-current")), (0, "main".into()));
}

#[test]
fn what_is_rolled_back_is_first_saved_under_a_ref_that_is_named() {
    let project = Project::with_stories(1).check("test ! -e broken");
    let plan = project.read("prd.json");
    project.agent().writes("broken").marks_done().waits_at("agent");
    let step = project.spawn("step --in-place");
    project.reach("agent");
    project.write("README.md", "typed meanwhile");
    project.open("agent");

    let printed = step.finish().exits(1).stdout;

    let name = printed.split_whitespace().find(|word| word.contains("/rolled-back/")).unwrap();
    assert_eq!(project.git(&format!("show {name}:README.md")), "typed meanwhile");
    assert_eq!(
        (project.read("prd.json"), project.git("status --porcelain")),
        (plan, "?? progress.txt".into())
    );
}

#[test]
fn a_commit_of_the_users_meanwhile_stops_the_run_and_is_kept() {
    let project = Project::with_stories(1);
    project.agent().waits_at("agent").succeeds();
    let run = project.spawn("run --in-place");
    project.reach("agent");
    project.write("mine", "");
    project.commit("Mine");
    project.open("agent");

    assert_contains(&run.finish().exits(2).stderr, "the checkout has moved on");

    assert_eq!(project.git("log -1 --format=%s"), "Mine");
    assert!(project.has_file("mine"));
}
