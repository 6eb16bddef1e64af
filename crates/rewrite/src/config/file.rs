//! The text of a config or a rule file: from its bytes to its tables, with errors that point into it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::suggest;
use crate::{Error, Errors, Problem};

/// The text that spans point into.
#[derive(Debug, Clone, Default)]
pub(crate) struct ConfigFile {
    pub path: PathBuf,
    pub text: String,
}

impl ConfigFile {
    /// TOML is UTF-8, but a byte order mark may say otherwise, and stray bytes do no harm in a comment.
    /// Lines end in LF, so that strings of several lines mean the same wherever the file was saved.
    pub fn decode(bytes: &[u8], path: &Path) -> Result<Self, Errors> {
        let (text, _, has_strays) = encoding_rs::UTF_8.decode(bytes);
        let file = Self { path: path.into(), text: text.replace("\r\n", "\n") };
        let table = has_strays.then(|| DeTable::parse(&file.text).ok()).flatten();
        let Some(span) = table.and_then(|table| spoiled(table.get_ref())) else { return Ok(file) };
        let at = span.start + file.text[span].find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        Err(file.locate(Problem::new(at..at + 1, "this text is not UTF-8").help("save the file as UTF-8")).into())
    }

    pub fn locate(&self, problem: Problem) -> Error {
        problem.in_file(&self.path, &self.text)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Errors> {
        toml::from_str(&self.text).map_err(|error| self.locate(explain(&error)).into())
    }
}

/// The first string in a table that has lost a character in decoding.
fn spoiled(table: &DeTable) -> Option<Range<usize>> {
    fn within(value: &Spanned<DeValue>) -> Option<Range<usize>> {
        match value.get_ref() {
            DeValue::String(text) => text.contains(char::REPLACEMENT_CHARACTER).then(|| value.span()),
            DeValue::Array(items) => items.iter().find_map(within),
            DeValue::Table(table) => spoiled(table),
            _ => None,
        }
    }
    table.values().filter_map(within).min_by_key(|span| span.start)
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`" to suggest the nearest.
fn explain(error: &toml::de::Error) -> Problem {
    let (range, message) = (error.span().unwrap_or_default(), error.message());
    let mut quoted = message.split('`').skip(1).step_by(2);
    let noun = [("unknown field", "key"), ("unknown variant", "value")].into_iter().find(|n| message.starts_with(n.0));
    match (noun, quoted.next()) {
        (Some((_, noun)), Some(name)) => {
            Problem::new(range, format!("unknown {noun} `{name}`")).help(suggest(name, quoted))
        }
        _ => Problem::new(range, message.replace("missing field", "missing key")),
    }
}
