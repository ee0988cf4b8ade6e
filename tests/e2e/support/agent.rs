//! A scripted agent. Each method adds a step to its shell script.

use std::fs;
use std::io::Write;

use super::{Project, quote, wait_until};

/// Keeps each call's prompt and story, then takes the steps. `$CALL` counts the calls from 1,
/// `$SCRATCH` is the test's own folder, and `$CHECKOUT` is the user's.
const SCRIPT: &str = r#"
CALL=1
until mkdir "$SCRATCH/calls/$CALL" 2>/dev/null; do CALL=$((CALL + 1)); done
echo "$RALPH_STORY_ID" > "$SCRATCH/calls/$CALL/story"
cat > "$SCRATCH/calls/$CALL/prompt"
. "$SCRATCH/steps"
"#;

pub struct Agent<'a> {
    project: &'a Project,
    condition: String,
}

impl<'a> Agent<'a> {
    pub(super) fn install(project: &Project) {
        fs::create_dir(project.scratch.join("calls")).unwrap();
        fs::write(project.scratch.join("steps"), "").unwrap();
        let places =
            format!("SCRATCH={}\nCHECKOUT={}", quote(&project.scratch), quote(&project.root));
        project.script(project.agent_path(), &format!("{places}{SCRIPT}"));
    }

    pub(super) fn new(project: &'a Project) -> Self {
        Self { project, condition: "true".into() }
    }

    /// Forgets the steps so far.
    pub fn anew(self) -> Self {
        fs::write(self.project.scratch.join("steps"), "").unwrap();
        self
    }

    /// The steps that follow are taken only if this shell condition holds.
    pub fn when(self, condition: &str) -> Self {
        Self { condition: format!("{} && {condition}", self.condition), ..self }
    }

    pub fn on(self, story: &str) -> Self {
        self.when(&format!("[ \"$RALPH_STORY_ID\" = {} ]", quote(story)))
    }

    pub fn on_call(self, call: u32) -> Self {
        self.when(&format!("[ $CALL = {call} ]"))
    }

    pub fn runs(self, script: &str) -> Self {
        let mut steps =
            fs::File::options().append(true).open(self.project.scratch.join("steps")).unwrap();
        writeln!(steps, "if {}; then\n{script}\nfi", self.condition).unwrap();
        self
    }

    /// Writes the story's id into a file.
    pub fn writes(self, path: &str) -> Self {
        self.runs(&format!(
            "mkdir -p \"$(dirname {0})\"; echo \"$RALPH_STORY_ID\" > {0}",
            quote(path)
        ))
    }

    pub fn writes_text(self, path: &str, text: &str) -> Self {
        self.runs(&format!(
            "mkdir -p \"$(dirname {0})\"; printf %s {1} > {0}",
            quote(path),
            quote(text)
        ))
    }

    /// Runs a `sed` script over a file.
    pub fn edits(self, path: &str, script: &str) -> Self {
        self.runs(&format!(
            "sed {1} {0} > \"$SCRATCH/edit$$\" && cat \"$SCRATCH/edit$$\" > {0}",
            quote(path),
            quote(script)
        ))
    }

    pub fn learns(self, text: &str) -> Self {
        self.runs(&format!("echo {} >> progress.txt", quote(format!("- {text}"))))
    }

    pub fn says(self, text: &str) -> Self {
        self.runs(&format!("printf '%s\\n' {}", quote(text)))
    }

    /// Claims its story with the tag.
    pub fn claims_done(self) -> Self {
        self.says("<promise>COMPLETE</promise>")
    }

    /// Claims its story by marking it in a plan made by `Project::with_stories`.
    pub fn marks_done(self) -> Self {
        self.runs(
            r#"sed "/\"id\": \"$RALPH_STORY_ID\"/,/\"passes\"/s/\"passes\": false/\"passes\": true/" "$RALPH_PLAN" > "$SCRATCH/plan$$"
               cat "$SCRATCH/plan$$" > "$RALPH_PLAN""#,
        )
    }

    /// Writes `ID.txt` and claims its story.
    pub fn succeeds(self) -> Self {
        self.runs(r#"echo "$RALPH_STORY_ID" > "$RALPH_STORY_ID.txt""#).claims_done()
    }

    pub fn exits(self, code: i32) -> Self {
        self.runs(&format!("exit {code}"))
    }

    /// Stands still until the test opens the gate of this name.
    pub fn waits_at(self, gate: &str) -> Self {
        let script = self.project.gate(gate);
        self.runs(&script)
    }
}

impl Project {
    /// A script that stands still until the test opens the gate of this name, or is over.
    pub fn gate(&self, name: &str) -> String {
        let (gate, scratch) = (quote(self.scratch.join(name)), quote(&self.scratch));
        format!(
            "echo $$ > {gate}.pid; mv {gate}.pid {gate}.reached; \
             while [ ! -e {gate}.open ] && [ -d {scratch} ]; do sleep 0.02; done"
        )
    }

    /// Waits until a script stands at the gate, and gives its process id.
    #[track_caller]
    pub fn reach(&self, gate: &str) -> u32 {
        let reached = self.scratch.join(format!("{gate}.reached"));
        wait_until(&format!("the gate {gate} is reached"), || reached.exists());
        fs::read_to_string(reached).unwrap().trim().parse().unwrap()
    }

    pub fn open(&self, gate: &str) {
        fs::write(self.scratch.join(format!("{gate}.open")), "").unwrap();
    }

    /// The story of each call to the agent so far.
    pub fn calls(&self) -> Vec<String> {
        let story =
            |call: u32| fs::read_to_string(self.scratch.join(format!("calls/{call}/story"))).ok();
        (1..).map_while(story).map(|story| story.trim_end().to_owned()).collect()
    }

    /// What the agent was told in its nth call, from 1.
    #[track_caller]
    pub fn prompt(&self, call: u32) -> String {
        fs::read_to_string(self.scratch.join(format!("calls/{call}/prompt")))
            .expect("that call was made")
    }
}
