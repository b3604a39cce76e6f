/// Parsing Markdown allocates a node for every few words, and the system allocator takes a fifth of a scan over it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    policygate::cli::main()
}
