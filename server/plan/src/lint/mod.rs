//! Findings about a plan.

use crate::flaw::FlawKind;
use crate::{Finding, Plan, Severity};

pub(crate) fn problem(plan: &Plan) -> Option<Finding> {
    plan.flaws.iter().find_map(|flaw| {
        let (code, message) = match &flaw.kind {
            FlawKind::TooLarge | FlawKind::TooDeep => {
                ("too-large", "the plan is too large or nested too deeply".to_owned())
            }
            FlawKind::ConflictMarker => {
                ("conflict-marker", "the plan has an unresolved merge conflict".to_owned())
            }
            FlawKind::Syntax { message, .. } => ("syntax", message.clone()),
            FlawKind::DuplicateKey { key, decides_work: true, .. } => {
                ("duplicate-key", format!("`{key}` is given twice"))
            }
            FlawKind::Unclosed { .. } => {
                ("unclosed-fence", "this block is never closed, and hides stories".to_owned())
            }
            FlawKind::NoStories { cause } => {
                ("no-stories", format!("the plan has no stories: {cause}"))
            }
            _ => return None,
        };
        Some(Finding {
            code,
            severity: Severity::Error,
            span: flaw.span.clone(),
            message,
            fixes: Vec::new(),
        })
    })
}
