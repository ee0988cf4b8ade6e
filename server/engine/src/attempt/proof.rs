//! Whether a story's tests test its change: they must fail without it.

use host::git::ChangeKind;
use journal::Phase;

use crate::bench::Bench;
use crate::checklist::Check;
use crate::context::Context;
use crate::error::Result;
use crate::guard;
use crate::work::Work;

pub(super) enum Proof {
    /// It changes no test file, or nothing but test files.
    NotApplicable,
    Proven,
    /// Its tests pass on the old code too.
    Independent,
}

/// Runs the checks on the old code with only the work's test files. This replaces what the bench holds.
pub(super) fn prove(
    context: &Context,
    bench: &Bench,
    work: &Work,
    verify: &[String],
) -> Result<Proof> {
    let changes = bench.objects.changed_paths(work.base, work.code)?;
    let tests: Vec<_> = changes.iter().filter(|change| guard::is_test_file(&change.path)).collect();
    let has_tests = tests.iter().any(|change| change.kind != ChangeKind::Deleted);
    if !context.settings().proof.unwrap_or(true) || !has_tests {
        return Ok(Proof::NotApplicable);
    }
    if tests.len() == changes.len() {
        return Ok(Proof::Independent);
    }
    let code =
        bench.objects.take_paths(work.base, work.code, tests.iter().map(|it| it.path.as_str()))?;
    bench.lay(&Work { base: work.base, code, notes: Vec::new() })?;

    // A story's own check often fails on the old code with or without any test, so it comes second.
    let project = context.checklist.for_tree(bench.root());
    let checks =
        Check::list(project.clone(), if project.is_empty() { verify } else { &[] }, Vec::new());
    let _turn = context.checklist.take_turn();
    let mut proof = Proof::NotApplicable;
    for check in checks {
        match bench.run_checks(&[check], Phase::Prove)?.first() {
            Some(result) if result.passed => proof = Proof::Independent,
            Some(_) => return Ok(Proof::Proven),
            None => {}
        }
    }
    Ok(proof)
}
