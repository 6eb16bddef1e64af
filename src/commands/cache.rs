//! `vernacular cache`: looking after the entries of the VM and of the CRuby hook.

use std::ffi::{OsStr, OsString};
use std::io::{self, Seek, Write};
use std::ops::ControlFlow;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::HumanBytes;
use vernacular_compiler::Options;

use super::Status;
use crate::cache::{Cache, Kind, Usage};
use crate::loading::File;
use crate::sources::{Source, Sources};
use crate::{Error, Result, console, hook, input, parallel};

#[derive(clap::Subcommand)]
pub enum Args {
    /// Show where the cache is, and how much it holds
    Stats,
    /// Compile the project's files ahead of time, for the VM and for CRuby
    Warm {
        /// Files and folders [default: .]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The CRuby to compile for [default: ruby, if there is one]
        #[arg(long, value_name = "PROGRAM")]
        ruby: Option<OsString>,
    },
    /// Remove the entries that have not been used lately, and any beyond the size limit
    Prune {
        /// Keep what was used within this many days
        #[arg(long, default_value_t = 30)]
        days: u32,
    },
    /// Remove every entry
    Clear,
}

pub(super) fn run(args: &Args, config: Option<&Path>) -> Result<Status> {
    let cache = Cache::locate()?;
    let removed = match args {
        Args::Stats => return stats(&cache),
        Args::Warm { paths, ruby } => return warm(&cache, Sources::new(paths, config)?, ruby.as_deref(), config),
        Args::Prune { days } => cache.prune(cache.limit(), Some(Duration::from_hours(24) * *days))?,
        Args::Clear => cache.prune(0, None)?,
    };
    console::message(format_args!("removed {}", describe(removed)));
    Ok(Status::Success)
}

fn describe(Usage { entries, bytes }: Usage) -> String {
    format!("{entries} {}, {}", if entries == 1 { "entry" } else { "entries" }, HumanBytes(bytes))
}

fn stats(cache: &Cache) -> Result<Status> {
    let mut text = format!("folder: {}\nlimit: {}\n", cache.folder().display(), HumanBytes(cache.limit()));
    for kind in Kind::ALL {
        text += &format!("{}: {}\n", kind.name(), describe(cache.usage(kind)?));
    }
    console::print_styled(&text)?;
    if let Some(error) =
        Kind::ALL.into_iter().find_map(|kind| cache.folder().exists().then(|| cache.prepare(kind).err())?)
    {
        console::message(format_args!("note: the cache is not used: {error}"));
    }
    Ok(Status::Success)
}

fn warm(cache: &Cache, mut sources: Sources, ruby: Option<&OsStr>, config: Option<&Path>) -> Result<Status> {
    // With the hook's own files there, `exec` needs no folder that it can write to.
    let ready = Kind::ALL.into_iter().try_for_each(|kind| cache.prepare(kind)).and_then(|()| hook::unpack_into(cache));
    ready.and_then(|_| tempfile::tempfile_in(cache.folder())).map_err(Error::file("use", cache.folder()))?;

    let listing = sources.ruby_files()?;
    listing.errors.iter().for_each(console::error);
    let (mut compiled, mut failed) = (Vec::new(), !listing.errors.is_empty());
    let compile = |source: &Source| {
        let path = sources.projects.shown(&source.path);
        let bytes = input::read(&source.path).map_err(Error::file("read", path))?;
        let file =
            File { bytes: &bytes, path, place: source.project.as_deref().map(|project| (project, &*source.path)) };
        let options = Options { path: path.display().to_string(), ..Options::default() };
        file.image(&options, Some(cache)).map(drop).map_err(Error::other)
    };
    parallel::for_each(&listing.files, compile, |source, result| {
        failed |= result.inspect(|()| compiled.push(&*source.path)).inspect_err(console::error).is_err();
        ControlFlow::Continue(())
    })?;

    let program = ruby.unwrap_or("ruby".as_ref());
    let targets = match warm_ruby(hook::command(program, config)?, &compiled) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && ruby.is_none() => "the VM; there is no `ruby` on PATH",
        result => result.map(|()| "the VM and CRuby").map_err(Error::file("compile with", Path::new(program)))?,
    };
    console::message(format_args!("{} compiled for {targets}", console::count(compiled.len(), "file")));
    Ok(if failed { Status::Failure } else { Status::Success })
}

fn warm_ruby(mut ruby: std::process::Command, paths: &[&Path]) -> io::Result<()> {
    let mut list = tempfile::tempfile()?;
    list.write_all(&paths.iter().map(|path| path.as_os_str().as_bytes()).collect::<Vec<_>>().join(&0))?;
    list.rewind()?;
    let status = ruby.args(["-e", r#"Vernacular::Hook.warm($stdin.binmode.read.split("\0"))"#]).stdin(list).status()?;
    status.success().then_some(()).ok_or_else(|| io::Error::other(status.to_string()))
}
