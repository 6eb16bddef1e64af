//! `sprintf`: reading directives, and formatting text. Numbers are in the files beside this one.

mod float;
mod integer;

use super::{character, check_size};
use crate::{encoding::check_ascii_compatible, numeric::conversion, prelude::*};

/// A directive's flags, width and precision.
#[derive(Clone, Copy, Default)]
struct Style {
    left: bool,
    zeros: bool,
    plus: bool,
    space: bool,
    alternate: bool,
    width: Option<usize>,
    precision: Option<usize>,
}

impl Style {
    fn sign(self, is_negative: bool) -> &'static str {
        match (is_negative, self.plus, self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }
}

/// A number in parts, so that padding can go between its prefix and its digits.
struct Numeral {
    prefix: String,
    digits: String,
    /// What the `0` flag pads with, if it applies.
    filler: Option<u8>,
}

/// How directives have picked their arguments so far. The ways cannot be mixed.
#[derive(Clone, Copy, PartialEq)]
enum Picking {
    /// In order, and this many.
    Next(usize),
    Numbered,
    Named,
}

struct Formatter<'a> {
    vm: &'a Vm,
    format: Str,
    offset: usize,
    args: &'a [Value],
    picking: Picking,
    names: Option<Hash>,
    out: Str,
}

impl Formatter<'_> {
    fn fail<T>(&self, message: impl AsRef<[u8]>) -> Result<T> {
        Err(self.vm.argument_error(message))
    }

    fn peek(&self) -> Option<u8> {
        self.format.bytes().get(self.offset).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    fn number(&mut self, what: &str) -> Result<usize> {
        let mut number = 0;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            (number, self.offset) = (number * 10 + usize::from(digit - b'0'), self.offset + 1);
            if number > i32::MAX as usize {
                return self.fail(format!("{what} too big"));
            }
        }
        if self.peek().is_some() { Ok(number) } else { self.fail("malformed format string - %*[0-9]") }
    }

    fn argument(&self, index: usize) -> Result {
        self.args.get(index).map_or_else(|| self.fail("too few arguments"), |&value| Ok(value))
    }

    fn next_argument(&mut self) -> Result {
        match self.picking {
            Picking::Next(index) => {
                self.picking = Picking::Next(index + 1);
                self.argument(index)
            }
            Picking::Numbered => self.fail("unnumbered(1) mixed with numbered"),
            Picking::Named => self.fail("unnumbered(1) mixed with named"),
        }
    }

    fn numbered_argument(&mut self, number: usize) -> Result {
        match std::mem::replace(&mut self.picking, Picking::Numbered) {
            Picking::Next(taken @ 1..) => self.fail(format!("numbered({number}) after unnumbered({taken})")),
            Picking::Named => self.fail(format!("numbered({number}) after named")),
            _ if number == 0 => self.fail("invalid index - 0$"),
            _ => self.argument(number - 1),
        }
    }

    /// Reads `<name>` or `{name}`, brackets and all.
    fn bracketed(&mut self, closer: u8) -> Result<Str> {
        let length = self.format.bytes()[self.offset..].iter().position(|&byte| byte == closer);
        let Some(length) = length else { return self.fail("malformed name - unmatched parenthesis") };
        self.offset += length + 1;
        Ok(self.format.slice(self.vm, self.offset - length - 1..self.offset))
    }

    fn named_argument(&mut self, bracketed: Str) -> Result {
        let vm = self.vm;
        match std::mem::replace(&mut self.picking, Picking::Named) {
            Picking::Next(taken @ 1..) => return self.fail(format!("named{bracketed} after unnumbered({taken})")),
            Picking::Numbered => return self.fail(format!("named{bracketed} after numbered")),
            _ => {}
        }
        if let (None, &[only]) = (self.names, self.args) {
            self.names = vm.try_convert(only, "Hash", "to_hash", Value::as_hash)?;
        }
        let Some(hash) = self.names else { return self.fail("one hash required") };
        let key = vm.intern_in(&bracketed.bytes()[1..bracketed.len() - 1], bracketed.encoding()).value();
        if let Some(value) = hash.get(vm, key)? {
            return Ok(value);
        }
        vm.call(hash, "default", &[key])?.non_nil().ok_or_else(|| {
            let message = vm.string_in([b"key", bracketed.bytes(), b" not found"].concat(), bracketed.encoding());
            let details = [("message", message.value()), ("receiver", hash.value()), ("key", key)];
            vm.error_with(vm.classes.key_error, "", &details)
        })
    }

    /// The argument of a `*` that has just been read.
    fn starred(&mut self) -> Result<i32> {
        let (start, number) = (self.offset, self.number("val")?);
        let value = if self.eat(b'$') {
            self.numbered_argument(number)?
        } else {
            self.offset = start;
            self.next_argument()?
        };
        crate::support::to_i32(self.vm, value)
    }

    /// Reads and carries out what follows a `%`.
    fn directive(&mut self) -> Result<()> {
        let (vm, start) = (self.vm, self.offset);
        let (mut style, mut has_precision) = (Style::default(), false);
        let (mut value, mut name): (Option<Value>, Option<Str>) = (None, None);
        let conversion = loop {
            let Some(byte) = self.peek() else {
                let is_bare = self.offset == start;
                return self.fail(if is_bare {
                    "incomplete format specifier; use %% (double %) instead"
                } else {
                    "malformed format string"
                });
            };
            match byte {
                b' ' | b'#' | b'+' | b'-' | b'0' => {
                    if has_precision || style.width.is_some() {
                        return self.fail(if has_precision { "flag after precision" } else { "flag after width" });
                    }
                    self.offset += 1;
                    *match byte {
                        b' ' => &mut style.space,
                        b'#' => &mut style.alternate,
                        b'+' => &mut style.plus,
                        b'-' => &mut style.left,
                        _ => &mut style.zeros,
                    } = true;
                }
                b'1'..=b'9' | b'*' => {
                    let number = if self.eat(b'*') { None } else { Some(self.number("width")?) };
                    if let Some(number) = number.filter(|_| self.eat(b'$')) {
                        if value.is_some() {
                            return self.fail(format!("value given twice - {number}$"));
                        }
                        value = Some(self.numbered_argument(number)?);
                    } else if has_precision || style.width.is_some() {
                        return self.fail(if style.width.is_some() {
                            "width given twice"
                        } else {
                            "width after precision"
                        });
                    } else {
                        let width = number.map_or_else(|| self.starred(), |number| Ok(number as i32))?;
                        style.left |= width < 0;
                        style.width =
                            Some(width.checked_abs().map_or_else(|| self.fail("width too big"), Ok)? as usize);
                    }
                }
                b'.' if has_precision => return self.fail("precision given twice"),
                b'.' => {
                    (has_precision, self.offset) = (true, self.offset + 1);
                    style.precision =
                        if self.eat(b'*') { self.starred()?.try_into().ok() } else { Some(self.number("precision")?) };
                }
                b'<' | b'{' => {
                    let bracketed = self.bracketed(if byte == b'<' { b'>' } else { b'}' })?;
                    if let Some(earlier) = name.replace(bracketed) {
                        return self.fail(format!("named{bracketed} after named {earlier}"));
                    }
                    value = Some(self.named_argument(bracketed)?);
                    if byte == b'{' {
                        break b's';
                    }
                }
                _ => {
                    self.offset += 1;
                    break byte;
                }
            }
        };
        match conversion {
            b'%' if self.offset == start + 1
                || self.offset > start + 1 && self.format.bytes()[self.offset - 2] == b'$' =>
            {
                return self.push(b"%");
            }
            b'%' => return self.fail("invalid format character - %"),
            _ if b"cspdiuxXobBfeEgGaA".contains(&conversion) => {}
            b' '..=b'~' => return self.fail(format!("malformed format string - %{}", conversion as char)),
            _ => return self.fail("malformed format string"),
        }
        let value = value.map_or_else(|| self.next_argument(), Ok)?;
        match conversion {
            b's' => self.push_text(vm.to_s(value)?, style),
            b'p' => self.push_text(vm.inspect(value)?, style),
            b'c' => self.push_text(self.character(value)?, Style { precision: Some(1), ..style }),
            _ => {
                check_size(vm, style.precision.unwrap_or(0))?;
                let numeral = match conversion {
                    b'f' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => float::numeral(vm, value, conversion, style)?,
                    _ => integer::numeral(conversion::to_integer(vm, value)?, conversion, style),
                };
                self.push_numeral(numeral, style)
            }
        }
    }

    fn character(&self, value: Value) -> Result<Str> {
        let vm = self.vm;
        if let Some(text) = vm.try_str(value)? {
            return Ok(text);
        }
        let (code, encoding) = match (vm.to_i64(value)?, self.out.encoding()) {
            (..0, _) => return self.fail("invalid character"),
            (code @ 0x80..=0xff, Encoding::US_ASCII) => (code, Encoding::BINARY),
            (code @ 0x110000.., Encoding::UTF_8) if code <= i32::MAX.into() => return self.fail("invalid character"),
            other => other,
        };
        Ok(vm.string_in(character(vm, vm.integer(code), encoding)?, encoding))
    }

    fn push(&self, bytes: &[u8]) -> Result<()> {
        check_size(self.vm, self.out.len() + bytes.len())?;
        self.out.push_bytes(bytes);
        Ok(())
    }

    fn pad(&self, byte: u8, count: usize) -> Result<()> {
        if count > 0 {
            check_size(self.vm, self.out.len() + count)?;
            self.out.push_repeated(byte, count);
        }
        Ok(())
    }

    fn push_text(&self, mut text: Str, style: Style) -> Result<()> {
        if let Some(end) = style.precision.and_then(|count| text.byte_offset(count)) {
            text = text.slice(self.vm, 0..end);
        }
        let missing = style.width.map_or(0, |width| width.saturating_sub(text.char_count()));
        self.pad(b' ', if style.left { 0 } else { missing })?;
        self.out.append(self.vm, text)?;
        self.pad(b' ', if style.left { missing } else { 0 })
    }

    fn push_numeral(&self, Numeral { prefix, digits, filler }: Numeral, style: Style) -> Result<()> {
        let missing = style.width.unwrap_or(0).saturating_sub(prefix.len() + digits.len());
        let (before, between, after) = match filler {
            _ if style.left => (0, 0, missing),
            Some(_) if style.zeros => (0, missing, 0),
            _ => (missing, 0, 0),
        };
        self.pad(b' ', before)?;
        self.push(prefix.as_bytes())?;
        self.pad(filler.unwrap_or(b'0'), between)?;
        self.push(digits.as_bytes())?;
        self.pad(b' ', after)
    }
}

