fn main() -> std::process::ExitCode {
    policygate::cli::main()
}
