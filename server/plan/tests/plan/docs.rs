//! The generated files in `docs/` are current. `UPDATE_DOCS=1` rewrites them.

use std::path::Path;

fn read_or_update(name: &str, generated: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

#[test]
fn the_lint_reference_is_current() {
    let generated = ralph_loop_plan::lint::reference();
    assert!(
        read_or_update("lints.md", &generated) == generated,
        "run the tests with UPDATE_DOCS=1"
    );
}

#[test]
fn the_schema_is_current() {
    let mut schema = ralph_loop_plan::prd_schema();
    schema.sort_all_objects();
    let generated = format!("{schema:#}\n");
    assert!(
        read_or_update("schemas/prd.schema.json", &generated) == generated,
        "run the tests with UPDATE_DOCS=1"
    );
}
