//! `vernacular run`, the default command. It takes Ruby's command line, and starts without the general parser.

use std::ffi::{OsStr, OsString};
use std::os::fd::AsFd;
use std::os::unix::{ffi::OsStrExt, fs::FileTypeExt};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use clap::Subcommand;
use vernacular_jit::{Mode, Options};
use vernacular_runtime::{CommandLine, Script};
use vernacular_vm::Vm;

use super::{Command, Status};
use crate::cache::Cache;
use crate::loading::{Host, ProjectLoader};
use crate::{Error, Projects, Result, console};

pub const HELP: &str = "\
Run a program on the VM. This is the default command

Usage: vernacular [run] [OPTIONS] [FILE | -e CODE | -] [ARGUMENTS]...

Options:
      --jit <MODE>     on, off, or eager: compile in the foreground after two calls [env: VERNACULAR_JIT]
      --jit-stats      Print the JIT's counters to standard error at the end
      --no-cache       Neither read nor write the cache
      --config <FILE>  Use this config, in place of the nearest vernacular.toml
  -h, --help           Print help

Ruby's options:
  -e <CODE>            Run this code, in place of a file
  -I <FOLDER>          Add to $LOAD_PATH
  -r <LIBRARY>         Require this first
  -C <FOLDER>          Change to this folder first
  -c                   Only check the syntax
  -n, -p               Run for each line of input; -p prints it afterwards
  -a, -l, -F, -0, -i   Split, chomp, and edit those lines in place
  -w, -W[LEVEL]        Choose the warnings
  -E <ENCODING>        Set the default encodings
  -v, --version        Print the version
      --disable-gems   Do not look in installed gems
      --enable-frozen-string-literal
";

/// The words for `run`, if that is the command that the process's arguments name or imply.
pub(super) fn arguments(words: &[OsString]) -> Option<Vec<OsString>> {
    let is_help = |word: &OsString| word == "-h" || word == "--help";
    let skipped = match words.first().map(|word| word.as_bytes()) {
        Some(b"--config") => 2,
        Some(word) if word.starts_with(b"--config=") => 1,
        Some(_) => 0,
        None => return has_program_on_stdin().then(Vec::new),
    };
    let (config, [first, rest @ ..]) = words.split_at_checked(skipped)? else { return None };
    match first.to_str().unwrap_or(".") {
        "run" => (!rest.first().is_some_and(is_help)).then(|| [config, rest].concat()),
        "help" | "-h" | "--help" | "-V" => None,
        name if Command::has_subcommand(name) => None,
        // A word that names no file is more likely a misspelt command, for which the parser has advice.
        name if name.bytes().all(|byte| byte.is_ascii_alphabetic()) && !Path::new(name).is_file() => None,
        _ => Some(words.to_vec()),
    }
}

fn has_program_on_stdin() -> bool {
    let input = io::stdin().as_fd().try_clone_to_owned().and_then(|input| fs::File::from(input).metadata());
    input.is_ok_and(|input| input.is_file() || input.file_type().is_fifo())
}

fn jit_mode(name: &OsStr) -> Result<Option<Mode>> {
    match name.as_bytes() {
        b"on" => Ok(Some(Mode::Background)),
        b"eager" => Ok(Some(Mode::Eager)),
        b"off" => Ok(None),
        _ => Err(Error::other(format!("the JIT has no mode `{}`: choose on, off or eager", name.display()))),
    }
}

/// Runs the program and exits as it does. It returns only an error in usage or in a config.
pub(super) fn run(words: Vec<OsString>) -> Result<Status> {
    let misuse = |error: &dyn std::fmt::Display| Error::other(format!("{error}; see `vernacular run --help`"));
    let mut command = CommandLine::parse(words, &["--config", "--jit"]).map_err(|error| misuse(&error))?;
    let mut jit = env::var_os("VERNACULAR_JIT").filter(|mode| !mode.is_empty()).unwrap_or("on".into());
    let (mut config, mut cached, mut shows_statistics) = (None::<PathBuf>, true, false);
    for option in &command.unknown {
        let mut parts = option.as_bytes().splitn(2, |&byte| byte == b'=');
        match (parts.next().unwrap_or_default(), parts.next().map(OsStr::from_bytes)) {
            (b"--config", Some(path)) => config = Some(path.into()),
            (b"--jit", Some(mode)) => jit = mode.into(),
            (b"--jit-stats", None) => shows_statistics = true,
            (b"--no-cache", None) => cached = false,
            (b"--help", None) => return console::print_styled(HELP).map(|()| Status::Success),
            _ => return Err(misuse(&format_args!("invalid option {}", option.display()))),
        }
    }
    let stress = vernacular_runtime::stress_setting("VERNACULAR_JIT_STRESS").map_err(Error::other)?;
    let jit = jit_mode(&jit)?.map(|mode| Options { mode, stress, observer: None });
    let cache = Cache::locate().ok().filter(|_| cached);
    if let Some(folder) = command.folder.take() {
        env::set_current_dir(&folder).map_err(Error::file("change to", &folder))?;
    }

    let script = match &command.script {
        Script::File(path) => fs::canonicalize(path).ok().filter(|real| real.is_file()),
        _ => None,
    };
    let mut projects = Projects::new(config.as_deref())?;
    projects.enter_program(script.as_deref())?;
    if let Some(script) = script.filter(|script| config.is_some() && !projects.covers(script)) {
        let script = projects.shown(&script).display();
        console::message(format_args!("note: {script} is outside the folder of the config, so it is not rewritten"));
    }
    let host = Host::new(ProjectLoader::new(projects, cache)).with_jit(jit);
    vernacular_runtime::run(&command, if shows_statistics { host.ending_with(show_statistics) } else { host })
}

fn show_statistics(vm: &Vm) {
    let idle = || ["compiled", "inlined", "exits"].map(|name| (name.to_owned(), 0)).into();
    for (name, count) in vm.jit().map_or_else(idle, |jit| jit.statistics()) {
        console::message(format_args!("{name}: {count}"));
    }
}
