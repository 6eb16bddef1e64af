//! The command line. Each command has a module with its `Args` and a `run`.
//!
//! Nothing is set up before the command is known, since the time to start counts on every run of a program.

mod build;
mod cache;
mod check;
mod compile;
mod completions;
mod dump;
mod exec;
mod init;
mod modifiers;
mod repl;
mod rewrite;
mod run;
mod subject;
mod test;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;

use crate::{Project, Projects, Result, console, executable, interrupt};

/// Extend Ruby's syntax with sigils, type annotations and rules of your own.
#[derive(Parser)]
#[command(name = "vernacular", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Use this config, in place of the nearest vernacular.toml. Its folder is the project
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run a program on the VM. This is the default command
    #[command(override_help = run::HELP)]
    Run,
    /// Run a command, with the load hook in every CRuby that it starts
    Exec(exec::Args),
    /// Rewrite files to plain Ruby, or apply a rule to them
    Rewrite(rewrite::Args),
    /// Report every error that loading the files would meet
    Check(check::Args),
    /// Show a file at one stage, from its tokens to its machine code
    Dump(dump::Args),
    /// Compile a file to bytecode that `run` executes on its own
    Compile(compile::Args),
    /// Make one executable of a program and all that it requires
    Build(build::Args),
    /// Run Ruby as you type it, with the project's modifiers
    Repl(repl::Args),
    /// Run each modifier's examples
    Test(test::Args),
    /// Look after the cache
    #[command(subcommand)]
    Cache(cache::Args),
    /// Start a vernacular.toml
    Init,
    /// List the modifiers, or explain one
    Modifiers(modifiers::Args),
    /// Print a script that completes commands in a shell
    Completions(completions::Args),
    /// Answer the load hook of one CRuby process
    #[command(hide = true)]
    Serve {
        /// Leave the work to a process that is not the caller's child
        #[arg(long)]
        detach: bool,
    },
}

/// How a command ended, which is the process's exit status.
#[derive(Clone, Copy)]
enum Status {
    Success = 0,
    /// It found a file that would change, or an example that fails.
    Found = 1,
    /// There is an error in usage, a config or a source file.
    Failure = 2,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    if executable::has_payload() {
        let Err(error) = executable::start();
        console::error(&error);
        return ExitCode::from(Status::Failure as u8);
    }
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if let Some(arguments) = run::arguments(&arguments) {
        return ExitCode::from(run::run(arguments).inspect_err(console::error).unwrap_or(Status::Failure) as u8);
    }
    let Cli { command, config } = Cli::parse();
    let config = config.as_deref();
    if matches!(command, Command::Rewrite(_) | Command::Compile(_) | Command::Cache(_) | Command::Init) {
        interrupt::install();
    }
    let result = match command {
        Command::Run => run::run(Vec::new()),
        Command::Exec(args) => exec::run(&args, config),
        Command::Cache(args) => cache::run(&args, config),
        Command::Serve { detach } => crate::hook::serve(detach).map(|()| Status::Success),
        Command::Rewrite(args) => rewrite::run(&args, config),
        Command::Check(args) => check::run(&args, config),
        Command::Dump(args) => dump::run(&args, config),
        Command::Compile(args) => compile::run(&args, config),
        Command::Build(args) => build::run(&args, config),
        Command::Repl(args) => repl::run(args, config),
        Command::Test(args) => test::run(&args, config),
        Command::Init => init::run(config),
        Command::Modifiers(args) => modifiers::run(&args, config),
        Command::Completions(args) => completions::run(&args),
    };
    ExitCode::from(result.inspect_err(console::error).unwrap_or(Status::Failure) as u8)
}

/// The project around the working directory.
fn current_project(config: Option<&Path>) -> Result<Arc<Project>> {
    let mut projects = Projects::new(config)?;
    let folder = projects.working_directory().to_owned();
    projects.enter(&folder)
}

/// Code under a label, for showing examples: each line after the first is aligned with it.
fn labelled(label: &str, code: &str) -> String {
    format!("  {label:8}{}\n", code.trim_end_matches('\n').replace('\n', "\n          "))
}
