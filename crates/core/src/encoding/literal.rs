//! Strings as Ruby literals: `inspect`, `dump`, and `undump`.

use std::io::Write;

use super::is_printable;
use crate::{encoding, prelude::*, support::check_size};

/// The control characters that have escapes of their own, with the letters.
const ESCAPES: [(u8, u8); 8] =
    [(b'\n', b'n'), (b'\r', b'r'), (b'\t', b't'), (0x0c, b'f'), (0x0b, b'v'), (8, b'b'), (7, b'a'), (0x1b, b'e')];

/// What follows the backslash for a character that has a short escape. `next` is the character after it.
fn short_escape(code: u32, next: impl FnOnce() -> Option<u8>) -> Option<u8> {
    match u8::try_from(code).ok()? {
        byte @ (b'"' | b'\\') => Some(byte),
        b'#' => matches!(next(), Some(b'{' | b'$' | b'@')).then_some(b'#'),
        0x20.. => None,
        byte => ESCAPES.iter().find(|escape| escape.0 == byte).map(|escape| escape.1),
    }
}

fn push_code_escape(out: &mut Vec<u8>, code: u32, is_unicode: bool) {
    // Writing to a vector cannot fail.
    _ = match (code, is_unicode) {
        (..0x100, false) => write!(out, "\\x{code:02X}"),
        (_, false) => write!(out, "\\x{{{code:X}}}"),
        (..0x10000, true) => write!(out, "\\u{code:04X}"),
        (_, true) => write!(out, "\\u{{{code:X}}}"),
    };
}

/// The bytes as `String#inspect` shows them, for a result in the encoding `shown_in`.
pub fn quote(mut rest: &[u8], encoding: Encoding, shown_in: Encoding) -> Vec<u8> {
    let is_plain = |&byte: &u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'#');
    let mut out = Vec::with_capacity(rest.len() + 2);
    out.push(b'"');
    loop {
        if encoding.is_ascii_compatible() {
            let plain;
            (plain, rest) = rest.split_at(rest.iter().take_while(|byte| is_plain(byte)).count());
            out.extend_from_slice(plain);
        }
        if rest.is_empty() {
            out.push(b'"');
            return out;
        }
        let character;
        (character, rest) = rest.split_at(encoding.char_length(rest));
        let Some((code, _)) = encoding.decode(character) else {
            character.iter().for_each(|&byte| push_code_escape(&mut out, byte.into(), false));
            continue;
        };
        match short_escape(code, || Some(encoding.ascii_at(rest)?.0)) {
            Some(letter) if !encoding.is_dummy() || code < 0x20 => out.extend([b'\\', letter]),
            _ if (0x20..0x7f).contains(&code) && !encoding.is_dummy() => out.push(code as u8),
            _ if encoding == shown_in && is_printable(code, encoding) => out.extend_from_slice(character),
            _ => push_code_escape(&mut out, code, encoding.is_unicode()),
        }
    }
}

/// `this.inspect`
#[method(String, "inspect")]
pub fn inspect(vm: &Vm, this: Str) -> Result<Str> {
    let shown_in = encoding::for_inspect(vm);
    let text = quote(this.bytes(), this.encoding(), shown_in);
    check_size(vm, text.len())?;
    Ok(vm.string_in(text, shown_in))
}

/// `this.dump`
#[method(String, "dump")]
pub fn dump(vm: &Vm, this: Str) -> Result<Str> {
    let (mut out, mut rest, encoding) = (vec![b'"'], this.bytes(), this.encoding());
    while let Some(&byte) = rest.first() {
        let wide = if byte >= 0x80 && encoding == Encoding::UTF_8 { encoding.decode(rest) } else { None };
        let (code, length) = wide.unwrap_or((byte.into(), 1));
        rest = &rest[length..];
        match short_escape(code, || rest.first().copied()) {
            Some(letter) => out.extend([b'\\', letter]),
            None if (0x20..0x7f).contains(&code) => out.push(byte),
            None => push_code_escape(&mut out, code, wide.is_some()),
        }
    }
    out.push(b'"');
    if !encoding.is_ascii_compatible() {
        out.extend(format!(".dup.force_encoding(\"{}\")", encoding.name()).bytes());
    }
    check_size(vm, out.len())?;
    Ok(vm.string_in(out, if encoding.is_ascii_compatible() { encoding } else { Encoding::BINARY }))
}

