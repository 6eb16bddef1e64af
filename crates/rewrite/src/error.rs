//! Errors that point into a file, and their plain rendering.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use unicode_width::UnicodeWidthStr;

use crate::lines::Lines;

/// How many characters of a long line are shown on each side of the caret.
const CONTEXT: usize = 100;

/// Something wrong at a range of the text that a modifier was given. The pipeline turns it into an [`Error`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// The bytes at fault.
    pub range: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Problem {
    /// A problem with no advice yet.
    pub fn new(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { range, message: message.into(), help: None }
    }

    /// Adds what to do about it.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// The error for a problem in `text`, which is the whole of the file at `path`.
    pub fn in_file(self, path: &Path, text: &str) -> Error {
        Error::locate(self, path, &Lines::new(text))
    }

    /// Moves a problem found in a snippet to where the snippet lies.
    pub(crate) fn shifted(mut self, by: usize) -> Self {
        self.range = self.range.start + by..self.range.end + by;
        self
    }
}

/// An error in a source or config file, as it was written.
///
/// `Display` gives `path:line:column: message`, the source line, a caret and the help.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// The file, as it was named to the pipeline.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The modifier that reported or caused it.
    pub modifier: Option<String>,
    /// The source line, clipped if it is very long, with control characters made harmless.
    pub excerpt: String,
    /// The bytes of `excerpt` to underline.
    pub highlight: Range<usize>,
}

impl Error {
    pub(crate) fn locate(problem: Problem, path: &Path, lines: &Lines) -> Self {
        let text = lines.text();
        let start = text.floor_char_boundary(problem.range.start);
        let whole = lines.content(lines.index(start));
        let start = start.clamp(whole.start, whole.end);
        let (line, column) = lines.position(start);
        let end = text.floor_char_boundary(problem.range.end).clamp(start, whole.end);

        let before = &text[whole.start..start];
        let skipped = before.char_indices().rev().nth(CONTEXT).map_or(0, |(index, _)| index);
        let mut excerpt = shown(&before[skipped..]);
        let from = excerpt.len();
        excerpt += &shown(&text[start..end]);
        let highlight = from..excerpt.len();
        excerpt += &shown(&text[end..whole.end]);

        let Problem { message, help, .. } = problem;
        Self { path: path.into(), line, column, message, help, modifier: None, excerpt, highlight }
    }
}

fn shown(text: &str) -> String {
    let harmless = |c: char| match c {
        '\t' => ' ',
        c if c.is_control() || crate::encoding::raw_byte(c).is_some() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().take(CONTEXT + 1).map(harmless).collect()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.path.display(), self.line, self.column, self.message)?;
        if let Some(modifier) = &self.modifier {
            write!(f, " [{modifier}]")?;
        }
        let gutter = " ".repeat(self.line.to_string().len());
        let indent = " ".repeat(self.excerpt[..self.highlight.start].width());
        let carets = "^".repeat(self.excerpt[self.highlight.clone()].width().max(1));
        write!(f, "\n {} | {}\n {gutter} | {indent}{carets}", self.line, self.excerpt)?;
        match &self.help {
            Some(help) => write!(f, "\n {gutter} = help: {help}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// One or more errors, in the order of their places.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Errors(pub Vec<Error>);

impl From<Error> for Errors {
    fn from(error: Error) -> Self {
        Self(vec![error])
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rendered: Vec<_> = self.0.iter().map(Error::to_string).collect();
        f.write_str(&rendered.join("\n"))
    }
}

impl std::error::Error for Errors {}

/// Whether one name could be a slip for another.
pub(crate) fn is_near(unknown: &str, known: &str) -> bool {
    unknown.len() <= 2 * known.len() && strsim::damerau_levenshtein(unknown, known) <= unknown.len().div_ceil(3)
}

/// Advice for an unknown name: the nearest known one, or else the whole list.
pub(crate) fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let nearest = known.iter().min_by_key(|name| strsim::damerau_levenshtein(unknown, name));
    match nearest {
        Some(name) if is_near(unknown, name) => format!("did you mean `{name}`?"),
        Some(_) => format!("the choices are `{}`", known.join("`, `")),
        None => "there are none to choose from".into(),
    }
}
