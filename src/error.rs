//! What can go wrong outside the program that is being run.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use vernacular_rewrite::Errors;

/// The result of work on a project.
pub type Result<T> = std::result::Result<T, Error>;

/// An error in usage, in a config or in a source file, or from the system.
#[derive(Debug)]
pub enum Error {
    /// Errors that point into a source or config file.
    Located(Errors),
    /// A file could not be used.
    File {
        /// What was tried, as a verb: "read".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// Why it failed.
        cause: io::Error,
    },
    /// Anything else, in words that say what to do about it.
    Other(String),
}

impl Error {
    /// For `map_err`: says which file a system error is about.
    pub fn file(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { action, path: path.to_owned(), cause }
    }

    /// An error with only a message.
    pub fn other(message: impl ToString) -> Self {
        Self::Other(message.to_string())
    }
}

impl From<Errors> for Error {
    fn from(errors: Errors) -> Self {
        Self::Located(errors)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Located(errors) => errors.fmt(f),
            Self::File { action, path, cause } => write!(f, "cannot {action} {}: {cause}", path.display()),
            Self::Other(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}
