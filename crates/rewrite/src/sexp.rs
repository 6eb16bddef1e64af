//! S-expressions as `ruby-parse` prints them.
//!
//! `lib-ruby-parser` lays a tree out in the same way, but as `s(:int, "0x10")`, with every name and number a Rust string.
//! It has no other way to list a node's children, so its text is translated.

use std::sync::LazyLock;

use regex::Regex;
use vernacular_numeric::{Limit, Number, parse};

/// Translates what `Node::inspect` gives.
pub(crate) fn translate(mut rest: &str) -> String {
    // The nodes that are open: each one's type, and how many children it has had.
    let (mut text, mut open) = (String::new(), Vec::<(&str, usize)>::new());
    while let Some(first) = rest.chars().next() {
        let word = if first.is_alphanumeric() { rest.find([',', ')']).unwrap_or(rest.len()) } else { first.len_utf8() };
        let (kind, index) = open.last().copied().unwrap_or_default();
        let length = match first {
            ' ' | '\n' => {
                text.push(first);
                1
            }
            ',' => {
                open.last_mut().into_iter().for_each(|(_, children)| *children += 1);
                1
            }
            ')' => {
                text.push(first);
                open.pop();
                1
            }
            's' => {
                let kind = rest[..word].trim_start_matches("s(:");
                text += &format!("({}", if kind.starts_with('_') { kind.into() } else { kind.replace('_', "-") });
                open.push((kind, 0));
                word
            }
            '"' => {
                let (value, length) = unquote(rest);
                text += &atom(kind, &value);
                length
            }
            'n' if matches!((kind, index), ("def" | "block", 2) | ("defs", 3)) => {
                text.pop();
                text += &format!("\n{}(args)", "  ".repeat(open.len()));
                word
            }
            _ => {
                text += &rest[..word];
                word
            }
        };
        rest = &rest[length..];
    }
    text
}

/// The value of the Rust string at the start of `text`, and its length there.
fn unquote(text: &str) -> (String, usize) {
    let (mut value, mut characters) = (String::new(), text[1..].chars());
    while let Some(character) = characters.next().filter(|&character| character != '"') {
        value.extend(match (character == '\\').then(|| characters.next()).flatten() {
            None => Some(character),
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('0') => Some('\0'),
            Some('u') => {
                let digits: String = characters.by_ref().skip(1).take_while(|&digit| digit != '}').collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
            }
            itself => itself,
        });
    }
    (value, text.len() - characters.as_str().len())
}

fn atom(kind: &str, value: &str) -> String {
    static PLAIN_SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"[A-Za-z_[^\x00-\x7f]][\w[^\x00-\x7f]]*";
        let operator = r"\[\]=?|[-+]@?|\*\*?|[/%&|^~`!]|<[<=]?|>[>=]?|<=>|===?|[=!]~|!=";
        let global = r#"\$(\d+|-\w|[~*$?!@/\\;,.=:<>"&`'+])"#;
        Regex::new(&format!(r"\A({name}[?!=]?|(@@?|\$){name}|{operator}|{global})\z")).expect("the pattern is valid")
    });
    match kind {
        "str" => quote(value),
        "int" | "float" | "rational" | "complex" => number(value).unwrap_or_else(|| value.into()),
        _ if PLAIN_SYMBOL.is_match(value) => format!(":{value}"),
        _ => format!(":{}", quote(value)),
    }
}

/// The `inspect` of a numeric literal.
fn number(literal: &str) -> Option<String> {
    if let Some(imaginary) = literal.strip_suffix('i') {
        let part = number(imaginary.trim_start_matches(['-', '+']))?;
        let (sign, times) =
            (if literal.starts_with('-') { '-' } else { '+' }, if part.ends_with(')') { "*" } else { "" });
        return Some(format!("(0{sign}{part}{times}i)"));
    }
    let digits = literal.trim_end_matches('r').as_bytes();
    let value = match (parse::integer(digits, None), literal.ends_with('r')) {
        (Some(integer), false) => integer,
        (Some(integer), true) => integer.to_rational().ok()?.into_owned().into(),
        (None, false) => Number::Float(parse::float(digits)?),
        (None, true) => parse::rational(digits, Limit::RUBY)?.ok()?.into(),
    };
    Some(value.inspect())
}

/// As `String#inspect` does it.
fn quote(value: &str) -> String {
    let escape = |(at, character): (usize, char)| match "\n\r\t\x0c\x0b\x08\x07\x1b\"\\".find(character) {
        Some(index) => format!("\\{}", &"nrtfvbae\"\\"[index..=index]),
        None if character == '#' && value[at + 1..].starts_with(['{', '$', '@']) => "\\#".into(),
        None if character == '\x7f' => "\\x7F".into(),
        None if character.is_control() => format!("\\u{:04X}", character as u32),
        None => character.into(),
    };
    format!("\"{}\"", value.char_indices().map(escape).collect::<String>())
}
