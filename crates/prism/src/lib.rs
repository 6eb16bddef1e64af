//! Runs Prism on sources of any size. Left to itself, it ends the process if a tree does not fit in memory.

use std::fmt;

use corosensei::stack::DefaultStack;
use ruby_prism::{ParseOptions, ParseResult};

/// A source of up to this size is simply parsed.
const SMALL: usize = 512 << 10;
/// How much of a larger one is first parsed alone.
const SAMPLE: usize = 64 << 10;
/// The most of a tree that a word or a mark of punctuation makes. A chain of calls such as `a+b` comes nearest.
const BYTES_PER_TOKEN: usize = 160;

/// The system would not give as much memory as a source's tree may need.
#[derive(Debug)]
pub struct NoRoom;

impl fmt::Display for NoRoom {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("there is not enough memory to parse this much code")
    }
}

impl std::error::Error for NoRoom {}

/// Parses a source, or as much of it as shows that it nests too deeply.
pub fn parse<'a>(source: &'a [u8], options: &'a ParseOptions) -> Result<ParseResult<'a>, NoRoom> {
    if source.len() > SMALL {
        // Prism reads on after it has given up on deep nesting, and then needs a hundred times the source's size.
        let start = ruby_prism::parse_with_options(&source[..SAMPLE], options);
        if start.errors().any(|error| error.message() == b"nesting too deep") {
            return Ok(start);
        }
        DefaultStack::new(source.len() + BYTES_PER_TOKEN * most_tokens(source)).map_err(|_| NoRoom)?;
    }
    Ok(ruby_prism::parse_with_options(source, options))
}

/// Counts the words and marks, as if all were code.
fn most_tokens(source: &[u8]) -> usize {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let starts_token = |before, byte| !(matches!(byte, b' ' | b'\t') || is_word(before) && is_word(byte));
    1 + source.iter().zip(&source[1..]).filter(|&(&before, &byte)| starts_token(before, byte)).count()
}
