//! Standard output, which carries results byte for byte, and standard error, which carries messages.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use crate::{Error, Result};

pub const BOLD: Style = Style::new().bold();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();

/// Whether standard output should be coloured, going by the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Writes to standard output. A reader that has gone away is not an error: the result then says to stop.
pub fn print(bytes: &[u8]) -> Result<ControlFlow<()>> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(ControlFlow::Continue(())),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
        Err(error) => Err(Error::file("write to", Path::new("standard output"))(error)),
    }
}

/// Writes text to standard output, without its styles unless they are wanted.
pub fn print_styled(text: &str) -> Result<()> {
    let text = if colour() { text } else { &anstream::adapter::strip_str(text).to_string() };
    print(text.as_bytes()).map(drop)
}

/// Writes a line to standard error.
pub fn message(text: impl Display) {
    // There is nowhere left to report a failure.
    _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Writes an error to standard error.
pub fn error(error: &Error) {
    let Error::Located(errors) = error else {
        return message(format_args!("{RED}{BOLD}error:{BOLD:#} {error}"));
    };
    for text in errors.0.iter().map(ToString::to_string) {
        let (headline, excerpt) = text.split_at(text.find('\n').unwrap_or(text.len()));
        message(format_args!("{RED}{BOLD}{headline}{BOLD:#}{excerpt}"));
    }
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
