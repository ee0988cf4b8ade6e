//! Hooks, signing, filters and unusual repositories; and agents that use git themselves.

use crate::support::{Project, assert_contains, assert_lacks};

#[test]
fn whatever_the_agent_does_in_git_one_commit_lands() {
    for habit in [
        "git add -A; git commit -qm one; touch more; git add -A; git commit -qm two",
        "git checkout -qb ralph/mine-$CALL; git add -A; git commit -qm mine",
        "git checkout -q old",
        "git checkout -q --orphan void-$CALL",
        "git stash -qu; git stash pop -q",
        "rm .git",
        "git init -q app; touch app/file",
    ] {
        let project = Project::with_stories(2);
        project.git("branch old");
        project.agent().succeeds().runs(&format!("({habit}) > /dev/null"));

        project.run("run").exits(0);

        assert_eq!(project.git("log --format=%s old..").lines().count(), 2, "{habit}");
        assert!(project.has_file("US-001.txt") && project.has_file("US-002.txt"), "{habit}");
        assert_eq!(project.git("branch --format='%(refname:short)'"), "main\nold", "{habit}");
        assert_lacks(&project.git("ls-tree -r HEAD"), "160000");
    }
}

#[test]
fn an_agent_that_moves_the_runs_branch_stops_the_run() {
    for move_ in [
        "git add -A; git commit -qm sneaky; git update-ref refs/heads/main HEAD",
        "git update-ref refs/heads/main HEAD~1",
    ] {
        let project = Project::with_stories(2);
        project.agent().succeeds().runs(move_);

        project.run("run").exits(1).prints("the agent moved the branch main by itself");

        assert_eq!((project.end_reason(), project.calls().len()), ("branch_moved".into(), 1));
        assert_eq!(project.states(), ["open", "open"]);
    }
}

#[test]
fn what_a_hook_rewrites_is_what_is_checked_and_committed() {
    let project = Project::with_stories(1).check("test ! -e junk && ! grep -s US- US-001.txt");
    let format = "for f in $(git diff --cached --name-only); do tr A-Z a-z < $f > t; mv t $f; git add $f; done; touch junk";
    project.script(".git/hooks/pre-commit", format);
    project.agent().succeeds();

    project.run("run").exits(0);

    assert_eq!(project.git("show HEAD:US-001.txt"), "us-001");
    assert!(!project.has_file("junk"));
}

#[test]
fn a_hook_that_refuses_fails_the_attempt() {
    let project = Project::with_stories(1);
    project.script(
        ".git/hooks/pre-commit",
        "if git diff --cached | grep -q debugger; then echo no debugger please; exit 1; fi",
    );
    project.agent().on_call(1).writes_text("app.js", "debugger");
    project.agent().succeeds();

    project.run("run").exits(0);

    assert_contains(&project.prompt(2), "no debugger please");
}

#[test]
fn hooks_in_an_ignored_folder_run() {
    let project = Project::with_stories(1);
    project.git("config core.hooksPath .husky/_");
    project.write(".husky/_/.gitignore", "*\n");
    project.script(".husky/_/pre-commit", "touch hooked; git add hooked");
    project.script(".husky/_/commit-msg", "echo 'Change-Id: I1' >> \"$1\"");
    project.agent().succeeds();

    project.run("run").exits(0);

    assert!(project.has_file("hooked"));
    assert_contains(&project.git("log -1 --format=%B"), "Change-Id: I1");
    assert_lacks(&project.git("ls-files"), ".husky");
}

#[test]
fn a_message_that_a_hook_would_refuse_is_found_before_any_agent_starts() {
    let project = Project::with_stories(1);
    project.script(
        ".git/hooks/commit-msg",
        "! head -n 1 \"$1\" | grep -q ': [A-Z]' || ! echo subject must be lower case",
    );
    project.agent().succeeds();

    project.run("run").refuses("subject must be lower case", "{title_lower}");
    assert!(project.calls().is_empty());

    let project = project.setting("git.message = \"feat: {title_lower}\"");
    project.run("run").exits(0);
    assert_eq!(project.landed(), ["feat: story 1"]);
}

#[test]
fn commits_are_signed_where_they_must_be() {
    let project = Project::with_stories(1);
    project.git("config commit.gpgSign true");
    project.agent().succeeds();
    project.run("run").refuses("commits must be signed", "git commit");
    assert!(project.calls().is_empty());

    let signature = "-----BEGIN PGP SIGNATURE-----\\n\\nsigned\\n-----END PGP SIGNATURE-----\\n";
    project.program(
        "gpg",
        &format!(
            "cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED D\\n' >&2; printf -- '{signature}'"
        ),
    );
    project.run("run").exits(0);

    assert_contains(&project.git("cat-file commit HEAD"), "gpgsig -----BEGIN PGP SIGNATURE");
}

