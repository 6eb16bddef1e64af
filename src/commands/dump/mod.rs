//! `vernacular dump`: a file as one stage of the toolchain has it. No listing holds an address or a time.

mod assembly;
mod layout;
mod units;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use vernacular_rewrite::{Check, Input, Inspection, Pipeline, RunOptions};

use super::Status;
use super::subject::Subject;
use crate::loading::compiled::Compiled;
use crate::loading::tuby;
use crate::{Error, Result, console, diff};

#[derive(clap::Args)]
pub struct Args {
    stage: Stage,
    /// A Ruby, Tuby or compiled file
    file: PathBuf,
    /// For ir and asm: show only this method and its blocks, named as `area` or `Circle#area`
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// For ir and asm: the program's arguments
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Stage {
    /// Each token, with its place
    Tokens,
    /// The tree that modifiers see, as s-expressions
    Ast,
    /// What each modifier changed, and the plain Ruby that results
    Source,
    /// The instructions of each function
    Bytecode,
    /// The fields of the compiled file, with their offsets
    Binary,
    /// Run the program, and show the JIT's optimised IR
    Ir,
    /// Run the program, and show the JIT's machine code
    Asm,
}

pub(super) fn run(args: &Args, config: Option<&Path>) -> Result<Status> {
    if !matches!(args.stage, Stage::Ir | Stage::Asm) && (args.method.is_some() || !args.arguments.is_empty()) {
        return Err(Error::other("only `dump ir` and `dump asm` take --method, or arguments for the program"));
    }
    let mut subject = Subject::open(&args.file, config)?;
    let is_compiled = subject.file().is_compiled();
    if is_compiled && matches!(args.stage, Stage::Tokens | Stage::Ast | Stage::Source) {
        subject.bytes = Compiled::read(&subject.bytes, subject.path).map_err(Error::other)?.source.to_vec();
        subject.project = None;
    }
    let (file, options) = (subject.file(), subject.options());
    let output = match args.stage {
        Stage::Tokens | Stage::Ast => syntax(&subject, args.stage)?.into(),
        Stage::Source => source(&subject)?,
        Stage::Bytecode => {
            file.image(&options, None).map_err(Error::other)?.disassemble().map_err(Error::other)?.into()
        }
        Stage::Binary if is_compiled => layout::describe(file.bytes, file.path)?.into(),
        Stage::Binary => layout::describe(&file.to_compiled(&options).map_err(Error::other)?, file.path)?.into(),
        Stage::Ir | Stage::Asm => {
            // An error in the source ends this command as it ends the others.
            file.image(&options, None).map_err(Error::other)?;
            units::run(args, subject.projects)
        }
    };
    console::print(&output).map(|_| Status::Success)
}

/// Does some work with the pipeline that rewrites the file.
fn with_pipeline<T>(subject: &Subject, work: impl FnOnce(&Pipeline, Input) -> T) -> T {
    let input = Input::new(&subject.bytes, subject.path);
    match &subject.project {
        Some(project) => work(project.pipeline(), Input { project_path: project.relative(&subject.real), ..input }),
        None => work(&Pipeline::empty(), input),
    }
}

fn syntax(subject: &Subject, stage: Stage) -> Result<String> {
    let (bytes, path) = (&subject.bytes, subject.path);
    Ok(match (tuby::is_tuby(path), stage) {
        (true, Stage::Tokens) => tuby::read(bytes, path, vernacular_tuby::list_tokens),
        (true, _) => tuby::read(bytes, path, |text| Ok(vernacular_tuby::parse(text)?.to_string())),
        (false, Stage::Tokens) => with_pipeline(subject, |pipeline, input| pipeline.inspect(input, Inspection::Tokens)),
        (false, _) => with_pipeline(subject, |pipeline, input| pipeline.inspect(input, Inspection::Ast)),
    }?)
}

/// A diff for each modifier that changes the file, and then the whole result.
fn source(subject: &Subject) -> Result<Vec<u8>> {
    let (mut output, mut text) = (Vec::new(), subject.bytes.clone());
    if tuby::is_tuby(subject.path) {
        text = tuby::to_ruby(&text, subject.path)?;
    } else {
        let mut trace = |modifier: &str, after: &[u8]| {
            let changes = diff::unified(subject.path, &text, after, console::colour());
            output.extend(format!("== {modifier}\n").bytes());
            output.extend(changes.split_inclusive(|&byte| byte == b'\n').skip(2).flatten());
            text = after.to_vec();
        };
        let options = RunOptions { trace: Some(&mut trace), check: Check::Always, ..RunOptions::default() };
        with_pipeline(subject, |pipeline, input| pipeline.run(input, options).map(drop))?;
    }
    Ok([&output, &b"== result\n"[..], &text].concat())
}
