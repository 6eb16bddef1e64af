//! The flags of `rewrite`, and what they add up to.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::input::is_stream;
use crate::report::Format;
use crate::{Error, Result};

const OUTPUT: &str = "Where the result goes (by default, one file to standard output)";
const MODIFIERS: &str = "Which modifiers run";

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders, or `-` for standard input [default: .]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// The path that standard input stands for, in finding the config and in messages
    #[arg(long, value_name = "PATH")]
    pub(super) stdin_filename: Option<PathBuf>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: Format,
    /// Keep running, and go over files again when they or the config change
    #[arg(long, conflicts_with = "interactive")]
    pub(super) watch: bool,

    /// Rewrite the files in place
    #[arg(long, help_heading = OUTPUT, conflicts_with_all = ["out_dir", "diff", "check"])]
    write: bool,
    /// Ask about each change, and write those that are accepted
    #[arg(long, short, help_heading = OUTPUT, conflicts_with_all = ["out_dir", "diff", "check", "format"])]
    interactive: bool,
    /// Make a full copy in DIR, with the Ruby files rewritten
    #[arg(long, help_heading = OUTPUT, value_name = "DIR", conflicts_with_all = ["diff", "check"])]
    pub(super) out_dir: Option<PathBuf>,
    /// Print a diff, and exit with 1 if there is one
    #[arg(long, help_heading = OUTPUT)]
    pub(super) diff: bool,
    /// List the files that would change, and exit with 1 if there are any
    #[arg(long, help_heading = OUTPUT)]
    pub(super) check: bool,

    /// Run only these modifiers
    #[arg(long, help_heading = MODIFIERS, value_name = "NAME", value_delimiter = ',')]
    pub(super) only: Vec<String>,
    /// Run all but these modifiers
    #[arg(long, help_heading = MODIFIERS, value_name = "NAME", value_delimiter = ',')]
    pub(super) except: Vec<String>,
    /// Run the rules marked `codemod = true`, and no others
    #[arg(long, help_heading = MODIFIERS)]
    pub(super) codemods: bool,
    /// Run one rule alone, which matches this Ruby code as a tree
    #[arg(long, help_heading = MODIFIERS, group = "matcher", requires = "replace", allow_hyphen_values = true)]
    pub(super) pattern: Option<String>,
    /// Run one rule alone, which matches this regular expression
    #[arg(long, help_heading = MODIFIERS, group = "matcher", requires = "replace", allow_hyphen_values = true)]
    pub(super) regex: Option<String>,
    /// The replacement for --pattern or --regex
    #[arg(long, help_heading = MODIFIERS, value_name = "TEMPLATE", allow_hyphen_values = true)]
    #[arg(requires = "matcher", conflicts_with_all = ["only", "except", "codemods"])]
    pub(super) replace: Option<String>,
}

/// What becomes of each file's new content.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Print,
    /// Only the fact that it differs is reported.
    List,
    Diff,
    Write,
    Interactive,
    Copy,
}

impl Mode {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Interactive | Self::Copy)
    }
}

impl Args {
    pub(super) fn mode(&self) -> Mode {
        match self {
            Self { interactive: true, .. } => Mode::Interactive,
            Self { write: true, .. } => Mode::Write,
            Self { out_dir: Some(_), .. } => Mode::Copy,
            Self { diff: true, .. } => Mode::Diff,
            Self { check: true, .. } | Self { format: Format::Json, .. } => Mode::List,
            _ => Mode::Print,
        }
    }

    /// The input, if it is standard input or another pipe rather than files.
    pub(super) fn stream(&self) -> Result<Option<&Path>> {
        let is_filter = self.stdin_filename.is_some() || (self.mode() == Mode::Print && !io::stdin().is_terminal());
        let implied = (self.paths.is_empty() && is_filter).then_some(Path::new("-"));
        match self.paths.iter().map(PathBuf::as_path).find(|path| is_stream(path)).or(implied) {
            Some(_) if self.paths.len() > 1 => Err(Error::other("standard input or a pipe must be the only input")),
            Some(_) if self.mode().writes() || self.watch => Err(Error::other(
                "--write, --interactive, --out-dir and --watch need files, not standard input or a pipe",
            )),
            None if self.stdin_filename.is_some() => Err(Error::other("--stdin-filename needs `-` as the input")),
            stream => Ok(stream),
        }
    }
}
