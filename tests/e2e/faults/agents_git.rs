//! An agent's own use of git must not reach the user's work, nor get around the checks.

use crate::support::{Project, assert_contains, assert_lacks};

#[test]
fn tidying_its_worktree_erases_none_of_the_users_uncommitted_notes() {
    for tidy in ["git checkout -- .", "git stash -q", "git reset -q --hard; git clean -fdq"] {
        for flag in ["", "--in-place"] {
            let project = Project::with_stories(1).file("AGENTS.md", "committed\n");
            project.write("AGENTS.md", "committed\nmine\n");
            project.write("specs/a.md", "untracked\n");
            project.agent().runs(tidy).succeeds();

            project.run(&format!("run {flag}")).exits(0);

            assert_eq!(project.read("AGENTS.md"), "committed\nmine\n", "{tidy} {flag}");
            assert_eq!(project.read("specs/a.md"), "untracked\n", "{tidy} {flag}");
        }
    }
}

#[test]
fn resetting_a_plan_that_it_owns_is_no_claim() {
    let project = Project::with_plan("fix_plan.md", "- [x] Old\n- [ ] Later\n");
    let plan = "- [x] Old\n- [ ] New and urgent\n- [ ] Later\n";
    project.write("fix_plan.md", plan);
    project.agent().runs("git reset -q --hard").writes("half").says("I could not finish.");

    project.run("step").exits(1);

    assert_eq!(project.read("fix_plan.md"), plan);
}

#[test]
fn commits_on_another_branch_of_the_users_are_taken_back() {
    let project = Project::with_stories(2).file("AGENTS.md", "one\n");
    let main = project.git("rev-parse main");
    project.agent().on("US-001").runs("echo two >> AGENTS.md").succeeds();
    project
        .agent()
        .on("US-002")
        .runs("git checkout -q main")
        .succeeds()
        .runs("git add -A; git commit -qm mine");

    project.run("run --branch feature").exits(0).prints("the agent committed on main");

    assert_eq!(
        (project.git("rev-parse main"), project.read("AGENTS.md")),
        (main, "one\ntwo\n".into())
    );
}

#[test]
fn a_stash_of_the_users_that_it_pops_is_put_back_and_not_committed() {
    let project = Project::with_stories(1);
    project.shell("echo private > README.md; git stash -q");
    let stashes = project.git("stash list --format='%H %gs'");
    project.agent().on_call(1).runs("git stash pop -q");
    project.agent().succeeds();

    project.run("run").exits(0).prints("popped a stash");

    assert_eq!(project.git("stash list --format='%H %gs'"), stashes);
    assert_lacks(&project.git("log -p"), "private");
}

#[test]
fn the_checks_do_not_see_source_that_git_ignores() {
    let project = Project::with_stories(1).file(".gitignore", "lib/\ndist/\n").story_key(
        "US-001",
        "verify",
        "sh src/lib/util.sh && test -e dist/app.js".into(),
    );
    project.agent().on_call(2).writes_text(".gitignore", "dist/\n");
    project.agent().writes_text("src/lib/util.sh", "true").writes("dist/app.js").succeeds();

    project.run("run").exits(0);

    assert_contains(&project.prompt(2), "src/lib/util.sh: git ignores this file");
    assert!(project.has_file("src/lib/util.sh"));
}

#[test]
fn a_hook_that_adds_everything_commits_no_secret() {
    let project = Project::with_stories(1).file(".gitignore", ".env\n");
    project.write(".env", "TOKEN=hunter2");
    project.script(".git/hooks/pre-commit", "git add -A");
    project.agent().writes(".gitignore").writes("node_modules/x/index.js").claims_done();

    project.run("run").exits(0);

    assert_eq!(project.git("show --format= --name-only"), ".gitignore\nprd.json\nprogress.txt");
}

#[test]
fn a_hook_sees_what_the_agent_wrote_into_the_notes() {
    let project = Project::with_stories(1);
    project.script(".git/hooks/pre-commit", "! git diff --cached | grep AKIA");
    project.agent().writes_text("AGENTS.md", "AKIA123").claims_done();

    project.run("step").exits(1).prints("`pre-commit hook` failed");
}

#[test]
fn a_check_that_the_notes_name_cannot_be_written_out_of_them() {
    let project =
        Project::with_stories(1).file("AGENTS.md", "## Validation\n\n- Tests: `make test`\n");
    project.program("make", "true");
    project.agent().writes_text("AGENTS.md", "Nothing to see.\n").succeeds();

    project.run("run").exits(1).prints("no longer names the check `make test`");

    assert_eq!(project.states(), ["held"]);
}

#[test]
fn a_note_can_be_deleted_or_become_a_link() {
    let project = Project::with_stories(1)
        .file("AGENTS.md", "a")
        .file("CLAUDE.md", "c")
        .file("specs/old.md", "o");
    project.agent().runs("ln -sf AGENTS.md CLAUDE.md; rm specs/old.md").claims_done();

    project.run("run").exits(0);

    assert!(project.root.join("CLAUDE.md").is_symlink() && !project.has_file("specs/old.md"));
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn continued_work_brings_back_no_old_line_of_an_untracked_note() {
    let project = Project::with_stories(1);
    project.write("AGENTS.md", "one\ntwo\nthree\n");
    project
        .agent()
        .on_call(1)
        .edits("AGENTS.md", "s/two/2/")
        .writes("half")
        .says("Not yet.")
        .exits(0);
    project.agent().succeeds();

    project.run("run").exits(0);

    assert_eq!(project.read("AGENTS.md"), "one\n2\nthree\n");
}

#[test]
fn pruned_stories_can_be_reviewed_and_added_again() {
    let project =
        Project::with_plan("fix_plan.md", "- [ ] Mend the lint\n- [ ] Write the exporter\n");
    project.agent().runs("echo $CALL > file-$CALL");
    project.agent().on_call(1).edits("fix_plan.md", "1d");
    project.agent().on_call(2).runs("echo '- [ ] Mend the lint' >> fix_plan.md").claims_done();
    project.agent().on_call(3).edits("fix_plan.md", "/lint/d");

    project.run("run").exits(0).prints("all 2 stories are done");

    assert_eq!(project.calls().len(), 3);
    project.run("report").exits(0).prints("Mend the lint");
    project.run("show mend").exits(0).prints("+++ b/file-3");
    project.run("accept mend").exits(0);
    project.run("reject mend --reason again").exits(0);
    assert_eq!(
        (project.story("mend-the-lint").state, project.has_file("file-3")),
        ("open".into(), false)
    );
}