/// `sprintf(format, *args)`. The arguments must stay where they are while Ruby code runs.
pub fn sprintf(vm: &Vm, format: Str, args: &[Value]) -> Result<Str> {
    check_ascii_compatible(vm, format)?;
    let format = if format.value().is_frozen() { format } else { format.copy(vm) };
    let out = vm.string_with_capacity(format.len() + 16, format.encoding());
    let mut formatter = Formatter { vm, format, offset: 0, args, picking: Picking::Next(0), names: None, out };
    while formatter.offset < format.len() {
        let rest = &format.bytes()[formatter.offset..];
        let plain = memchr::memchr(b'%', rest).unwrap_or(rest.len());
        if out.encoding() == format.encoding() {
            formatter.push(&rest[..plain])?;
        } else {
            out.append(vm, vm.string_in(&rest[..plain], format.encoding()))?;
        }
        formatter.offset += plain;
        if formatter.eat(b'%') {
            formatter.directive()?;
        }
    }
    if let Picking::Next(used) = formatter.picking
        && used < args.len()
        && !matches!(args, [only] if only.as_hash().is_some())
    {
        const COMPLAINT: &str = "too many arguments for format string";
        if vm.global("$DEBUG")?.is_truthy() {
            return formatter.fail(COMPLAINT);
        } else if vm.is_verbose() {
            vm.warn(COMPLAINT)?;
        }
    }
    Ok(out)
}

#[method(Kernel, "sprintf", "format", module_function)]
fn format(vm: &Vm, _: Value, args: Args) -> Result<Str> {
    match *args {
        [] => Err(vm.argument_error("too few arguments")),
        [format, ref rest @ ..] => sprintf(vm, vm.to_str(format)?, rest),
    }
}

#[method(String, "%")]
fn interpolate(vm: &Vm, this: Str, argument: Value) -> Result<Str> {
    match vm.try_array(argument)? {
        Some(args) => {
            // Converting one argument may change the array, and only a live array keeps the others alive.
            let args = crate::support::copy(vm, args);
            let formatted = sprintf(vm, this, args.as_slice());
            std::hint::black_box(args);
            formatted
        }
        None => sprintf(vm, this, &[argument]),
    }
}
