//! The demo works on a bare machine, whatever the user's configuration says.

use std::fs;

use crate::support::{Project, assert_contains, assert_lacks};

const SUBJECTS: &str = "Start the project\n\
                        feat(US-001): Write a number in Roman numerals\n\
                        feat(US-002): Read a Roman numeral\n\
                        feat(US-003): Convert either way from the command line";

fn with_user_settings(project: &Project, text: &str) {
    let folder = project.home.join(".config/ralph-loop");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("config.toml"), text).unwrap();
}

#[test]
fn the_demo_needs_only_git_and_sh_and_catches_the_false_claim() {
    let project = Project::folder();
    fs::remove_file(project.home.join(".gitconfig")).unwrap();
    project.shell("for tool in git sh; do ln -s \"$(command -v $tool)\" ../scratch/bin; done");
    let path = project.scratch.join("bin").display().to_string();
    let project = project.env("PATH", &path);

    let outcome = project.run("demo .").exits(0).prints("a replay of prepared edits");

    assert_contains(&outcome.stdout, "from_roman XIV: expected 14, got 16");
    assert_contains(&outcome.stdout, "The agent claimed US-002 in attempt 1, but");
    assert_contains(&outcome.stdout, "feat(US-003): Convert either way");
    assert_eq!(project.git("log --reverse --format=%s"), SUBJECTS);
    assert_eq!(project.git("status --porcelain"), "");
    assert_eq!(project.story("US-002").attempts, 2);
    assert_eq!(project.story("US-002").evidence.unwrap(), "proven");
    assert_eq!(project.shell("sh test.sh && sh roman.sh MMXXVI"), "2026");
    assert_eq!(project.run("check --json").exits(0).stdout.trim(), "[]");
}

#[test]
fn the_users_configuration_cannot_spoil_the_demo_or_bring_in_a_real_agent() {
    let project = Project::folder();
    project.program("claude", "touch \"$HOME/called\"");
    project.script(project.home.join("hooks/pre-commit"), "exit 1");
    project.shell(
        "cd; echo '*.sh' > ignore
         git config --global core.excludesFile ~/ignore
         git config --global core.hooksPath ~/hooks
         git config --global core.autocrlf true
         git config --global commit.gpgSign true
         git config --global init.defaultObjectFormat sha256",
    );
    with_user_settings(
        &project,
        "sandbox = 'docker'\nagent.kind = 'claude'\nreviewer.kind = 'claude'\n\
         limits.attempts = 1\ngit.push = true\nhooks.run_ended = 'claude'\n",
    );

    project.run("demo .").exits(0);

    assert_eq!(project.git("log --reverse --format=%s"), SUBJECTS);
    assert!(!project.home.join("called").exists());
}

#[test]
fn by_default_the_sample_is_kept_in_a_new_temporary_folder() {
    let project = Project::folder();
    with_user_settings(&project, "not even TOML");
    let temporary = project.scratch.display().to_string();
    let project = project.env("TMPDIR", &temporary);

    let outcome = project.run("demo").exits(0);

    let sample = project.shell("echo ../scratch/ralph-loop-demo-*/roman.sh");
    let sample = project.root.join(sample).canonicalize().unwrap();
    outcome.prints(&format!("cd {}", sample.parent().unwrap().display()));
    assert_eq!(project.shell("ls -A"), "");
}

#[test]
fn an_agent_that_is_named_does_the_work() {
    let project = Project::folder();
    project.agent().says("<promise>BLOCKED: not today</promise>");
    with_user_settings(&project, &format!("agent.command = [{:?}]", project.agent_path()));

    let outcome = project.run("demo --agent command .").exits(1).prints("not today");

    assert_lacks(&outcome.stdout, "replay");
    assert_eq!(project.calls(), ["US-001", "US-002"]);
}

#[test]
fn a_refusal_leaves_nothing_behind() {
    let project = Project::folder();
    project.write("mine", "");

    project.run("demo .").refuses("is not an empty folder", "name a new folder");
    project.run("demo mine").refuses("is not an empty folder", "name a new folder");
    project.run("demo --agent codex sample").refuses("codex", "install");
    project.run("replay").refuses("only the demo's agent", "ralph-loop demo");

    assert_eq!(project.shell("ls -A"), "mine");
}