#[test]
fn what_the_user_sets_during_a_run_applies_to_the_next_commit() {
    let project = Project::with_stories(2);
    project.git("config filter.upper.clean 'tr a-z A-Z'");
    project.agent().on("US-002").waits_at("agent");
    project.agent().succeeds();
    let run = project.spawn("run");
    project.reach("agent");

    project.git("config author.name 'Zoë Other'");
    project.write(".git/info/attributes", "progress.txt filter=upper\n");
    project.open("agent");

    run.finish();
    let user = project.git("config user.name");
    assert_eq!(project.git("log -2 --format=%an/%cn"), format!("Zoë Other/{user}\n{user}/{user}"));
    assert_contains(&project.git("cat-file blob HEAD~:progress.txt"), "done, unchecked");
    assert_contains(&project.git("cat-file blob HEAD:progress.txt"), "DONE, UNCHECKED");
}

#[test]
fn a_commit_has_the_line_ends_and_the_date_that_git_would_give_it() {
    let project = Project::with_stories(2);
    project.git("config core.autocrlf true");
    project.write("prd.json", &project.read("prd.json").replace('\n', "\r\n"));
    project.agent().succeeds();
    project.run("step").exits(0);
    assert_contains(&project.git("ls-files --eol prd.json"), "i/lf    w/crlf");

    let run = project.command("run").env("GIT_AUTHOR_DATE", "1000000000 +0200").output().unwrap();

    assert!(run.status.success(), "{run:?}");
    assert_eq!(project.git("log -1 --format=%aI"), "2001-09-09T03:46:40+02:00");
}

#[test]
fn filters_apply_to_the_code_and_to_the_plan() {
    let project = Project::with_stories(1);
    for direction in ["clean", "smudge"] {
        project.git(&format!("config filter.rot.{direction} 'tr a-z n-za-m'"));
    }
    project.write(".gitattributes", "*.secret filter=rot\nprd.json filter=rot\n");
    project.git("add --renormalize .");
    project.commit("Filter");
    project.agent().writes_text("key.secret", "plain").marks_done();

    project.run("run").exits(0);

    assert_eq!(
        (project.git("cat-file blob HEAD:key.secret"), project.read("key.secret")),
        ("cynva".into(), "plain".into())
    );
    assert_contains(&project.git("cat-file blob HEAD:prd.json"), "\"cnffrf\": gehr");
    assert_eq!(
        (project.states(), project.git("status --porcelain")),
        (vec!["done".into()], String::new())
    );
}

#[test]
fn line_ends_that_git_converts_survive() {
    let project = Project::with_stories(2);
    project.shell("git config core.autocrlf true; rm prd.json README.md; git checkout -q .");
    project.agent().succeeds();

    project.run("run").exits(0);

    assert_contains(&project.read("prd.json"), "true,\r\n");
    assert_lacks(&project.git("cat-file blob HEAD:prd.json"), "\r");
    assert_eq!(project.git("diff HEAD"), "");
}

#[test]
fn work_is_read_whole_from_every_kind_of_index() {
    for setup in [
        "git sparse-checkout set --sparse-index here",
        "git config core.splitIndex true; git update-index --split-index",
        "git config feature.manyFiles true; git update-index --index-version 4",
    ] {
        for command in ["run", "run --in-place"] {
            let project = Project::with_stories(1).file("here/a", "").file("away/b", "old");
            project.shell(setup);
            project.agent().writes("here/a").writes("here/new").claims_done();

            project.run(command).exits(0);

            assert_eq!(
                project.git("diff --name-only HEAD~ HEAD -- here away"),
                "here/a\nhere/new",
                "{setup}; {command}"
            );
        }
    }
}

