//! The page of the docs that explains the lints.

use super::RULES;

const INTRODUCTION: &str = r#"<!-- Generated from server/plan/src/lint by `UPDATE_DOCS=1 cargo test --workspace`. -->

# Lints

The editor shows these findings as you type, and `ralph-loop check` prints them. `check --fix`
applies the fixes that are called safe below; the others are code actions. While a plan has broken
syntax, only what breaks it is reported.

Switch a lint off for a project in `ralph-loop.toml`:

```toml
[lints]
disable = ["no-criteria"]
```

Or switch it off with a comment, which holds for the story that it stands in, or else for the file:

```
// ralph-loop: disable story-too-big, vague-criteria
<!-- ralph-loop: disable story-too-big -->
```

Switching off a lint that *stops the loop* hides the finding, but the loop still refuses the plan.
"#;

/// The text of `docs/lints.md`.
pub fn reference() -> String {
    let sections = RULES.iter().map(|rule| {
        format!(
            "\n## {}\n\nLevel: {}.\n\n{}\n",
            rule.code,
            rule.severity.as_str(),
            rule.explanation
        )
    });
    INTRODUCTION.to_owned() + &sections.collect::<String>()
}
