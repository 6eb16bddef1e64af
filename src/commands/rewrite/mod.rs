//! `vernacular rewrite`: runs the modifiers over files, and prints, compares, copies or writes back the results.
//!
//! A run first lists its files and reads every config, so that a mistake there stops it before anything is written.
//! Workers then take a file each from reading to writing, and the main thread reports the results in order.

mod args;
mod copy;
mod interactive;
mod pipelines;
mod watch;

use std::borrow::Cow;
use std::fs::Metadata;
use std::ops::ControlFlow;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use vernacular_rewrite::{Change, Input, Review, RunOptions};

pub use args::Args;
use args::Mode;
use copy::Destination;
use interactive::Reviewer;
use pipelines::Pipelines;

use super::Status;
use crate::loading::tuby;
use crate::report::{Format, Outcome, Report, Tally};
use crate::sources::{Listing, Source, Sources};
use crate::{Error, Result, atomic, console, diff, input, parallel};

pub(super) fn run(args: &Args, config: Option<&Path>) -> Result<Status> {
    if let Some(stream) = args.stream()? {
        return rewrite_stream(args, config, stream);
    }
    if args.watch {
        return watch::run(args, config);
    }
    let (run, listing) = Run::prepare(args, Sources::new(&args.paths, config)?)?;
    run.all(listing, |_, _| {})
}

fn rewrite_stream(args: &Args, config: Option<&Path>, stream: &Path) -> Result<Status> {
    let mut sources = Sources::standing_for(args.stdin_filename.as_deref().unwrap_or(Path::new("(stdin)")), config)?;
    let (path, project) = (sources.named[0].clone(), sources.entered.first().cloned());
    // Text with no name has no path for `include` and `exclude` to judge.
    let file = if args.stdin_filename.is_some() { sources.named_file(path)? } else { Source { path, project } };
    let run = Run::new(args, sources, &[], None)?;

    let old = input::read_stream(stream).map_err(Error::file("read", stream))?;
    let mut report = Report::new(args.format, None);
    _ = report.file(run.shown(&file), run.compare(&file, &old).map(|(outcome, _)| outcome));
    report.finish(|_| None).map(|tally| run.status(tally))
}

/// One pass over the files.
struct Run<'a> {
    args: &'a Args,
    mode: Mode,
    colour: bool,
    sources: Sources,
    pipelines: Pipelines,
    destination: Option<Destination>,
}

/// A file's outcome, and its new metadata if it was written in place.
type Done = (Outcome, Option<Metadata>);

impl<'a> Run<'a> {
    fn new(args: &'a Args, sources: Sources, files: &[Source], destination: Option<Destination>) -> Result<Self> {
        let projects = sources.entered.iter().chain(files.iter().flat_map(|file| &file.project));
        let pipelines = Pipelines::new(args, projects)?;
        let colour = args.format == Format::Text && console::colour();
        Ok(Self { args, mode: args.mode(), colour, sources, pipelines, destination })
    }

    /// Lists the files and chooses their modifiers. For `--out-dir`, it then makes the copy's folders and links.
    fn prepare(args: &'a Args, mut sources: Sources) -> Result<(Self, Listing)> {
        if args.mode() == Mode::Print && !matches!(&sources.named[..], [only] if only.is_file()) {
            return Err(Error::other("only one file can be printed; add --diff, --check, --write or --out-dir"));
        }
        let mut destination = args.out_dir.as_deref().map(|folder| Destination::new(folder, &sources)).transpose()?;
        let listing = match &mut destination {
            Some(destination) => destination.list(&mut sources)?,
            None => sources.ruby_files()?,
        };
        let run = Self::new(args, sources, &listing.files, destination)?;
        run.destination.as_ref().map(Destination::lay_out).transpose()?;
        Ok((run, listing))
    }

