//! Telling a check that cannot run at all from one that fails.

use std::path::Path;
use std::sync::LazyLock;

use host::process::Exit;
use regex::Regex;

/// The shell's status for a program that it cannot find.
const NOT_FOUND: Exit = Exit::Code(127);

static MISSING_PROGRAM: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)([^\s:]+): (?:(?:command )?not found|No such file or directory)\s*$";
    Regex::new(pattern).expect("the pattern is valid")
});
/// Tools that start, and then say that they cannot do what is asked.
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^.*(?:No module named (?:pytest|mypy|ruff|pyright|flake8|tox)$|error: no such command: `|\.envrc is blocked|[Cc]onfig files? in .* (?:is|are) not trusted).*";
    Regex::new(pattern).expect("the pattern is valid")
});
/// These two end with a status of their own, and only print the shell's.
static NOT_FOUND_IN_RECIPE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^(?:g?make(?:\[\d+\])?: \*\*\* .* Error|task: Failed .* exit status) 127$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// As [`cause`], for a program that a recipe of make or Task lacks.
pub(super) fn cause_in_recipe(root: &Path, command: &str, output: &str) -> Option<String> {
    if !NOT_FOUND_IN_RECIPE.is_match(output) {
        return None;
    }
    cause(root, command, NOT_FOUND, output)
}

/// Why `command` cannot run in `root`, unless a story could change that by writing a file there.
pub(super) fn cause(root: &Path, command: &str, exit: Exit, output: &str) -> Option<String> {
    let words: Vec<_> =
        command.split(|c: char| c.is_whitespace() || ";&|()'\"".contains(c)).collect();
    let is_in_repository = |word: &str| {
        let path = root.join(word);
        word.contains(['/', '.'])
            && path.starts_with(root)
            && !word.starts_with(['-', '~'])
            && !word.contains("..")
    };
    let names_a_file = words.iter().any(|word| is_in_repository(word));
    // A suite that prints much has run, whatever one of its tests quotes.
    if let Some(refusal) = REFUSAL.find(output)
        && output.lines().count() < 12
    {
        return Some(refusal.as_str().trim().to_owned());
    }
    if exit != NOT_FOUND {
        return None;
    }
    let Some(found) = MISSING_PROGRAM.captures_iter(output).last() else {
        return (!names_a_file).then(|| "a program was not found".to_owned());
    };
    let missing = &found[1];
    let is_hopeless = !is_in_repository(missing) && (words.contains(&missing) || !names_a_file);
    is_hopeless.then(|| format!("`{missing}` was not found"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_no_story_can_write_is_hopeless() {
        for (command, code, output, is_hopeless) in [
            ("nosuch test", 127, "sh: 1: nosuch: not found", true),
            ("cd web && nosuch a.test.js", 127, "bash: line 1: nosuch: command not found", true),
            ("/opt/bin/suite", 127, "sh: /opt/bin/suite: No such file or directory", true),
            ("npm test", 127, "> jest\nsh: 1: jest: not found", true),
            ("nosuch", 127, "sh: nosuch : commande introuvable", true),
            ("python3 -m pytest", 1, "/usr/bin/python3: No module named pytest", true),
            (
                "direnv exec . make",
                1,
                "direnv: error /w/.envrc is blocked. Run `direnv allow`",
                true,
            ),
            ("./test.sh", 127, "sh: 1: ./test.sh: not found", false),
            ("bash test.sh", 127, "bash: test.sh: No such file or directory", false),
            ("npm test", 127, "sh: 1: scripts/test: not found", false),
            ("sh test.sh", 127, "test.sh: 3: to_roman: not found", false),
            ("pytest", 1, "E  ModuleNotFoundError: No module named 'cart'", false),
        ] {
            let found = cause(Path::new("/w"), command, Exit::Code(code), output);
            assert_eq!(found.is_some(), is_hopeless, "{command}: {output}");
        }
    }

    #[test]
    fn a_recipe_can_lack_a_program() {
        for (output, is_hopeless) in [
            ("make: bats: No such file or directory\nmake: *** [Makefile:2: test] Error 127", true),
            (
                "\"bats\": executable file not found in $PATH\ntask: Failed to run task \"test\": exit status 127",
                true,
            ),
            ("sh: 1: ./run.sh: not found\nmake: *** [Makefile:2: test] Error 127", false),
            ("cat: a: No such file or directory\nmake: *** [Makefile:2: test] Error 1", false),
        ] {
            let found = cause_in_recipe(Path::new("/w"), "make test", output);
            assert_eq!(found.is_some(), is_hopeless, "{output}");
        }
    }
}
