//! `--interactive`: shows each change, and reads the user's answer from standard input.

use std::io;
use std::path::{Path, PathBuf};

use anstyle::Style;
use vernacular_rewrite::Change;

use crate::console::{self, BOLD, GREEN, RED};

const HELP: &str = "\
y: make this change
n: skip this change
d: skip this and the file's other changes
a: make this and all later changes, in every file
q: quit, keeping the changes that were accepted
";

/// The answer that stands for later changes too, if one has been given.
#[derive(Default)]
pub enum Reviewer {
    #[default]
    Asking,
    SkippingFile(PathBuf),
    AcceptingAll,
    Quit,
}

impl Reviewer {
    pub fn has_quit(&self) -> bool {
        matches!(self, Self::Quit)
    }

    pub fn accepts(&mut self, path: &Path, change: &Change) -> bool {
        match self {
            Self::AcceptingAll => return true,
            Self::Quit => return false,
            Self::SkippingFile(skipped) if skipped == path => return false,
            _ => {}
        }
        let mut text = show(path, change);
        loop {
            match ask(&text).as_deref().unwrap_or("q") {
                "y" | "yes" => return true,
                "n" | "no" => return false,
                "d" => *self = Self::SkippingFile(path.to_owned()),
                "a" => *self = Self::AcceptingAll,
                "q" => *self = Self::Quit,
                _ => {
                    text = HELP.to_owned();
                    continue;
                }
            }
            return self.accepts(path, change);
        }
    }
}

/// The user's answer to a question that follows `text`. `None` if there is no user to ask any more.
fn ask(text: &str) -> Option<String> {
    console::print_styled(&format!("{text}{BOLD}Make this change? [y,n,d,a,q,?]{BOLD:#} ")).ok()?;
    Some(io::stdin().lines().next()?.ok()?.trim().to_lowercase())
}

fn show(path: &Path, change: &Change) -> String {
    let side = |style: Style, mark: char, text: &str| -> String {
        let whole = format!("{}{text}{}", change.prefix, change.suffix);
        // What the user approves must not be able to hide behind the terminal's control codes.
        let visible = |line: &str| line.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}");
        whole.lines().map(|line| format!("{style}{mark}{}{style:#}\n", visible(line))).collect()
    };
    let (line, column) = change.start;
    let place = format!("\n{BOLD}{}:{line}:{column}:{BOLD:#} {}\n", path.display(), change.modifier);
    [place, side(RED, '-', change.before), side(GREEN, '+', change.after)].concat()
}