    /// Does the work and reports it. `written` is told of each file that is changed in place.
    fn all(&self, listing: Listing, mut written: impl FnMut(&Source, Metadata)) -> Result<Status> {
        let mut reviewer = (self.mode == Mode::Interactive).then(Reviewer::default);
        let total = listing.files.iter().filter(|file| file.project.is_some()).count();
        let mut report = Report::new(self.args.format, reviewer.is_none().then_some(total));
        report.unreadable(listing.errors);

        let consume = |file, mut result: Result<Done>| {
            if let (Some(reviewer), Ok((Outcome { changed: true, .. }, _))) = (&mut reviewer, &result) {
                result = self.review(file, reviewer);
            }
            if let Ok((_, Some(metadata))) = &result {
                written(file, metadata.clone());
            }
            if self.mode == Mode::Copy && file.project.is_none() && result.is_ok() {
                return ControlFlow::Continue(());
            }
            let unread = report.file(self.shown(file), result.map(|(outcome, _)| outcome)).is_break();
            // Writing goes on when no one reads the report, so that a project is not left half rewritten.
            let stop = (unread && !self.mode.writes()) || reviewer.as_ref().is_some_and(Reviewer::has_quit);
            if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        parallel::for_each(&listing.files, |file| self.process(file), consume)?;
        // A pass that only copied other files says nothing, or a log among the sources would set off pass after pass.
        if self.args.watch && report.is_empty() {
            return Ok(Status::Success);
        }
        report.finish(|tally| self.summary(tally)).map(|tally| self.status(tally))
    }

    fn process(&self, file: &Source) -> Result<Done> {
        if let (Some(destination), None) = (&self.destination, &file.project) {
            return destination.copy(&file.path, None).map(|()| Done::default());
        }
        let old = self.read(file)?;
        let (outcome, new) = self.compare(file, &old)?;
        if let Some(destination) = &self.destination {
            destination.copy(&file.path, Some(&new))?;
        }
        let written = (self.mode == Mode::Write && outcome.changed).then(|| self.write(file, &old, &new));
        Ok((outcome, written.transpose()?))
    }

    /// Rewrites a file again, asking about each change, and writes what was accepted.
    fn review(&self, file: &Source, reviewer: &mut Reviewer) -> Result<Done> {
        let old = self.read(file)?;
        let new = self.rewrite(file, &old, Some(&mut |change| reviewer.accepts(self.shown(file), change)))?;
        let written = (*new != old).then(|| self.write(file, &old, &new)).transpose()?;
        Ok((Outcome { changed: written.is_some(), ..Outcome::default() }, written))
    }

    /// A file's new content, and what to report of it.
    fn compare<'b>(&self, file: &Source, old: &'b [u8]) -> Result<(Outcome, Cow<'b, [u8]>)> {
        let mut changes = Vec::new();
        let mut record = |change: &Change| {
            changes.push(change.into());
            true
        };
        let new = self.rewrite(file, old, (self.args.format == Format::Json).then_some(&mut record))?;
        let (changed, path) = (matches!(new, Cow::Owned(_)), self.shown(file));
        let output = match self.mode {
            Mode::Print => new.to_vec(),
            Mode::Diff if changed => diff::unified(path, old, &new, self.colour),
            Mode::List if changed && self.args.format == Format::Text => [path.as_os_str().as_bytes(), b"\n"].concat(),
            _ => Vec::new(),
        };
        Ok((Outcome { changed, output, changes }, new))
    }

    fn rewrite<'b>(&self, file: &Source, bytes: &'b [u8], review: Option<Review>) -> Result<Cow<'b, [u8]>> {
        let Some(project) = &file.project else { return Ok(bytes.into()) };
        if tuby::is_tuby(&file.path) {
            // No modifier applies to it, and it becomes Ruby only where the original stays.
            let is_copy = matches!(self.mode, Mode::Print | Mode::Copy);
            return Ok(if is_copy { tuby::to_ruby(bytes, self.shown(file))?.into() } else { bytes.into() });
        }
        let input = Input { bytes, path: self.shown(file), project_path: project.relative(&file.path) };
        let options = RunOptions { review, ..RunOptions::default() };
        Ok(match self.pipelines.of(project).run(input, options)?.bytes {
            Cow::Borrowed(_) => bytes.into(),
            Cow::Owned(new) => new.into(),
        })
    }

    fn read(&self, file: &Source) -> Result<Vec<u8>> {
        input::read(&file.path).map_err(Error::file("read", self.shown(file)))
    }

    fn write(&self, file: &Source, old: &[u8], new: &[u8]) -> Result<Metadata> {
        atomic::replace(&file.path, old, new).map_err(Error::file("write", self.shown(file)))
    }

    fn shown<'b>(&self, file: &'b Source) -> &'b Path {
        self.sources.projects.shown(&file.path)
    }

    fn summary(&self, tally: Tally) -> Option<String> {
        let verb = if self.mode.writes() { "rewritten" } else { "would be rewritten" };
        let changed = console::count(tally.changed, "file");
        (self.mode != Mode::Print).then(|| format!("{changed} {verb}, {} unchanged", tally.unchanged))
    }

    fn status(&self, tally: Tally) -> Status {
        match tally {
            Tally { failed: 1.., .. } => Status::Failure,
            Tally { changed: 1.., .. } if self.args.check || self.args.diff => Status::Found,
            _ => Status::Success,
        }
    }
}
