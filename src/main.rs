fn main() -> std::process::ExitCode {
    backlog::cli::main()
}
