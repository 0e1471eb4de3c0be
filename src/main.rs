//! The `croupier` command.

fn main() -> std::process::ExitCode {
    croupier::Harness::new().run()
}
