//! Tuby: a small language of numbers and functions that runs beside Ruby.
//!
//! One pass parses a source, resolves its locals and folds its constants. The tree then becomes bytecode, through the
//! builder that any front end may use, or Ruby text for CRuby.
//!
//! ```
//! let script = vernacular_tuby::parse("radius = 2 * 3 /* folded */\nputs(radius ** 2)")?;
//! assert_eq!(script.to_ruby(), "radius = 6\nputs(radius ** 2)\n");
//! assert_eq!(script.compile()?.functions.len(), 1);
//! # Ok::<(), vernacular_tuby::Error>(())
//! ```

mod emit;
mod fold;
mod parse;
mod print;
mod token;
mod tree;

use std::{fmt, ops::Range};

use vernacular_bytecode::Program;

/// How deep a tree may be. A chain of operators or calls adds a level for each link.
const MAX_DEPTH: usize = 1_000;

/// What is wrong with a source, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// The bytes at fault.
    pub range: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

impl Error {
    fn new(range: Range<usize>, message: impl ToString, help: impl ToString) -> Self {
        Self { range, message: message.to_string(), help: help.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

type Result<T> = std::result::Result<T, Error>;

/// A parsed file. It displays as s-expressions.
pub struct Script<'a>(tree::Scope<'a>);

/// Parses a source.
pub fn parse(source: &str) -> Result<Script<'_>> {
    let tokens = token::scan(source)?;
    with_deep_stack(|| parse::file(&tokens)).map(Script)
}

/// A source's tokens, one a line: its place, its kind and its text.
pub fn list_tokens(source: &str) -> Result<String> {
    let row = |token: &token::Token| format!("{}:{} {:?} {:?}\n", token.line, token.column, token.kind, token.text);
    Ok(token::scan(source)?.iter().map(row).collect())
}

impl Script<'_> {
    /// The script as bytecode.
    pub fn compile(&self) -> Result<Program> {
        with_deep_stack(|| emit::program(&self.0))
    }

    /// The script as Ruby, with each statement on the line where it was written.
    pub fn to_ruby(&self) -> String {
        with_deep_stack(|| print::ruby(&self.0))
    }
}

impl fmt::Display for Script<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        with_deep_stack(|| self.0.body.iter().try_for_each(|statement| writeln!(out, "{statement}")))
    }
}

/// Runs work that recurses over a tree. The caller may be a fiber, and untouched pages cost nothing.
fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(MAX_DEPTH * (32 << 10), work)
}
