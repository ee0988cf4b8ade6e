//! The checks of a `package.json`.

use serde_json::Value;

use super::node_manager::Manager;
use super::node_workspace;
use crate::command::{self, is_unfit};
use crate::detected::Role;
use crate::folder::Folder;
use crate::found::Found;
use crate::steps::Step;
use crate::tasks;

const SCRIPTS: [(Role, &[&str]); 3] = [
    (Role::Test, &["test", "test:run", "test:ci", "test:unit"]),
    (Role::Types, &["typecheck", "type-check", "check-types", "check:types", "tsc", "check"]),
    (Role::Lint, &["lint", "lint:check"]),
];

/// The first version with `next typegen`, whose types the template's own pages use.
const NEXT_WITH_TYPEGEN: (u32, u32) = (15, 5);

struct Package<'a> {
    folder: &'a Folder<'a>,
    json: Value,
    manager: Manager,
}

pub(crate) fn detect(folder: &Folder, found: &mut Found) {
    if !folder.has("package.json") {
        return;
    }
    let workspace = node_workspace::around(folder);
    let manager = Manager::of(workspace.as_ref().unwrap_or(folder));
    let package = Package::at(folder, manager);
    if workspace.is_none() && package.is_copied_member() {
        return;
    }
    if let Some(workspace) = &workspace {
        found.belongs_to(workspace);
    // Yarn 2 and later run no script before an install, even with nothing to install.
    } else if package.has_dependencies() || manager == Manager::YarnBerry {
        found.setup.push(manager.install().into());
    }
    for (role, names) in SCRIPTS {
        let Some(command) = package.check(role, names) else { continue };
        let is_covered = workspace.as_ref().is_some_and(|above| {
            let check =
                above.workspace_check(role, || Package::at(above, manager).check(role, names));
            let steps = tasks::expand(above, &check.unwrap_or_default());
            steps.iter().any(|step| node_workspace::covers(above, step, folder, &command))
        });
        if !is_covered {
            found.check(role, command);
        }
    }
}

impl<'a> Package<'a> {
    fn at(folder: &'a Folder<'a>, manager: Manager) -> Self {
        Self { folder, json: folder.json("package.json"), manager }
    }

    fn check(&self, role: Role, scripts: &[&str]) -> Option<String> {
        let script = scripts.iter().find_map(|name| self.script(name));
        match role {
            Role::Test => script.or_else(|| self.tests_without_script()),
            Role::Types => {
                let script = script.or_else(|| self.script_that_only_checks(role));
                Some(self.after_typegen(script.or_else(|| self.compiler())?))
            }
            Role::Lint => script.or_else(|| self.script_that_only_checks(role)),
        }
    }

    /// The first script, whatever its name, that runs nothing but checkers of this role.
    fn script_that_only_checks(&self, role: Role) -> Option<String> {
        let is_check = |step: &Step| {
            let words = command::without_variables(&step.essence());
            // Otherwise a compiler builds, perhaps only a part of the package.
            let only_checks = role != Role::Types || words.get(1..) == Some(&["--noEmit"]);
            step.folder == self.folder.path
                && !step.may_fail
                && command::role(&words) == Some(role)
                && only_checks
        };
        let names = self.json["scripts"].as_object()?.keys();
        let plain_names = names.filter(|name| command::quote(name) == **name);
        plain_names.filter_map(|name| self.script(name)).find(|command| {
            let steps = tasks::expand(self.folder, command);
            !steps.is_empty() && steps.iter().all(is_check)
        })
    }

    /// The command for a script, if that can serve as a check.
    fn script(&self, name: &str) -> Option<String> {
        let text = self.json["scripts"][name].as_str()?;
        let command = self.manager.run(name);
        let steps = tasks::expand(self.folder, &command);
        let lines: Vec<_> = steps.iter().map(|step| step.words.join(" ")).collect();
        let runs = |pattern: &regex::Regex| lines.iter().any(|line| pattern.is_match(line));
        let only_talks =
            |step: &Step| step.words.first().is_some_and(|it| it == "echo" || it == "exit");
        let is_placeholder = !steps.is_empty()
            && steps.iter().all(only_talks)
            && regex!(r"(?i)no tests?\b").is_match(text);
        if text.trim().is_empty()
            || is_placeholder
            || is_unfit(text)
            || lines.iter().any(|line| is_unfit(line))
            || self.forwards_to_unfit(&steps)
            || (name == "check" && !runs(regex!(r"\b(?:tsc|svelte-check|astro check)\b")))
            // With no configuration, it asks which one to write.
            || (runs(regex!(r"^next lint")) && !self.has_eslint_config())
        {
            return None;
        }
        // These two watch whatever `CI` says.
        if regex!(r"\bng test[^&;|]*$").is_match(text) && !regex!("watch").is_match(text) {
            let opens_chrome =
                self.version("karma-chrome-launcher").is_some() && !text.contains("--browsers");
            let browser = if opens_chrome { " --browsers=ChromeHeadless" } else { "" };
            return Some(self.manager.run_with(name, &format!("--watch=false{browser}")));
        }
        if regex!(r"\bkarma start[^&;|]*$").is_match(text) && !text.contains("--single-run") {
            return Some(self.manager.run_with(name, "--single-run"));
        }
        Some(command)
    }

