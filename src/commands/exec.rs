//! `vernacular exec`: any command, with the load hook in every CRuby that it starts.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;

use super::{Status, current_project};
use crate::{Error, Result, hook};

#[derive(clap::Args)]
pub struct Args {
    /// The command and its arguments, such as `ruby app.rb` or `bundle exec rspec`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub(super) fn run(args: &Args, config: Option<&Path>) -> Result<Status> {
    // An error in the config is better told here than from inside some `require`.
    current_project(config)?;
    let (program, arguments) = args.command.split_first().ok_or_else(|| Error::other("name a command to run"))?;
    Err(Error::file("run", Path::new(program))(hook::command(program, config)?.args(arguments).exec()))
}
