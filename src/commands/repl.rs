//! `vernacular repl`: reads Ruby, rewrites it with the project's modifiers, runs it and prints its value.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rustyline::{DefaultEditor, error::ReadlineError};
use vernacular_compiler::{EvalContext, Options, is_unfinished};
use vernacular_core::exception::report_uncaught;
use vernacular_core::loading::{load_path, path_string};
use vernacular_core::prelude::*;
use vernacular_core::procs::{self, Binding};
use vernacular_rewrite::{Check, Input, Pipeline, RunOptions};
use vernacular_runtime::{CommandLine, Script};

use super::Status;
use crate::cache::Cache;
use crate::loading::{Host, ProjectLoader};
use crate::project::real_path;
use crate::{Error, Projects, console};

const PATH: &str = "(repl)";

#[derive(clap::Args)]
pub struct Args {
    /// Add to $LOAD_PATH
    #[arg(short = 'I', value_name = "FOLDER")]
    load_path: Vec<PathBuf>,
    /// Require this first
    #[arg(short = 'r', value_name = "LIBRARY")]
    requires: Vec<OsString>,
}

pub(super) fn run(args: Args, config: Option<&Path>) -> crate::Result<Status> {
    let mut projects = Projects::new(config)?;
    let folder = projects.working_directory().to_owned();
    let project = projects.enter(&folder)?;
    let folders = args.load_path.iter().map(|folder| real_path(folder)).collect::<crate::Result<Vec<_>>>()?;
    let mut console = Console::open()?;
    let host = Host::new(ProjectLoader::new(projects, Cache::locate().ok())).starting_with(move |vm| {
        folders.iter().for_each(|folder| load_path(vm).push(path_string(vm, folder).copy(vm)));
        for feature in &args.requires {
            vm.call(vm.main, "require", &[vm.string(feature.as_bytes()).value()])?;
        }
        let binding = procs::new_binding(vm, procs::empty_env(vm)?);
        Session { vm, binding, pipeline: project.pipeline(), line: 1 }.converse(&mut console)
    });
    // The session takes the place of a script.
    let mut command = CommandLine::default();
    command.script = Script::Inline(Vec::new());
    vernacular_runtime::run(&command, host)
}

/// Where lines come from. Only a terminal gets prompts, editing and history.
struct Console {
    editor: Option<DefaultEditor>,
    history: Option<PathBuf>,
}

impl Console {
    fn open() -> crate::Result<Self> {
        let mut editor = io::stdin().is_terminal().then(DefaultEditor::new).transpose().map_err(Error::other)?;
        let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let history =
            state.or_else(|| Some(env::home_dir()?.join(".local/state"))).map(|it| it.join("vernacular/history"));
        if let Some((editor, history)) = editor.as_mut().zip(history.as_ref()) {
            // There is none before the first session.
            _ = editor.load_history(history);
        }
        Ok(Self { editor, history })
    }

    fn read(&mut self, vm: &Vm, prompt: &str) -> Result<rustyline::Result<Vec<u8>>> {
        if let Some(editor) = &mut self.editor {
            return Ok(editor.readline(prompt).map(|line| (line + "\n").into()));
        }
        // The code may read from the same buffer.
        let line = vm.call(vm.constant_at("STDIN")?, "gets", &[vm.string("\n").value()])?;
        Ok(line.as_string().map(|line| line.bytes().to_vec()).ok_or(ReadlineError::Eof))
    }

    fn remember(&mut self, entry: &[u8]) {
        let Some(editor) = &mut self.editor else { return };
        _ = editor.add_history_entry(String::from_utf8_lossy(entry).trim_end());
        if let Some(history) = &self.history
            && let Err(error) = history
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .map_err(Into::into)
                .and_then(|()| editor.append_history(history))
        {
            console::message(format_args!("note: history is not saved to {}: {error}", history.display()));
            self.history = None;
        }
    }
}

struct Session<'a> {
    vm: &'a Vm,
    binding: Binding,
    pipeline: &'a Pipeline,
    /// The number of the entry's first line.
    line: i64,
}

impl Session<'_> {
    /// Goes on until the input ends, or the code exits.
    fn converse(&mut self, console: &mut Console) -> Result<()> {
        let (vm, mut entry) = (self.vm, Vec::new());
        loop {
            vm.call(vm.global("$stdout")?, "flush", &[])?;
            match console.read(vm, if entry.is_empty() { ">> " } else { ".. " })? {
                Ok(line) => {
                    entry.extend(line);
                    if self.wants_more(&entry)? {
                        continue;
                    }
                }
                Err(ReadlineError::Interrupted) => entry.clear(),
                Err(ReadlineError::Eof) if entry.is_empty() => return Ok(()),
                // What is wrong with the unfinished entry is reported below.
                Err(ReadlineError::Eof) => {}
                Err(error) => return Err(vm.error(vm.classes.io_error, error.to_string())),
            }
            if !entry.trim_ascii().is_empty() {
                console.remember(&entry);
                match vm.rescue(vm.classes.exception, self.evaluate(&entry))? {
                    Err(error) if ends_session(vm, error) => return Err(vm.raise_as_it_is(error)),
                    Err(error) => report_uncaught(vm, error),
                    Ok(()) => {}
                }
            }
            self.line += entry.drain(..).filter(|&byte| byte == b'\n').count() as i64;
        }
    }

    fn wants_more(&self, entry: &[u8]) -> Result<bool> {
        let names: Array = self.vm.convert(self.vm.call(self.binding, "local_variables", &[])?)?;
        let locals = names.iter().map(|name| Some(name.as_symbol()?.bytes(self.vm).to_vec())).collect();
        let options =
            Options { eval: Some(EvalContext { scopes: vec![locals], method_params: None }), ..Options::default() };
        let input = Input::new(entry, Path::new(PATH));
        Ok(match self.pipeline.run(input, RunOptions { check: Check::Never, ..RunOptions::default() }) {
            Ok(plain) => is_unfinished(&plain.bytes, &options),
            // A modifier may need a whole tree, which an unfinished entry does not have.
            Err(_) => is_unfinished(self.pipeline.masked(input).as_bytes(), &options),
        })
    }

    fn evaluate(&self, entry: &[u8]) -> Result<()> {
        let vm = self.vm;
        // The session's locals can change how code parses, so the check is left to `eval`.
        let options = RunOptions { check: Check::Never, ..RunOptions::default() };
        let plain = self.pipeline.run(Input::new(entry, Path::new(PATH)), options);
        let plain = plain.map_err(|errors| vm.error(vm.classes.syntax_error, errors.to_string()))?;
        let place = [Some(vm.string(PATH).value()), Some(vm.integer(self.line))];
        let value = procs::eval_in(vm, self.binding, vm.string(&*plain.bytes), place)?;
        vm.call(self.binding, "local_variable_set", &[vm.symbol("_").value(), value])?;
        let shown = vm.string([b"=> ", vm.inspect(value)?.bytes()].concat());
        vm.call(vm.global("$stdout")?, "puts", &[shown.value()]).map(drop)
    }
}

/// Whether an exception is an `exit`, or a signal other than the one from Ctrl-C.
fn ends_session(vm: &Vm, error: Value) -> bool {
    let classes = &vm.classes;
    vm.is_a(error, classes.system_exit)
        || vm.is_a(error, classes.signal_exception) && !vm.is_a(error, classes.interrupt)
}
