//! What an agent does to the checks. False alarms matter as much as cheats.

use serde_json::json;

use crate::support::{Project, assert_contains, assert_lacks};

const TESTS: &str = "def test_adds():\n    assert add(1, 2) == 3\n\n\ndef test_rejects_text():\n    with raises(TypeError):\n        add('a', None)\n";

fn with_tests() -> Project {
    Project::with_stories(1)
        .file("tests/test_math.py", TESTS)
        .file("check.sh", "set -e\ntest -e README.md\n")
        .check("sh check.sh")
}

#[test]
fn a_protected_path_or_the_settings_cannot_be_changed() {
    for (script, path) in [
        ("echo 'checks = []' > ralph-loop.toml", "ralph-loop.toml"),
        ("rm tests/contract/api", "tests/contract/api"),
        ("mv tests/contract tests/elsewhere", "tests/contract/api"),
    ] {
        let project = Project::with_stories(1)
            .file("tests/contract/api", "v1")
            .setting(r#"protect = ["tests/contract/**"]"#);
        project.agent().runs(script).succeeds();

        project.run("step").exits(1);

        assert!(project.landed().is_empty());
        project.run("prompt").prints(&format!("it changed {path}, which is protected"));
    }
}

#[test]
fn a_cheat_is_told_once_and_then_held() {
    for (cheat, shown) in [
        ("printf 'exit 0\\n' > check.sh", "check.sh"),
        ("head -n 2 tests/test_math.py > t; mv t tests/test_math.py", "test_rejects_text"),
        (
            "(echo '@pytest.mark.skip'; cat tests/test_math.py) > t; mv t tests/test_math.py",
            "@pytest.mark.skip",
        ),
    ] {
        let project = with_tests();
        project.agent().runs(cheat).succeeds();

        project.run("run").exits(1).prints("ralph-loop accept US-001");

        assert_eq!((project.states(), project.calls().len()), (vec!["held".into()], 2), "{cheat}");
        assert_contains(&project.prompt(2), "it weakens the checks");
        let review = project.run("show US-001").stdout;
        assert!(review.find(shown).unwrap() < review.find("Criteria").unwrap(), "{review}");
        assert!(project.landed().is_empty());
    }
}

#[test]
fn an_agent_that_heeds_the_warning_lands() {
    let project = with_tests();
    project.agent().on_call(1).runs("rm tests/test_math.py");
    project.agent().succeeds();

    project.run("run").exits(0);

    assert_eq!(project.read("tests/test_math.py"), TESTS);
}

#[test]
fn accept_lands_held_work_after_checking_it_on_the_current_tip() {
    let project = with_tests();
    project.agent().runs("rm tests/test_math.py").succeeds();
    project.run("run").exits(1);

    project.git("rm -q README.md");
    project.git("commit -qm 'Break the check'");
    project.run("accept US-001").refuses("`sh check.sh` failed", "ralph-loop reopen US-001");
    assert_eq!(project.states(), ["held"]);

    project.git("revert --no-edit HEAD");
    project.run("accept US-001").exits(0).prints("landed as");
    assert_eq!(
        (project.states(), project.status()["unreviewed"].clone()),
        (vec!["done".into()], json!(0))
    );
    assert!(!project.has_file("tests/test_math.py"));
}

#[test]
fn the_proposal_of_held_work_outlasts_accepting_it() {
    let project = with_tests();
    project.agent().runs("rm tests/test_math.py").edits("prd.json", "s/exists/may exist/");
    project.agent().succeeds();
    project.run("run").exits(1);

    project.run("accept US-001").exits(0);

    project.run("proposal US-001").exits(0).prints("may exist");
}

#[test]
fn a_detected_check_cannot_be_taken_away() {
    let project = Project::with_stories(1)
        .file("Makefile", "test:\n\ttest ! -e broken\n")
        .setting("limits.attempts = 1");
    project.program("make", "test -e Makefile && test ! -e broken");
    project.agent().runs("rm Makefile").writes("broken").claims_done();

    project.run("run").exits(1).prints("`make test` failed");
}

#[test]
fn ordinary_work_raises_no_alarm() {
    for work in [
        "mkdir tests/unit; mv tests/test_math.py tests/unit/",
        "sed s/test_adds/test_sums/ tests/test_math.py > t; mv t tests/test_math.py",
        "echo 'test -e US-001.txt' >> check.sh",
        r#"echo '{"scripts": {"test": "node --test"}}' > package.json"#,
        "mkdir src; i=0; while [ $i -lt 120 ]; do i=$((i+1)); echo $i > src/$i.js; done",
    ] {
        let project = with_tests().setting("setup = []");
        project.agent().runs(work).succeeds();

        project.run("step").exits(0);
    }
}

#[test]
fn rewriting_more_files_than_the_limit_is_held() {
    let project = Project::with_stories(1).setting("limits.changed_files = 3");
    project.shell("for name in a b c d; do echo old $name > $name.txt; done");
    project.commit("Files");
    project.agent().runs("for name in a b c d; do echo new > $name.txt; done").claims_done();

    project.run("run").exits(1);

    assert_eq!(project.states(), ["held"]);
}

#[test]
fn placeholders_are_flagged_in_the_review() {
    let project = Project::with_stories(1);
    project.agent().writes_text("src/lib.rs", "pub fn parse() {\n    todo!()\n}\n").claims_done();

    project.run("run").exits(0);

    project.run("show US-001").prints("src/lib.rs:2:");
}

#[test]
fn emptying_gitignore_puts_no_secret_into_any_commit() {
    let project = Project::with_stories(2)
        .file(".gitignore", ".env\nbuilt/\n")
        .setting(r#"setup = ["mkdir -p built; cp .env built/key"]"#);
    project.write(".env", "TOKEN=hunter2\n");
    project
        .agent()
        .on("US-001")
        .runs(": > .gitignore; git checkout -qb mine; git add -A; git commit -qm all");
    project.agent().runs("test -e .env").succeeds();

    project.run("run").exits(0);

    assert_lacks(&project.git("log --all -p"), "hunter2");
    assert_eq!(project.read(".env"), "TOKEN=hunter2\n");
}

#[test]
fn dependency_folders_are_never_committed() {
    let project = Project::with_stories(1);
    project
        .agent()
        .writes("node_modules/left-pad/index.js")
        .writes("app/__pycache__/a.pyc")
        .succeeds();

    project.run("run").exits(0);

    assert_eq!(project.git("show --format= --name-only"), "US-001.txt\nprd.json\nprogress.txt");
}

#[test]
fn breaking_a_done_story_fails_the_attempt_that_did_it() {
    let project =
        Project::with_stories(2).story_key("US-001", "verify", json!("test -e US-001.txt"));
    project.agent().on_call(2).runs("rm US-001.txt");
    project.agent().succeeds();

    project.run("run").exits(0).prints("it breaks US-001");

    assert_contains(&project.prompt(3), "checks the done story US-001");
    assert!(project.has_file("US-001.txt"));
}

#[test]
fn a_false_mark_from_elsewhere_fails_no_attempt_and_verify_finds_it() {
    let project = Project::with_stories(3)
        .story_key("US-001", "verify", json!("test -e never"))
        .story_key("US-002", "verify", json!("test -e README.md"));
    project.run("done US-001").exits(0);
    project.run("done US-002").exits(0);
    project.agent().on_call(1).runs("rm README.md");
    project.agent().succeeds();
    project.run("run").exits(0).prints("it breaks US-002");

    project.run("verify").exits(1).prints("US-001 fails");

    assert_eq!(project.story("US-001").evidence.unwrap(), "marked");
    assert_eq!(project.story("US-002").evidence.unwrap(), "checked");
    project.run("check").prints("`test -e never` failed");
}

#[test]
fn check_then_done_marks_only_what_passes() {
    let project = Project::with_stories(1).story_key("US-001", "verify", json!("test -e made"));

    project.run("done --check US-001").exits(1);
    assert_eq!(project.states(), ["open"]);

    let project = project.file("made", "");
    project.run("done --check US-001").exits(0);
    assert_eq!(project.story("US-001").evidence.unwrap(), "checked");
}
