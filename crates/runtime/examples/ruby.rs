//! Runs plain Ruby on the interpreter alone: the least that embeds the VM.

use vernacular_runtime::{CommandLine, PlainLoader, UsageError, run};

fn main() -> Result<(), UsageError> {
    let command = CommandLine::parse(std::env::args_os().skip(1), &[])?;
    match command.unknown.first() {
        Some(option) => Err(UsageError::invalid_option(&option.to_string_lossy())),
        None => run(&command, PlainLoader),
    }
}
