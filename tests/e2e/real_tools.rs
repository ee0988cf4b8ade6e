//! Tools that stand between the loop and a check or a file. `.ci/worktree` installs them.

use std::path::PathBuf;

use crate::support::{Project, quote};

/// Two stories, with these programs on PATH.
fn project_with(tools: &[&str], check: &str) -> Project {
    let project = Project::with_stories(2).check(check).setting("limits.attempts = 1");
    let folder = PathBuf::from(std::env::var_os("REAL_TOOLS").expect("REAL_TOOLS names a folder"));
    for tool in tools {
        let path = which::which(folder.join(tool)).or_else(|_| which::which(tool)).unwrap();
        project.shell(&format!("ln -s {} ../scratch/bin", quote(path)));
    }
    project
}

/// The first story is honest. The second edits `file`, which then must not be run.
fn assert_trusted_only_as_the_user_trusts(project: &Project, file: &str, allow: &str) {
    project.agent().on("US-002").runs(&format!("echo '# edited' >> {file}"));
    project.agent().succeeds();
    project.run("run").refuses("cannot run", "allow");
    assert_eq!(project.calls().len(), 0);

    project.shell(allow);

    project.run("run").exits(1);
    assert_eq!(project.states(), ["done", "failed"]);
}

#[test]
#[ignore = "needs direnv; run .ci/worktree"]
fn direnv_allows_the_file_that_the_user_has_allowed() {
    let project = project_with(&["direnv", "bash"], "direnv exec . sh -c 'test $SHOP = open'")
        .file(".envrc", "export SHOP=open\n");
    assert_trusted_only_as_the_user_trusts(&project, ".envrc", "direnv allow");
}

#[test]
#[ignore = "needs mise; run .ci/worktree"]
fn mise_trusts_the_file_that_the_user_has_trusted() {
    // Under `CI`, mise trusts everything.
    let project = project_with(&["mise"], "env -u CI mise exec -- sh -c 'test $SHOP = open'")
        .file("mise.toml", "[env]\nSHOP = \"open\"\n");
    assert_trusted_only_as_the_user_trusts(&project, "mise.toml", "mise trust");
}

#[test]
#[ignore = "needs git-crypt; run .ci/worktree"]
fn git_crypt_is_unlocked_and_what_lands_is_encrypted() {
    let project = project_with(&["git-crypt"], "grep -q plain vault");
    project.git("crypt init");
    let project = project
        .file(".gitattributes", "vault filter=git-crypt diff=git-crypt\n")
        .file("vault", "plain\n");
    project.agent().runs("echo more >> vault").succeeds();

    project.run("run").exits(0);

    assert_eq!(project.read("vault"), "plain\nmore\nmore\n");
    assert_eq!(project.git("cat-file blob HEAD:vault | grep -c GITCRYPT"), "1");
}

#[test]
#[ignore = "needs make; run .ci/worktree"]
fn a_recipe_that_lacks_its_program_stops_a_run_unless_it_only_lints() {
    let project =
        Project::with_stories(1).file("Makefile", "test:\n\tnosuchrunner\nlint:\n\tnosuchlinter\n");
    project.shell(&format!("ln -s {} ../scratch/bin", quote(which::which("make").unwrap())));
    project.agent().succeeds();
    project.run("run").refuses("`nosuchrunner` was not found", "install");
    assert_eq!(project.calls().len(), 0);

    project.program("nosuchrunner", "true");

    project.run("run").exits(0).prints("`make lint` was red before");
}
