//! `vernacular completions`: a shell's completion script, generated from the command line's definition.

use clap::CommandFactory;

use super::{Cli, Status};
use crate::{Result, console};

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    // The generator panics if its writer fails, as a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "vernacular", &mut script);
    console::print(&script).map(|_| Status::Success)
}