    /// Whether a step starts a member's script that watches or fixes. The members are then checked
    /// one by one.
    fn forwards_to_unfit(&self, steps: &[Step]) -> bool {
        if !node_workspace::is_root(self.folder) {
            return false;
        }
        let mut members = self.folder.downwards().skip(1).filter(|it| it.has("package.json"));
        members.any(|member| {
            let started = steps
                .iter()
                .flat_map(|it| node_workspace::scripts_started(self.folder, it, &member));
            let leaves = started.flat_map(|name| tasks::expand(&member, &self.manager.run(name)));
            let mut lines = leaves.map(|step| step.words.join(" "));
            lines.any(|line| {
                is_unfit(&line) || (line.starts_with("ng test") && !line.contains("watch"))
            }) && node_workspace::around(&member).is_some()
        })
    }

    fn tests_without_script(&self) -> Option<String> {
        let script = self.json["scripts"]["test"].as_str().unwrap_or_default();
        if let Some(flag) =
            regex!(r"^(?:jest|vitest)\b[^&;|]* (--watch(?:All)?)(?: [^&;|]*)?$").captures(script)
        {
            let once = script.replacen(&format!(" {}", &flag[1]), "", 1);
            return Some(format!("{} {once}", self.manager.exec()));
        }
        let has_test_files = self.folder.names().any(|name| name.contains(".test."))
            || ["src", "test", "tests"]
                .iter()
                .any(|it| self.folder.child(it).holds(|name| name.contains(".test.")));
        if self.manager == Manager::Bun && has_test_files {
            return Some("bun test".into());
        }
        None
    }

    fn compiler(&self) -> Option<String> {
        self.version("typescript")?;
        if !self.folder.has("tsconfig.json") {
            return None;
        }
        // Only build mode follows references, and such a root often has no files of its own.
        let has_references = self.folder.text("tsconfig.json").contains("\"references\"");
        let is_only_a_base = node_workspace::is_root(self.folder)
            && self
                .folder
                .downwards()
                .skip(1)
                .any(|it| it.has("tsconfig.json") && it.has("package.json"));
        let compiler = if self.version("vue-tsc").is_some() { "vue-tsc" } else { "tsc" };
        // Plain tsc cannot read their components.
        let has_components = compiler == "tsc"
            && ["vue", "svelte", "astro"].iter().any(|it| self.version(it).is_some())
            && self.folder.holds(|name| regex!(r"\.(?:vue|svelte|astro)$").is_match(name));
        if has_components || (is_only_a_base && !has_references) {
            return None;
        }
        let mode = if has_references { "--build" } else { "--noEmit" };
        Some(format!("{} {compiler} {mode}", self.manager.exec()))
    }

    /// Next.js writes types that git ignores, so a fresh worktree lacks them.
    fn after_typegen(&self, command: String) -> String {
        let Some(range) = self.version("next") else { return command };
        // A range with no number, such as `latest`, is a recent version.
        let is_old = regex!(r"(\d+)(?:\.(\d+))?").captures(range).is_some_and(|it| {
            let number = |at| it.get(at).and_then(|it| it.as_str().parse().ok()).unwrap_or(0);
            (number(1), number(2)) < NEXT_WITH_TYPEGEN
        });
        let steps = tasks::expand(self.folder, &command);
        let has_pages = ["app", "pages"]
            .iter()
            .any(|it| self.folder.has(it) || self.folder.child("src").has(it));
        let is_app = has_pages || self.folder.names().any(|name| name.starts_with("next.config."));
        if is_old || !is_app || steps.iter().any(|step| step.essence().first() == Some(&"next")) {
            return command;
        }
        format!("{} next typegen && {command}", self.manager.exec())
    }

