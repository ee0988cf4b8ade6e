//! The worker: its lock, detaching, pausing, stopping and resuming.

use crate::support::{Project, assert_contains, is_alive, signal, wait_until};

#[test]
fn a_detached_run_outlives_its_starter_and_can_be_followed() {
    let project = Project::with_stories(2);
    project.agent().says("thinking hard").waits_at("agent").succeeds();

    project.run("start").exits(0).prints("running in the background");
    project.reach("agent");
    assert_eq!(project.states(), ["running", "open"]);
    let follower = project.spawn("log -f");
    follower.wait_for_output("thinking hard");
    project.open("agent");

    follower.finish().exits(0).prints("run ended: all 2 stories are done");
}

#[test]
fn a_second_run_follows_the_first() {
    let project = Project::with_stories(1);
    project.agent().waits_at("agent").succeeds();
    let starters = [project.spawn("start"), project.spawn("start"), project.spawn("start")];
    starters.into_iter().for_each(|starter| drop(starter.finish().exits(0)));
    project.reach("agent");

    project.run("step").refuses("going already", "ralph-loop stop");
    let follower = project.spawn("run");
    follower.wait_for_output("following it");
    project.open("agent");

    follower.finish().exits(0).prints("landed as");
    assert_eq!(project.calls(), ["US-001"]);
}

#[test]
fn pause_lets_the_attempt_in_hand_land() {
    let project = Project::with_stories(2);
    project.agent().waits_at("agent").succeeds();
    let run = project.spawn("run");
    project.reach("agent");

    project.run("pause").exits(0);
    run.wait_for_output("pausing");
    project.open("agent");

    run.finish().exits(1);
    assert_eq!(
        (project.states(), project.end_reason()),
        (vec!["done".into(), "open".into()], "paused".into())
    );
}

#[test]
fn stop_ends_the_agent_charges_nothing_and_keeps_its_work() {
    let project = Project::with_stories(1);
    project.agent().on_call(1).writes("half").waits_at("agent");
    project.agent().claims_done();
    project.run("start").exits(0);
    let (agent, worker) = (project.reach("agent"), project.worker());

    project.run("stop").exits(0);

    assert!(!is_alive(agent));
    wait_until("the worker has exited", || !is_alive(worker));
    assert_eq!((project.story("US-001").attempts, project.end_reason()), (0, "stopped".into()));
    project.run("run").exits(0);
    assert!(project.has_file("half"));
}

#[test]
fn stop_works_whatever_has_become_of_the_plan_and_the_settings() {
    let project = Project::with_stories(1);
    project.agent().waits_at("agent");
    project.run("start").exits(0);
    let agent = project.reach("agent");
    project.shell("rm prd.json; echo nonsense > ralph-loop.toml");

    project.run("stop").exits(0).prints("has stopped");

    assert!(!is_alive(agent));
}

#[test]
fn ctrl_c_stops_a_foreground_run_cleanly() {
    let project = Project::with_stories(1);
    project.agent().waits_at("agent");
    let run = project.spawn("run");
    let agent = project.reach("agent");

    signal(run.pid(), "INT");

    run.finish().exits(1).prints("run ended: stopped");
    assert!(!is_alive(agent));
}

#[test]
fn a_killed_run_is_resumed_with_the_work_that_it_had() {
    let project = Project::with_stories(2);
    project.agent().on_call(2).writes("half").learns("halfway there").waits_at("agent");
    project.agent().succeeds();
    let run = project.spawn("run");
    let agent = project.reach("agent");

    run.kill();

    wait_until("the agent is gone", || !is_alive(agent));
    assert_eq!(project.end_reason(), "crashed");
    project.run("run").exits(0).prints("run 1 resumed");
    assert_eq!(project.landed().len(), 2);
    assert!(project.has_file("half"));
    assert_contains(&project.read("progress.txt"), "halfway there");
}

#[test]
fn a_live_run_can_be_watched_past_broken_settings_and_takes_no_new_flags() {
    let project = Project::with_stories(1);
    project.agent().waits_at("agent").succeeds();
    let run = project.spawn("run");
    project.reach("agent");

    project.run("start --jobs 2").exits(0).prints("your flags do not apply to that run");
    project.write("ralph-loop.toml", "cheks = []\n");
    for command in ["status", "log", "show US-001", "report"] {
        project.run(command).prints("warning: ").prints("US-001");
    }

    project.open("agent");
    run.finish().exits(0);
    project.run("status").exits(2);
}

#[test]
fn interrupts_end_a_run_that_is_stuck_in_a_git_hook() {
    let project = Project::with_stories(1);
    project.script(".git/hooks/post-merge", &project.gate("hook"));
    project.agent().succeeds();
    let run = project.spawn("run");
    project.reach("hook");

    wait_until("it gives up", || {
        signal(run.pid(), "TERM");
        !is_alive(run.pid())
    });

    run.finish().exits(130);
    project.open("hook");
    project.run("run").exits(0);
    assert_eq!(project.landed().len(), 1);
}
