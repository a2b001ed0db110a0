//! The `spinney` program, which links no scripting language.

fn main() -> std::process::ExitCode {
    spinney::run(std::env::args_os(), None).into()
}