    fn version(&self, dependency: &str) -> Option<&str> {
        ["dependencies", "devDependencies"]
            .iter()
            .find_map(|key| self.json[key][dependency].as_str())
    }

    fn has_eslint_config(&self) -> bool {
        let is_config =
            |name: &str| name.starts_with(".eslintrc") || name.starts_with("eslint.config.");
        !self.json["eslintConfig"].is_null()
            || self.folder.upwards().any(|it| it.names().any(is_config))
    }

    fn has_dependencies(&self) -> bool {
        self.ranges().next().is_some() || node_workspace::is_root(self.folder)
    }

    /// Whether it was taken out of another project's workspace, without which it cannot be installed.
    fn is_copied_member(&self) -> bool {
        !self.folder.path.is_empty()
            && !node_workspace::is_root(self.folder)
            && self.ranges().filter_map(Value::as_str).any(|it| it.starts_with("workspace:"))
    }

    /// The version that it wants of each dependency.
    fn ranges(&self) -> impl Iterator<Item = &Value> {
        let lists = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
        lists.into_iter().filter_map(|key| self.json[key].as_object()).flat_map(|it| it.values())
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::{checks, setup};

    #[test]
    fn the_lock_file_names_the_manager() {
        let package = r#"{"scripts": {"test": "jest"}, "devDependencies": {"jest": "29"}}"#;
        for (lock, check, install) in [
            ("package-lock.json", "npm test", "npm install --no-save"),
            ("pnpm-lock.yaml", "pnpm test", "pnpm install"),
            ("yarn.lock", "yarn test", "yarn install --pure-lockfile"),
            (".yarnrc.yml", "yarn test", "yarn install --no-immutable"),
            ("bun.lock", "bun run test", "bun install"),
        ] {
            let files = [("package.json", package), (lock, "")];
            assert_eq!(checks(&files), [check]);
            assert!(setup(&files)[0].starts_with(install), "{lock}");
        }
    }

    #[test]
    fn a_new_package_has_no_checks_and_needs_no_setup() {
        let package = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        assert!(checks(&[("package.json", package)]).is_empty());
        assert!(setup(&[("package.json", package)]).is_empty());
    }

    #[test]
    fn watchers_and_fixers_are_passed_over() {
        let package =
            r#"{"scripts": {"test": "jest --watch", "test:ci": "jest", "lint": "eslint --fix"}}"#;
        assert_eq!(checks(&[("package.json", package)]), ["npm run test:ci"]);
    }

    #[test]
    fn a_script_with_an_unusual_name_is_known_by_what_it_runs() {
        for (scripts, expected) in [
            (r#""types": "tsc --noEmit""#, &["npm run types"][..]),
            (r#""test:js": "eslint . && oxlint""#, &["npm run test:js"]),
            (r#""test": "npm run ts && vitest run", "ts": "tsgo --noEmit""#, &["npm test"]),
            (r#""build": "tsc", "types": "tsc --emitDeclarationOnly""#, &[]),
            (r#""fix": "eslint --fix", "try": "eslint . || true""#, &[]),
            (r#""release": "tsc --noEmit && np", "a; b": "eslint .""#, &[]),
        ] {
            let package = format!(r#"{{"scripts": {{{scripts}}}}}"#);
            assert_eq!(checks(&[("package.json", &package)]), expected, "{scripts}");
        }
    }

    #[test]
    fn a_package_that_was_copied_out_of_a_workspace_is_passed_over() {
        let copy = r#"{"scripts": {"lint": "eslint"}, "dependencies": {"core": "workspace:*"}}"#;
        let files =
            [("package.json", r#"{"scripts": {"test": "jest"}}"#), ("cli/package.json", copy)];
        assert_eq!(checks(&files), ["npm test"]);
        assert!(setup(&files).is_empty());
    }

    #[test]
    fn typescript_needs_both_its_config_and_its_compiler() {
        let package = ("package.json", r#"{"devDependencies": {"typescript": "5"}}"#);
        assert_eq!(checks(&[package, ("tsconfig.json", "{}")]), ["npx --no-install tsc --noEmit"]);
        assert!(checks(&[package]).is_empty());
        assert!(checks(&[("package.json", "{}"), ("tsconfig.json", "{}")]).is_empty());
    }
}
