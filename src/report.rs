//! How a run over many files is reported: each file's result as text or JSON, a progress bar, and a closing summary.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use vernacular_rewrite::Change;

use crate::{Error, Result, console};

/// A run that is over sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// The form of a report.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Results on standard output, errors on standard error.
    #[default]
    Text,
    /// One JSON document on standard output.
    Json,
}

/// What came of a file that did not fail.
#[derive(Default)]
pub struct Outcome {
    /// Whether the modifiers changed it.
    pub changed: bool,
    /// What to print for it: its new text, its name or its diff.
    pub output: Vec<u8>,
    /// Its changes, for a JSON report.
    pub changes: Vec<ChangeRecord>,
}

/// One replacement, as JSON shows it.
#[derive(Serialize)]
pub struct ChangeRecord {
    modifier: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    old: String,
    new: String,
}

impl From<&Change<'_>> for ChangeRecord {
    fn from(change: &Change) -> Self {
        let ((line, column), (end_line, end_column)) = (change.start, change.end);
        let (modifier, old, new) = (change.modifier.into(), change.before.into(), change.after.into());
        Self { modifier, line, column, end_line, end_column, old, new }
    }
}

#[derive(Default, Serialize)]
struct FileRecord<'a> {
    path: Cow<'a, str>,
    status: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<ChangeRecord>,
    #[serde(skip_serializing_if = "str::is_empty")]
    diff: Cow<'a, str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<ErrorRecord>,
}

#[derive(Default, Serialize)]
struct ErrorRecord {
    line: Option<usize>,
    column: Option<usize>,
    message: String,
    help: Option<String>,
    modifier: Option<String>,
}

impl ErrorRecord {
    fn all(error: Error) -> Vec<Self> {
        let Error::Located(errors) = error else { return vec![Self { message: error.to_string(), ..Self::default() }] };
        let record = |error: vernacular_rewrite::Error| Self {
            line: Some(error.line),
            column: Some(error.column),
            message: error.message,
            help: error.help,
            modifier: error.modifier,
        };
        errors.0.into_iter().map(record).collect()
    }
}

/// How many files came to each end.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub changed: usize,
    pub unchanged: usize,
    pub failed: usize,
}

/// The report of one run.
pub struct Report {
    format: Format,
    tally: Tally,
    /// The number of files, and when to start showing progress through them.
    progress: Option<(usize, Instant)>,
    bar: Option<ProgressBar>,
    /// What comes before the next record of a JSON report.
    separator: &'static str,
    /// A failure to write standard output.
    failure: Option<Error>,
}

impl Report {
    const OPENING: &str = "{\"files\":[\n";

    /// Starts a report. Given the number of files, it shows progress if they take long.
    pub fn new(format: Format, total: Option<usize>) -> Self {
        let progress = total.map(|total| (total, Instant::now() + PATIENCE));
        Self { format, tally: Tally::default(), progress, bar: None, separator: Self::OPENING, failure: None }
    }

    /// Reports one file. Breaks if standard output takes no more.
    pub fn file(&mut self, path: &Path, result: Result<Outcome>) -> ControlFlow<()> {
        let (count, status) = match &result {
            Ok(Outcome { changed: true, .. }) => (&mut self.tally.changed, "changed"),
            Ok(_) => (&mut self.tally.unchanged, "unchanged"),
            Err(_) => (&mut self.tally.failed, "failed"),
        };
        *count += 1;
        self.advance();

        let record = FileRecord { path: path.to_string_lossy(), status, ..FileRecord::default() };
        match (self.format, result) {
            (Format::Text, Ok(outcome)) if !outcome.output.is_empty() => self.print(&outcome.output),
            (Format::Text, Err(error)) => {
                self.around_bar(|| console::error(&error));
                ControlFlow::Continue(())
            }
            (Format::Json, Ok(Outcome { changed: true, output, changes })) => {
                self.print_record(&FileRecord { changes, diff: String::from_utf8_lossy(&output), ..record })
            }
            (Format::Json, Err(error)) => self.print_record(&FileRecord { errors: ErrorRecord::all(error), ..record }),
            (_, Ok(_)) => ControlFlow::Continue(()),
        }
    }

    /// Reports the folders that a walk could not read.
    pub fn unreadable(&mut self, errors: Vec<Error>) {
        errors.into_iter().for_each(|error| _ = self.file(Path::new(""), Err(error)));
    }

    /// Whether no file has been reported.
    pub fn is_empty(&self) -> bool {
        self.done() == 0
    }

    fn done(&self) -> usize {
        self.tally.changed + self.tally.unchanged + self.tally.failed
    }

    /// Ends the report. In text, `summary` words its last line, to which the failures are added.
    pub fn finish(mut self, summary: impl FnOnce(Tally) -> Option<String>) -> Result<Tally> {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
        if self.format == Format::Json {
            let opening = if self.separator == Self::OPENING { Self::OPENING } else { "\n" };
            _ = self.print(format!("{opening}],\"summary\":{}}}\n", json(&self.tally)).as_bytes());
        } else if let Some(summary) = summary(self.tally) {
            let failures =
                if self.tally.failed > 0 { format!(", {} failed", self.tally.failed) } else { String::new() };
            console::message(summary + &failures);
        }
        self.failure.map_or(Ok(self.tally), Err)
    }

    fn print_record(&mut self, record: &FileRecord) -> ControlFlow<()> {
        let separator = std::mem::replace(&mut self.separator, ",\n");
        self.print(format!("{separator}{}", json(record)).as_bytes())
    }

    fn print(&mut self, bytes: &[u8]) -> ControlFlow<()> {
        self.around_bar(|| console::print(bytes)).unwrap_or_else(|error| {
            self.failure = Some(error);
            ControlFlow::Break(())
        })
    }

    fn around_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    /// The bar draws nothing unless standard error is a terminal.
    fn advance(&mut self) {
        if let Some((total, _)) = self.progress.take_if(|(_, due)| Instant::now() >= *due) {
            let style =
                ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} files").expect("a valid template");
            self.bar = Some(ProgressBar::new(total as u64).with_style(style));
        }
        if let Some(bar) = &self.bar {
            bar.set_position(self.done() as u64);
        }
    }
}

fn json(record: &impl Serialize) -> String {
    serde_json::to_string(record).expect("records hold only strings and numbers")
}
