//! `--jobs`: several stories at once, landing one at a time.

use serde_json::json;

use crate::support::{Project, assert_contains, is_alive};

/// Makes the first attempts at these stories wait until all of them are under way.
fn meet(project: &Project, stories: &[&str]) {
    for story in stories {
        project.agent().on(story).waits_at(story);
    }
}

fn release(project: &Project, stories: &[&str]) {
    stories.iter().for_each(|story| _ = project.reach(story));
    stories.iter().for_each(|story| project.open(story));
}

#[test]
fn independent_stories_run_at_once_and_history_stays_linear() {
    let together = ["US-001", "US-002", "US-003"];
    let project = Project::with_stories(4)
        .story_key("US-004", "dependsOn", json!(["US-001"]))
        .check("mkdir \"$HOME/checking\" && ls > /dev/null && rm -r \"$HOME/checking\"");
    meet(&project, &together);
    project.agent().on("US-004").runs("test -e US-001.txt || exit 1");
    project.agent().runs("echo \"- learned in $RALPH_STORY_ID\" >> progress.txt; echo $RALPH_STORY_ID >> AGENTS.md").marks_done().succeeds();
    let run = project.spawn("run --jobs 4");
    together.iter().for_each(|story| _ = project.reach(story));
    assert_eq!(project.states(), ["running", "running", "running", "waiting"]);
    assert_eq!(project.status()["run"]["jobs"].as_array().unwrap().len(), 3);

    release(&project, &together);

    run.finish().exits(0);
    assert_eq!(
        (project.landed().len(), project.calls().len(), project.git("log --merges")),
        (4, 4, String::new())
    );
    assert_eq!(project.read("progress.txt").matches("learned in").count(), 4);
    assert_eq!(
        (project.read("AGENTS.md").lines().count(), project.git("status --porcelain")),
        (4, String::new())
    );
}

#[test]
fn a_code_conflict_sends_the_later_story_back_free_of_charge() {
    let both = ["US-001", "US-002"];
    let project = Project::with_stories(2);
    meet(&project, &both);
    project.agent().runs("echo $RALPH_STORY_ID >> README.md").claims_done();
    let run = project.spawn("run --jobs 2");
    release(&project, &both);

    run.finish().exits(0);

    assert_contains(&project.prompt(3), "conflicts with newer commits in README.md");
    assert_eq!(both.map(|id| project.story(id).attempts), [1, 1]);
}

#[test]
fn stories_that_pass_apart_and_fail_together_do_not_both_land() {
    let both = ["US-001", "US-002"];
    let project = Project::with_stories(2)
        .check("! [ -e US-001.txt -a -e US-002.txt ]")
        .setting("limits.attempts = 1");
    meet(&project, &both);
    project.agent().succeeds();
    let run = project.spawn("run --jobs 2");
    release(&project, &both);

    run.finish().exits(1);

    assert_contains(&project.prompt(3), "it passed alone, but together");
    assert_eq!((project.landed().len(), project.calls().len()), (1, 3));
}

#[test]
fn stop_ends_every_job_and_a_crash_loses_the_work_of_none() {
    let both = ["US-001", "US-002"];
    for is_killed in [false, true] {
        let project = Project::with_stories(2);
        project.agent().runs("touch half-$RALPH_STORY_ID");
        meet(&project, &both);
        let run = project.spawn("run --jobs 2");
        let agents = both.map(|story| project.reach(story));

        if is_killed {
            run.kill();
        }
        project.run("stop").exits(0);

        assert_eq!(agents.map(is_alive), [false, false]);
        project.agent().anew().claims_done();
        project.run("run").exits(0);
        assert!(project.has_file("half-US-001") && project.has_file("half-US-002"));
    }
}

#[test]
fn limits_and_budgets_cover_all_jobs() {
    for limit in ["--max-iterations 2", "--budget 2"] {
        let project = Project::with_stories(6).setting("agent.cost_per_iteration = 1");
        project.agent().succeeds();

        project.run(&format!("run --jobs 4 {limit}")).exits(1);

        assert_eq!((project.calls().len(), project.landed().len()), (2, 2), "{limit}");
    }
}