#[test]
fn a_sparse_checkout_stays_sparse_and_loses_no_file() {
    let project =
        Project::with_stories(1).file("here/a", "").file("away/b", "old").check("test -e away/b");
    project.git("sparse-checkout set here");
    project.agent().writes("here/a").writes("away/b").claims_done();

    project.run("run").exits(0);

    assert!(!project.has_file("away/b"));
    assert_eq!(
        (project.git("show HEAD:away/b"), project.read("here/a")),
        ("US-001".into(), "US-001\n".into())
    );
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn a_submodule_is_there_for_the_checks_and_edits_inside_it_prove_nothing() {
    let project = Project::with_stories(1)
        .check("grep library vendor/lib/file")
        .story_key("US-001", "verify", "! grep hack vendor/lib/file".into())
        .setting("allow = [\"submodule\"]");
    project.shell(
        "git config --global protocol.file.allow always
         git init -q ../lib; echo library > ../lib/file; git -C ../lib add .; git -C ../lib commit -qm Lib
         git submodule -q add \"$(cd ../lib; pwd)\" vendor/lib; git commit -qm Submodule",
    );
    project.agent().runs("echo hack >> vendor/lib/file").succeeds();

    project.run("run").exits(0);

    assert_eq!(project.git("show --format= --name-only"), "US-001.txt\nprd.json\nprogress.txt");
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn a_linked_worktree_of_the_users_works() {
    let mut project = Project::with_stories(1);
    project.git("worktree add -q ../linked");
    let main = project.root.clone();
    project.root = main.with_file_name("linked");
    project.agent().succeeds();

    project.run("run").exits(0);

    assert_eq!(project.landed().len(), 1);
    project.root = main;
    assert_eq!((project.states(), project.landed().len()), (vec!["open".into()], 0));
}

#[test]
fn reftable_works_wherever_git_has_it() {
    let project = Project::with_stories(2);
    let format = project
        .shell("rm -rf .git; git init -q --ref-format=reftable && echo reftable || git init -q");
    println!("this git gave the ref format {format:?}");
    project.commit("Again");
    project.agent().succeeds();

    project.run("run").exits(0);

    assert_eq!(project.landed().len(), 2);
}

#[test]
fn what_cannot_work_is_refused_with_the_cause() {
    for (setup, cause, hint) in [
        (
            "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm Again",
            "SHA-256",
            "sha1",
        ),
        ("git checkout -q --detach", "HEAD is detached", "--branch"),
        (
            "git checkout -qb side; git commit -q --allow-empty -m x; git checkout -q main; git merge -q --no-ff --no-commit side",
            "a merge is under way",
            "git merge --abort",
        ),
        (
            "rm \"$HOME/.gitconfig\"; git config user.useConfigOnly true",
            "your name and email",
            "git config user.name",
        ),
    ] {
        let project = Project::with_stories(1);
        project.shell(setup);

        project.run("run").refuses(cause, hint);

        assert!(project.calls().is_empty());
    }
}

#[test]
fn a_switch_that_would_swap_the_plan_or_lose_an_edit_is_refused() {
    let project = Project::with_stories(1);
    project.shell("git checkout -qb other; echo theirs > README.md; git commit -qam Other; git checkout -qb old-plan main");
    project.edit("prd.json", "Story 1", "Something else");
    project.commit("Another plan");
    project.shell("git checkout -q main; echo mine > README.md");

    project
        .run("run --branch old-plan")
        .refuses("another version of prd.json", "git switch old-plan");
    project
        .run("run --branch other")
        .refuses("uncommitted changes in README.md", "git switch other");

    assert_eq!(
        (project.git("branch --show-current"), project.read("README.md")),
        ("main".into(), "mine\n".into())
    );
}

#[test]
fn a_run_resumes_on_its_branch_after_the_user_has_gone_back_to_main() {
    let project = Project::with_stories(2);
    project.agent().succeeds();
    project.run("step --branch feature").exits(0);
    project.git("checkout -q main");

    project.run("run --branch feature").exits(0);

    assert_eq!(project.calls(), ["US-001", "US-002"]);
    assert_eq!(project.story("US-001").evidence.unwrap(), "unchecked");
}

#[test]
fn files_can_become_folders_and_folders_files() {
    let project = Project::with_stories(1).file("thing", "").file("stuff/inner", "");
    project
        .agent()
        .runs("rm -r thing stuff")
        .writes("thing/inner")
        .writes("stuff")
        .runs("chmod +x README.md")
        .claims_done();

    project.run("run").exits(0);

    assert!(project.has_file("thing/inner") && project.root.join("stuff").is_file());
    assert_contains(&project.git("ls-tree HEAD README.md"), "100755");
}

#[test]
fn a_worktree_that_was_deleted_is_made_anew() {
    let project = Project::with_stories(2);
    project.agent().succeeds();
    project.run("step").exits(0);
    project.shell("rm -rf \"$HOME/.cache\"");

    project.run("step").exits(0);

    assert_eq!(project.git("worktree list").lines().count(), 2);
}
