//! Splits a source into tokens.

use std::ops::Range;

use crate::{Error, MAX_DEPTH, Result};

/// Longer ones come first.
const SIGNS: [&str; 21] =
    ["**", "::", "==", "!=", "<=", ">=", "+", "-", "*", "/", "%", "<", ">", "=", "(", ")", "{", "}", ",", ".", ";"];
const KEYWORDS: [&str; 7] = ["impl", "if", "else", "while", "true", "false", "nil"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    Name,
    Constant,
    Keyword,
    Sign,
    Newline,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    pub line: i32,
    pub column: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The tokens of a source. The last is always [`Kind::End`].
pub fn scan(source: &str) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut line, mut column, mut depth) = (Vec::new(), 1i32, 1, 0usize);
    let mut rest = source.strip_prefix('\u{feff}').unwrap_or(source);
    // The parser refuses deep nesting before it comes to the end of so many tokens.
    while let Some(first) = rest.chars().next().filter(|_| depth <= 2 * MAX_DEPTH) {
        let start = source.len() - rest.len();
        let (kind, length) = match first {
            '\n' => (Some(Kind::Newline), 1),
            ' ' | '\t' | '\r' => (None, 1),
            '/' if rest.starts_with("/*") => {
                let unclosed = || Error::new(start..start + 2, "this comment is never closed", "end it with `*/`");
                (None, rest[2..].find("*/").ok_or_else(unclosed)? + 4)
            }
            '0'..='9' => (Some(Kind::Number), number_length(rest)),
            'A'..='Z' => (Some(Kind::Constant), word_length(rest)),
            'a'..='z' | '_' => {
                let word = &rest[..word_length(rest)];
                (Some(if KEYWORDS.contains(&word) { Kind::Keyword } else { Kind::Name }), word.len())
            }
            _ => {
                let sign = SIGNS.iter().find(|&sign| rest.starts_with(sign));
                (Some(Kind::Sign), sign.ok_or_else(|| stray(first, start))?.len())
            }
        };
        let text;
        (text, rest) = rest.split_at(length);
        depth = (depth + usize::from(matches!(text, "(" | "{"))).saturating_sub(usize::from(matches!(text, ")" | "}")));
        tokens.extend(kind.map(|kind| Token { kind, text, start, line, column }));
        for character in text.chars() {
            (line, column) = if character == '\n' { (line.saturating_add(1), 1) } else { (line, column + 1) };
        }
    }
    tokens.push(Token { kind: Kind::End, text: "", start: source.trim_end().len(), line, column });
    Ok(tokens)
}

fn stray(character: char, start: usize) -> Error {
    let help = match character {
        '#' => "write a comment as `/* ... */`",
        '"' | '\'' => "Tuby has no strings: pass one in from Ruby",
        _ => "remove it",
    };
    Error::new(start..start + character.len_utf8(), format!("unexpected character {character:?}"), help)
}

fn word_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}

/// Letters that touch a number are taken as part of it, so that the parser can refuse the whole.
fn number_length(text: &str) -> usize {
    let mut length = word_length(text);
    let is_decimal = !text.starts_with("0x") && !text.starts_with("0X");
    loop {
        let has_exponent = is_decimal && text[..length].ends_with(['e', 'E']);
        match text.as_bytes()[length..] {
            [b'.', b'0'..=b'9', ..] => {}
            [b'+' | b'-', b'0'..=b'9', ..] if has_exponent => {}
            _ => return length,
        }
        length += 1 + word_length(&text[length + 1..]);
    }
}