/// Reads what `dump` writes.
#[derive(Default)]
struct Undump<'a> {
    rest: &'a [u8],
    out: Vec<u8>,
    has_unicode_escape: bool,
    has_high_byte: bool,
}

type Undumped<T> = std::result::Result<T, &'static str>;

impl Undump<'_> {
    const MALFORMED: &'static str =
        "invalid dumped string; not wrapped with '\"' nor '\"...\".force_encoding(\"...\")' form";

    fn eat(&mut self, text: &[u8]) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn hex(&mut self, least: usize, most: usize) -> Option<u32> {
        let digits = || self.rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(16));
        let (count, number) = (digits().count(), digits().fold(0, |number, digit| number * 16 + digit));
        self.rest = &self.rest[count..];
        (count >= least).then_some(number)
    }

    fn push_code(&mut self, code: Option<u32>) -> Undumped<()> {
        let code = code.ok_or("invalid Unicode escape")?;
        let fault = if code > 0x10ffff { "invalid Unicode codepoint (too large)" } else { "invalid Unicode codepoint" };
        self.out.extend(Encoding::UTF_8.encode(code).ok_or(fault)?);
        Ok(())
    }

    fn unicode_escape(&mut self) -> Undumped<()> {
        self.has_unicode_escape = true;
        if !self.eat(b"{") {
            let code = self.hex(4, 4);
            return self.push_code(code);
        }
        loop {
            self.rest = self.rest.trim_ascii_start();
            if self.rest.is_empty() {
                return Err("unterminated Unicode escape");
            } else if self.eat(b"}") {
                return Ok(());
            }
            let code = self.hex(1, 6).filter(|_| !self.rest.first().is_some_and(u8::is_ascii_hexdigit));
            self.push_code(code)?;
        }
    }

    fn escape(&mut self) -> Undumped<()> {
        let letter = *self.rest.split_off_first().ok_or("invalid escape")?;
        match (letter, ESCAPES.iter().find(|escape| escape.1 == letter)) {
            (_, Some(&(byte, _))) => self.out.push(byte),
            (b'"' | b'\\' | b'#', _) => self.out.push(letter),
            (b'u', _) => self.unicode_escape()?,
            (b'x', _) => {
                let byte = self.hex(2, 2).ok_or("invalid hex escape")? as u8;
                self.has_high_byte |= !byte.is_ascii();
                self.out.push(byte);
            }
            _ => self.out.extend([b'\\', letter]),
        }
        if self.has_high_byte && self.has_unicode_escape {
            Err("hex escape and Unicode escape are mixed")
        } else {
            Ok(())
        }
    }

    /// Reads it all, and returns the encoding if the text settles it.
    fn read(&mut self) -> Undumped<Option<Encoding>> {
        if !self.rest.is_ascii() {
            return Err("non-ASCII character detected");
        } else if self.rest.contains(&0) {
            return Err("string contains null byte");
        } else if self.rest.len() < 2 || !self.eat(b"\"") {
            return Err(Self::MALFORMED);
        }
        loop {
            match *self.rest.split_off_first().ok_or("unterminated dumped string")? {
                b'"' => break,
                b'\\' => self.escape()?,
                byte => self.out.push(byte),
            }
        }
        if self.rest.is_empty() {
            return Ok(self.has_unicode_escape.then_some(Encoding::UTF_8));
        } else if self.has_unicode_escape {
            return Err("dumped string contained Unicode escape but used force_encoding");
        }
        self.eat(b".dup");
        let name = self.rest.strip_prefix(b".force_encoding(\"").and_then(|rest| rest.strip_suffix(b"\")"));
        let name = name.filter(|name| !name.contains(&b'"')).ok_or(Self::MALFORMED)?;
        Encoding::named(name).map(Some).ok_or("dumped string has unknown encoding name")
    }
}

#[method(String, "undump")]
fn undump(vm: &Vm, this: Str) -> Result<Str> {
    encoding::check_ascii_compatible(vm, this)?;
    let mut reader = Undump { rest: this.bytes(), ..Undump::default() };
    let encoding = reader.read().map_err(|fault| vm.runtime_error(fault))?;
    Ok(vm.string_in(reader.out, encoding.unwrap_or(this.encoding())))
}
