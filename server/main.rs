use std::process::ExitCode;

fn main() -> ExitCode {
    host::process::helper_main().unwrap_or_else(cli::main)
}
