//! The `fhoist` command.

fn main() -> std::process::ExitCode {
    fhoist::cli::main()
}
