//! `vernacular check`: every error that loading would meet, with nothing written.

use std::path::{Path, PathBuf};

use vernacular_compiler::Options;
use vernacular_rewrite::{Check, Input, RunOptions};

use super::Status;
use crate::loading::{File, tuby};
use crate::report::{Format, Outcome, Report};
use crate::sources::{Source, Sources};
use crate::{Error, Result, console, input, parallel};

/// A larger file is compiled too, as it is long enough to pass the compiler's limits on chains and locals.
const MOST_UNCOMPILED: usize = 128 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: &Args, config: Option<&Path>) -> Result<Status> {
    let mut sources = Sources::new(&args.paths, config)?;
    let listing = sources.ruby_files()?;
    let shown = |file| sources.projects.shown(file);

    let mut report = Report::new(args.format, Some(listing.files.len()));
    report.unreadable(listing.errors);
    parallel::for_each(
        &listing.files,
        |file| check(file, shown(&file.path)),
        |file, result| report.file(shown(&file.path), result),
    )?;
    let tally = report.finish(|_| Some(format!("{} checked", console::count(listing.files.len(), "file"))))?;
    Ok(if tally.failed > 0 { Status::Failure } else { Status::Success })
}

fn check(file: &Source, path: &Path) -> Result<Outcome> {
    if let Some(project) = &file.project {
        let bytes = input::read(&file.path).map_err(Error::file("read", path))?;
        if tuby::is_tuby(path) {
            return Ok(tuby::to_program(&bytes, path).map(|_| Outcome::default())?);
        }
        let input = Input { bytes: &bytes, path, project_path: project.relative(&file.path) };
        project.pipeline().run(input, RunOptions { check: Check::Always, ..RunOptions::default() })?;
        if bytes.len() > MOST_UNCOMPILED {
            let options = Options { path: path.display().to_string(), ..Options::default() };
            File { bytes: &bytes, path, place: Some((project, &file.path)) }.compile(&options).map_err(Error::other)?;
        }
    }
    Ok(Outcome::default())
}
