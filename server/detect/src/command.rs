//! What can be told about a command from its words.

use crate::detected::Role;

/// Words that only launch the program that follows them.
#[rustfmt::skip]
const LAUNCHERS: &[&[&str]] = &[
    &["uv", "run"], &["poetry", "run"], &["python", "-m"], &["python3", "-m"], &["npx"],
    &["--no-install"], &["bunx"], &["pnpm", "exec"], &["CI=true"], &["CI=1"],
    &["--frozen"], &["--locked"], &["--no-sync"], &["pdm", "run"], &["pipenv", "run"], &["uvx"],
    &["coverage", "run", "-m"], &["bundle", "exec"], &["cross-env"],
];

/// Flags and subcommands that wait for a person, change the source or reach beyond the project.
#[rustfmt::skip]
const UNFIT: &[&str] = &[
    "--watch", "--watchAll", "--watch=true", "--watchAll=true", "watch", "--ui", "--open",
    "--interactive", "--pdb", "--fix", "--write", "--apply", "--updateSnapshot", "deploy", "publish",
    "nodemon", "ptw", "watchexec",
];

/// Flags that change what a check prints, but not whether it passes.
#[rustfmt::skip]
const ONLY_OUTPUT: &[&str] = &[
    "-q", "--quiet", "--silent", "-v", "--verbose", "--no-fail-fast", "--batch-mode", "-B",
    "--no-daemon", "--continue", "--no-fix", "--output-on-failure",
];

/// The programs of each language, whose checks say nothing about another's code.
#[rustfmt::skip]
const LANGUAGES: &[&[&str]] = &[
    &["npm", "pnpm", "yarn", "bun", "node", "jest", "vitest", "mocha", "tsc", "tsgo", "vue-tsc", "next", "eslint", "oxlint", "biome"],
    &["python", "pytest", "unittest", "mypy", "pyright", "ruff", "flake8", "pylint"],
    &["cargo"], &["go", "golangci-lint"], &["mvn", "./mvnw"], &["gradle", "./gradlew"], &["dotnet"],
    &["rspec", "rake", "rubocop", "bin/rails"], &["composer", "php", "vendor/bin/phpunit", "vendor/bin/pest"],
    &["swift"], &["dart", "flutter"], &["deno"], &["mix"], &["cmake", "ctest"],
];

/// Whether two commands are spellings of one check, as `npm test` and `npm run test` are.
pub fn same_command(a: &str, b: &str) -> bool {
    essence(a) == essence(b)
}

/// Whether the command watches, fixes or deploys, so that it cannot serve as a check.
pub(crate) fn is_unfit(command: &str) -> bool {
    // A container that is running already holds the user's checkout, and not the worktree.
    let phrases = regex!(
        r"\b(?:tsc|mocha|vitest|ava)\b[^&;|]* -w\b|\bcypress open\b|\bdocker(?:[ -]compose)?\b[^&;|]* exec\b"
    );
    command.split_whitespace().any(|word| UNFIT.contains(&word)) || phrases.is_match(command)
}

/// One word for a shell, whatever it holds.
pub(crate) fn quote(word: &str) -> String {
    if regex!(r"^[[:word:]./=,:@+-]+$").is_match(word) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The command, run in a folder that is empty for the root or else ends in `/`.
pub(crate) fn in_folder(folder: &str, command: &str) -> String {
    let Some(folder) = folder.strip_suffix('/') else { return command.to_owned() };
    let folder = quote(&format!("{}{folder}", if folder.starts_with('-') { "./" } else { "" }));
    // What follows `||` would otherwise run at the root if the folder were gone.
    if command.contains("||") {
        return format!("cd {folder} && ({command})");
    }
    format!("cd {folder} && {command}")
}

/// The subfolder, ending in `/`, that a detected command runs in. `None` for the root.
pub fn folder_of(command: &str) -> Option<String> {
    match shlex::Shlex::new(command).take(3).collect::<Vec<_>>().as_slice() {
        [cd, folder, and] if cd == "cd" && and == "&&" => {
            Some(format!("{}/", folder.trim_start_matches("./")))
        }
        _ => None,
    }
}

/// The language whose tool the command starts, by its first program. A task or script has none.
pub(crate) fn language(command: &str) -> Option<&'static str> {
    let program = *without_variables(&essence(command)).first()?;
    LANGUAGES.iter().find(|programs| programs.contains(&program)).map(|programs| programs[0])
}

