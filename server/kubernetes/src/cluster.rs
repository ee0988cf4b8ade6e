//! What all Jobs of one process share: the namespace, and how long an obstacle is waited out.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use host::process::Cancel;
use host::shared::Shared;
use message::{Error, Result};
use settings::Kubernetes;

use crate::kubectl::Kubectl;
use crate::ledger::Ledger;
use crate::obstacle::{GRANT_RIGHTS, Kind, Obstacle};

/// All that the coordinator does in the cluster.
const RIGHTS: [(&str, &str); 7] = [
    ("create", "jobs.batch"),
    ("get", "jobs.batch"),
    ("delete", "jobs.batch"),
    ("get", "pods"),
    ("list", "pods"),
    ("create", "pods/exec"),
    ("list", "events"),
];

/// Until a pod has worked, an obstacle is likely a mistake, and somebody is there to mend it.
const FIRST_PATIENCE: Duration = Duration::from_secs(10);

pub struct Cluster {
    pub(crate) settings: Kubernetes,
    pub(crate) plan: String,
    pub(crate) ledger: Ledger,
    /// How many of this process's pods are running.
    pub(crate) running: AtomicUsize,
    kubectl: OnceLock<Result<Kubectl>>,
    has_worked: AtomicBool,
    tell: Box<dyn Fn(String) + Send + Sync>,
    told: Shared<HashSet<Kind>>,
}

/// Since when one pod has met each kind of obstacle.
#[derive(Default)]
pub(crate) struct Wait(HashMap<Kind, Instant>);

impl Cluster {
    /// Asks nothing of the cluster yet. `tell` gets what is being waited for.
    pub fn new(
        settings: Kubernetes,
        plan: String,
        ledger: Ledger,
        tell: impl Fn(String) + Send + Sync + 'static,
    ) -> Self {
        Self {
            settings,
            plan,
            ledger,
            running: AtomicUsize::default(),
            kubectl: OnceLock::new(),
            has_worked: AtomicBool::default(),
            tell: Box::new(tell),
            told: Shared::default(),
        }
    }

    /// Fails unless the cluster answers, and grants all that a run needs.
    pub fn require_rights(&self) -> Result<()> {
        let kubectl = self.kubectl()?;
        let answers = thread::scope(|scope| {
            let asked =
                RIGHTS.map(|(verb, resource)| scope.spawn(move || kubectl.may(verb, resource)));
            asked.map(|it| it.join().expect("asking does not panic"))
        });
        let mut missing = Vec::new();
        for ((verb, resource), answer) in RIGHTS.into_iter().zip(answers) {
            if !answer.map_err(|obstacle| obstacle.error)? {
                missing.push(format!("{verb} {resource}"));
            }
        }
        if missing.is_empty() {
            return Ok(());
        }
        let cause = format!("you lack the right to {} in {}", missing.join(", "), self.place()?);
        Err(Error::new(cause, GRANT_RIGHTS))
    }

    /// Where the pods run, and from what.
    pub fn describe(&self) -> Result<String> {
        Ok(format!("Jobs of {} in {}", self.image()?, self.place()?))
    }

    fn place(&self) -> Result<String> {
        let Kubectl { context, namespace } = self.kubectl()?;
        let namespace =
            namespace.as_ref().map_or("this namespace".into(), |it| format!("the namespace {it}"));
        Ok(context.iter().fold(namespace, |words, context| format!("{words} of {context}")))
    }

    pub(crate) fn image(&self) -> Result<&str> {
        self.settings.image.as_deref().ok_or_else(|| {
            Error::new(
                "`runner = \"kubernetes\"` needs an image",
                "set `image` under [kubernetes] to one that holds ralph-loop, git, the agent and your tools",
            )
        })
    }

    pub(crate) fn deadline(&self) -> Result<Duration> {
        self.settings.deadline.get().ok_or_else(|| {
            Error::new(
                "a Job must have a deadline",
                "set `deadline` under [kubernetes], such as to \"12h\"",
            )
        })
    }

    pub(crate) fn kubectl(&self) -> Result<&Kubectl> {
        let pin = || {
            self.image()?;
            self.deadline()?;
            let Kubernetes { context, namespace, .. } = self.settings.clone();
            Kubectl { context, namespace }.pinned()
        };
        self.kubectl.get_or_init(pin).as_ref().map_err(Error::clone)
    }

    pub(crate) fn tell(&self, words: String) {
        (self.tell)(words);
    }

    /// A pod has answered, or did so before a crash.
    pub(crate) fn note_work(&self) {
        self.has_worked.store(true, Ordering::Relaxed);
        if self.told.get().remove(&Kind::Unreachable) {
            self.tell("the cluster answers again".into());
        }
    }

    /// Pauses before the next try, or fails if the obstacle has stayed for too long.
    pub(crate) fn wait_out(
        &self,
        obstacle: Obstacle,
        wait: &mut Wait,
        cancel: &Cancel,
    ) -> Result<()> {
        let Obstacle { kind, error } = obstacle;
        // Nothing is known of the time in which the cluster was out of reach.
        wait.0.retain(|other, _| (*other == Kind::Unreachable) == (kind == Kind::Unreachable));
        let waited = wait.0.entry(kind).or_insert_with(Instant::now).elapsed();
        let has_worked = self.has_worked.load(Ordering::Relaxed);
        let start_timeout = self.settings.start_timeout.get().unwrap_or(Duration::MAX);
        let patience = match kind {
            // Each pod of ours that ends makes room.
            Kind::Quota | Kind::NoNode if self.running.load(Ordering::Relaxed) > 0 => {
                wait.0.insert(kind, Instant::now());
                Duration::MAX
            }
            Kind::Starting | Kind::NoNode => start_timeout,
            _ if !has_worked => FIRST_PATIENCE,
            Kind::Quota | Kind::Refused => start_timeout,
            Kind::Unreachable => self.deadline()?,
        };
        if waited > patience {
            return Err(error);
        }
        if kind != Kind::Starting && patience > FIRST_PATIENCE && self.told.get().insert(kind) {
            self.tell(format!("waiting, since {}", error.cause));
        }
        let longest = Duration::from_secs(5);
        let pause = if patience == Duration::MAX { longest } else { waited / 4 };
        if cancel.wait(pause.clamp(Duration::from_millis(500), longest)) {
            Err(stopped())
        } else {
            Ok(())
        }
    }
}

pub(crate) fn stopped() -> Error {
    Error { cause: "stopped".into(), hint: None }
}
