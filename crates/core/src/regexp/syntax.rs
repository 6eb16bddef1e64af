//! Turns Ruby's dialect of patterns into the engine's, and finds the encoding that a pattern commits itself to.
//!
//! The differences are escapes (`\u`, `\M-`, bytes that make up a character), the options `a`, `d` and `u`, and which
//! classes are ASCII: in Ruby `\w`, `\d` and `\s` are, but not `\b`, POSIX brackets or properties.

use vernacular_vm::encoding::Measure;

use super::option;
use crate::prelude::*;

type Outcome<T = ()> = std::result::Result<T, &'static str>;

/// What the engine takes a subject to be made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    Bytes,
    Unicode,
}

/// A pattern for the engine.
#[derive(Default)]
pub struct Translation {
    pub pattern: Vec<u8>,
    /// The encoding that the pattern's own characters belong to, if any are beyond ASCII.
    pub encoding: Option<Encoding>,
    pub has_property: bool,
    /// It has a back-reference or a call.
    pub refers_back: bool,
    /// It has a `\G`.
    pub marks_start: bool,
}

/// The Unicode character that the engine sees for one of any encoding. Those with no counterpart get a private one.
pub fn stand_in(code: u32, encoding: Encoding) -> char {
    const PRIVATE: std::ops::Range<u32> = 0xf0000..0x110000;
    let private = || char::from_u32(PRIVATE.start + code % PRIVATE.len() as u32);
    crate::encoding::to_char(code, encoding).or_else(private).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// The options in force within a group.
#[derive(Clone, Copy)]
struct Mode {
    extended: bool,
    ignores_case: bool,
    /// `(?a)`
    ascii: bool,
}

struct Translator<'a> {
    rest: &'a [u8],
    encoding: Encoding,
    alphabet: Alphabet,
    mode: Mode,
    outer_modes: Vec<Mode>,
    class_depth: usize,
    /// Where each open group starts in the output, and where the last assertion does.
    group_starts: Vec<usize>,
    last_assertion: Option<usize>,
    out: Translation,
}

/// Translates a source in an encoding that extends ASCII.
pub fn translate(source: &[u8], encoding: Encoding, options: u32, alphabet: Alphabet) -> Outcome<Translation> {
    let (extended, ignores_case) = (options & option::EXTENDED != 0, options & option::IGNORE_CASE != 0);
    let (mode, out) = (Mode { extended, ignores_case, ascii: false }, Translation::default());
    let mut translator = Translator {
        rest: source,
        encoding,
        alphabet,
        mode,
        outer_modes: Vec::new(),
        class_depth: 0,
        group_starts: Vec::new(),
        last_assertion: None,
        out,
    };
    while !translator.rest.is_empty() {
        translator.step_around_assertions()?;
    }
    Ok(translator.out)
}

impl<'a> Translator<'a> {
    fn emit(&mut self, text: impl AsRef<[u8]>) {
        self.out.pattern.extend_from_slice(text.as_ref());
    }

    fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, most: usize, test: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.rest.iter().take(most).take_while(|&&byte| test(byte)).count())
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    /// Reads up to `most` digits, and returns their value and their count.
    fn number(&mut self, radix: u32, most: usize) -> (u32, usize) {
        let digits = self.take_while(most, |byte| char::from(byte).is_digit(radix));
        let values = digits.iter().filter_map(|&digit| char::from(digit).to_digit(radix));
        (values.fold(0, |value: u32, digit| value.saturating_mul(radix).saturating_add(digit)), digits.len())
    }

    fn commit(&mut self, encoding: Encoding, complaint: &'static str) -> Outcome {
        if *self.out.encoding.get_or_insert(encoding) == encoding { Ok(()) } else { Err(complaint) }
    }

    /// Emits a character beyond ASCII.
    fn emit_character(&mut self, code: u32, encoding: Encoding) {
        match self.alphabet {
            Alphabet::Bytes => self.emit([code as u8]),
            Alphabet::Unicode => self.emit(stand_in(code, encoding).encode_utf8(&mut [0; 4])),
        }
    }

    /// Ruby lets an assertion be repeated, as in `^?` and `(?:\b|x)*`. The engine allows it only inside an option group.
    fn step_around_assertions(&mut self) -> Outcome {
        let (mut start, open_groups) = (self.out.pattern.len(), self.outer_modes.len());
        let is_assertion = matches!(
            self.rest,
            [b'^' | b'$', ..]
                | [b'\\', b'A' | b'z' | b'Z' | b'b' | b'B' | b'G' | b'K', ..]
                | [b'(', b'?', b'=' | b'!', ..]
                | [b'(', b'?', b'<', b'=' | b'!', ..]
        );
        if is_assertion && self.class_depth == 0 {
            self.last_assertion = Some(start);
        }
        self.step()?;
        if self.outer_modes.len() > open_groups {
            self.group_starts.push(start);
            return Ok(());
        }
        if self.outer_modes.len() < open_groups {
            start = self.group_starts.pop().unwrap_or(start);
        }
        let rest = if self.mode.extended { self.rest.trim_ascii_start() } else { self.rest };
        if self.last_assertion >= Some(start) && matches!(rest, [b'*' | b'+' | b'?' | b'{', ..]) {
            self.out.pattern.splice(start..start, if self.mode.extended { "(?x:" } else { "(?-x:" }.bytes());
            self.emit(")");
        }
        Ok(())
    }

    fn step(&mut self) -> Outcome {
        if !self.rest[0].is_ascii() {
            let (code, length) = self.encoding.decode(self.rest).ok_or("invalid multibyte character")?;
            self.take(length);
            self.emit_character(code, self.encoding);
            return self.commit(self.encoding, "non ASCII character in UTF-8 regexp");
        }
        match self.take(1)[0] {
            b'\\' => return self.escape(),
            b'[' => self.open_class(),
            b']' if self.class_depth > 0 => {
                self.class_depth -= 1;
                self.emit("]");
            }
            byte if self.class_depth > 0 => self.emit([byte]),
            b'#' if self.mode.extended => drop(self.take_while(usize::MAX, |byte| byte != b'\n')),
            b'(' => return self.open_group(),
            b')' => {
                self.mode = self.outer_modes.pop().unwrap_or(self.mode);
                self.emit(")");
            }
            byte => self.emit([byte]),
        }
        Ok(())
    }

    fn open_class(&mut self) {
        if self.class_depth > 0
            && let [b':', rest @ ..] = self.rest
        {
            let negated = rest.starts_with(b"^");
            let rest = &rest[negated.into()..];
            let (name, after) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_lowercase()).count());
            if let Some(after) = after.strip_prefix(b":]") {
                let written = self.take(self.rest.len() - after.len());
                if self.mode.ascii || !self.emit_unicode_class(name, negated) {
                    self.emit([b"[", written].concat());
                }
                return;
            }
        }
        self.class_depth += 1;
        self.emit("[");
        for start in ["^", "]"] {
            if self.eat(start) {
                self.emit(start);
            }
        }
    }

    /// Spells out a class that the engine would limit to ASCII along with `\w`, `\d` and `\s`.
    fn emit_unicode_class(&mut self, name: &[u8], negated: bool) -> bool {
        let members = match &name.to_ascii_lowercase()[..] {
            _ if self.alphabet == Alphabet::Bytes => return false,
            b"word" => r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}",
            b"digit" => r"\p{Nd}",
            b"space" => r"\p{White_Space}",
            _ => return false,
        };
        self.emit(format!("[{}{members}]", if negated { "^" } else { "" }));
        self.keep_dash_literal();
        true
    }

    /// A dash after a set of characters cannot make a range.
    fn keep_dash_literal(&mut self) {
        if self.class_depth > 0 && self.eat("-") {
            self.emit(r"\-");
        }
    }

    fn open_group(&mut self) -> Outcome {
        if self.eat("?#") {
            while !self.eat(")") {
                self.eat("\\");
                self.take(1).first().ok_or("end pattern in group")?;
            }
            self.emit("(?#)");
            return Ok(());
        }
        self.outer_modes.push(self.mode);
        self.emit("(");
        if !matches!(self.rest, [b'?', letter, ..] if letter.is_ascii_alphabetic() || *letter == b'-') {
            return Ok(());
        }
        self.take(1);
        let (mut on, mut off, mut is_on, mut classes) = (String::new(), String::new(), true, ("", ""));
        for &letter in self.take_while(usize::MAX, |byte| byte.is_ascii_alphabetic() || byte == b'-') {
            match letter {
                b'-' => is_on = false,
                b'i' => self.mode.ignores_case = is_on,
                b'x' => self.mode.extended = is_on,
                b'm' => {}
                b'a' if is_on => (self.mode.ascii, classes) = (true, ("P", "")),
                b'd' if is_on => (self.mode.ascii, classes) = (false, ("WDS", "P")),
                b'u' if is_on => (self.mode.ascii, classes) = (false, ("", "WDSP")),
                _ => return Err("undefined group option"),
            }
            if b"imx".contains(&letter) {
                if is_on { &mut on } else { &mut off }.push(letter.into());
            }
        }
        self.emit(format!("?{on}{}-{off}{}", classes.0, classes.1));
        if self.eat(")") {
            // The options last to the end of the group around them.
            self.outer_modes.pop();
            self.emit(")");
        }
        Ok(())
    }

    fn escape(&mut self) -> Outcome {
        let (in_class, is_unicode) = (self.class_depth > 0, self.alphabet == Alphabet::Unicode);
        match *self.rest {
            [] => return Err("too short escape sequence"),
            [0x80..=0xff, ..] => {}
            [b'0' | b'x' | b'c' | b'C' | b'M', ..] | [b'2' | b'3', b'0'..=b'7', b'0'..=b'7', ..] => {
                return self.escaped_character();
            }
            [b'u', ..] => return self.unicode_escape(),
            [b'p' | b'P', b'{', ..] => self.property(),
            [letter, ref after @ ..] => {
                self.take(1);
                match letter {
                    b'b' | b'B' if is_unicode && !in_class && !self.mode.ascii => {
                        self.emit(format!(r"(?-W:\{})", char::from(letter)));
                    }
                    // These two would otherwise bring in `s` and `k` as their other cases.
                    b'W' if is_unicode && in_class && self.mode.ignores_case => self.emit("[^\\w\u{17f}\u{212a}]"),
                    b'y' | b'Y' | b'o' => self.emit([letter]),
                    _ => self.emit([b'\\', letter]),
                }
                if b"wWdDsShH".contains(&letter) {
                    self.keep_dash_literal();
                }
                self.out.marks_start |= letter == b'G';
                self.out.refers_back |=
                    !in_class && matches!((letter, after), (b'1'..=b'9', _) | (b'k' | b'g', [b'<' | b'\'', ..]));
            }
        }
        Ok(())
    }

    fn property(&mut self) {
        self.out.has_property = true;
        let negated = (self.take(2)[0] == b'P') != self.eat("^");
        let name = self.take_while(usize::MAX, |byte| byte != b'}' && byte.is_ascii());
        let is_closed = self.eat("}");
        if !is_closed || !self.emit_unicode_class(name, negated) {
            self.emit(if negated { r"\P{" } else { r"\p{" });
            self.emit(name);
            self.emit(if is_closed { "}" } else { "" });
            self.keep_dash_literal();
        }
    }

    fn unicode_escape(&mut self) -> Outcome {
        self.take(1);
        if !self.eat("{") {
            let (code, 4) = self.number(16, 4) else { return Err("invalid Unicode escape") };
            return self.code_point(code);
        }
        let mut is_empty = true;
        loop {
            self.take_while(usize::MAX, |byte| byte.is_ascii_whitespace());
            match self.number(16, usize::MAX) {
                (_, 0) if !is_empty && self.eat("}") => return Ok(()),
                (_, 0) => return Err("invalid Unicode list"),
                (_, 7..) => return Err("invalid Unicode range"),
                (code, _) => self.code_point(code)?,
            }
            is_empty = false;
        }
    }

    fn code_point(&mut self, code: u32) -> Outcome {
        if char::from_u32(code).ok_or("invalid Unicode range")?.is_ascii() {
            self.emit(format!(r"\x{code:02X}"));
            return Ok(());
        }
        self.emit_character(code, Encoding::UTF_8);
        self.commit(Encoding::UTF_8, "UTF-8 character in non UTF-8 regexp")
    }

    /// Reads as many escaped bytes as make one character.
    fn escaped_character(&mut self) -> Outcome {
        let mut bytes = vec![self.escaped_byte()?];
        if bytes[0].is_ascii() {
            self.emit(format!(r"\x{:02X}", bytes[0]));
            return Ok(());
        }
        let encoding = if self.encoding == Encoding::US_ASCII { Encoding::BINARY } else { self.encoding };
        while matches!(encoding.measure(&bytes), Measure::Incomplete) {
            if !self.eat("\\") {
                return Err("too short escaped multibyte character");
            }
            bytes.push(self.escaped_byte()?);
        }
        self.emit_character(encoding.decode(&bytes).ok_or("invalid multibyte escape")?.0, encoding);
        self.commit(encoding, "escaped non ASCII character in UTF-8 regexp")
    }

    /// Reads what follows a backslash as one byte.
    fn escaped_byte(&mut self) -> Outcome<u8> {
        const SHORT: &str = "too short escape sequence";
        let (mut meta, mut control) = (false, false);
        let byte = loop {
            if matches!(self.rest, [b'0'..=b'7', ..]) {
                break u8::try_from(self.number(8, 3).0).map_err(|_| "invalid escape code")?;
            }
            let (prefix, twice) = match *self.take(1).first().ok_or(SHORT)? {
                b'x' => match self.number(16, 2) {
                    (_, 0) => return Err("invalid hex escape"),
                    (code, _) => break code as u8,
                },
                b'M' if self.eat("-") => (&mut meta, "duplicate meta prefix escape"),
                b'M' => return Err("too short meta escape"),
                b'C' if !self.eat("-") => return Err(SHORT),
                b'C' | b'c' => (&mut control, "duplicate ctrl prefix escape"),
                letter => {
                    let known = br"\ntrfvae".iter().position(|&known| known == letter);
                    break b"\\\n\t\r\x0c\x0b\x07\x1b"[known.ok_or("unexpected escape sequence")?];
                }
            };
            if std::mem::replace(prefix, true) {
                return Err(twice);
            }
            if !self.eat("\\") {
                break *self.take(1).first().filter(|byte| byte.is_ascii()).ok_or(SHORT)?;
            }
        };
        Ok(if control { byte & 0x1f } else { byte } | if meta { 0x80 } else { 0 })
    }
}