pub(crate) fn without_variables<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let assignments = words.iter().take_while(|word| regex!(r"^\w+=").is_match(word)).count();
    essence_of(&words[assignments..])
}

/// The words of a command, without those that make no difference to what it checks.
pub(crate) fn essence(command: &str) -> Vec<&str> {
    let parts = command.split("&&").map(|it| essence_of(&Vec::from_iter(it.split_whitespace())));
    parts.collect::<Vec<_>>().join(&"&&")
}

pub(crate) fn essence_of<'a>(mut words: &[&'a str]) -> Vec<&'a str> {
    if words.first().is_some_and(|word| word.starts_with("PATH=")) {
        words = &words[1..];
    }
    let launcher = |words: &[&str]| LAUNCHERS.iter().find(|it| words.starts_with(it));
    while let Some(launcher) = launcher(words) {
        words = &words[launcher.len()..];
    }
    let mut words = words.to_vec();
    words.retain(|word| !ONLY_OUTPUT.contains(word));
    match words.as_mut_slice() {
        ["bun", "run", "test", ..] => {}
        ["npm" | "pnpm" | "yarn" | "bun", "run" | "run-script", ..] => drop(words.remove(1)),
        ["npm" | "pnpm" | "cargo", short @ "t", ..] => *short = "test",
        ["ruff", "check", "."] | ["pytest" | "eslint", "."] | ["unittest", "discover"] => {
            words.pop();
        }
        _ => {}
    }
    words
}

/// The role of a command that is known to be a check.
pub(crate) fn role(words: &[&str]) -> Option<Role> {
    match words {
        ["pytest" | "unittest" | "jest" | "vitest" | "mocha" | "ctest", ..]
        | ["cargo" | "go" | "deno" | "dotnet" | "mix" | "swift" | "mvn", "test", ..]
        | ["./gradlew" | "./mvnw" | "gradle" | "dart" | "flutter" | "composer", "test", ..]
        | ["rake" | "bin/rails", "test", ..]
        | ["rspec" | "vendor/bin/phpunit" | "vendor/bin/pest", ..]
        | ["deno", "task", "test", ..]
        | ["cargo", "nextest", "run", ..]
        | ["node", "--test", ..]
        | ["bun", "run", "test", ..] => Some(Role::Test),
        ["tsc" | "tsgo" | "vue-tsc" | "mypy" | "pyright", ..] | ["cargo", "check", ..] => {
            Some(Role::Types)
        }
        ["eslint" | "oxlint" | "flake8" | "pylint", ..]
        | ["ruff" | "biome", "check", ..]
        | ["cargo", "clippy", ..]
        | ["go", "vet", ..]
        | ["golangci-lint", "run", ..] => Some(Role::Lint),
        ["cargo", "fmt", flags @ ..] if flags.contains(&"--check") => Some(Role::Lint),
        ["npm" | "pnpm" | "yarn" | "bun" | "make" | "just" | "task", task, ..] => task_role(task),
        ["sh" | "bash", path] | [path] if path.contains('/') || path.ends_with(".sh") => {
            task_role(path.rsplit('/').next()?.trim_end_matches(".sh"))
        }
        _ => None,
    }
}

fn task_role(task: &str) -> Option<Role> {
    match task {
        "test" | "tests" | "test:unit" | "test:run" | "test:ci" | "check" => Some(Role::Test),
        "typecheck" | "type-check" | "check-types" | "check:types" | "tsc" => Some(Role::Types),
        "lint" | "lint:check" => Some(Role::Lint),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::same_command;

    #[test]
    fn spellings_of_one_check_are_the_same() {
        assert!(same_command("npm test", " npm  run test"));
        assert!(same_command("cargo test", "cargo test --no-fail-fast"));
        assert!(same_command("npm t", "npm run-script test"));
        assert!(same_command("uv run pytest -q", "python -m pytest"));
        assert!(same_command("ruff check", "python -m ruff check ."));
        assert!(same_command("npx tsc --noEmit", "npx --no-install tsc --noEmit"));
    }

    #[test]
    fn other_arguments_make_another_check() {
        assert!(!same_command("pytest tests/unit", "pytest"));
        assert!(!same_command("bun test", "bun run test"));
        assert!(!same_command("cargo test", "cargo test --workspace"));
    }
}
