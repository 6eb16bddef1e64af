//! `strptime`: reading the fields of a date by a format.

use std::ops::{Range, RangeInclusive};

use vernacular_core::{
    numeric::number_value,
    prelude::*,
    time::{
        calendar::{MONTHS, WEEKDAYS},
        strftime::expansion,
    },
};
use vernacular_numeric::{BigInt, BinaryOp, Limit, Number, Rational, parse};

use super::zone::date_zone_offset;

/// Each function that reads gives `None` if the text does not fit.
#[derive(Default)]
struct Reader<'a> {
    text: &'a [u8],
    position: usize,
    fields: Vec<(&'static str, Number)>,
    zone: Option<Range<usize>>,
    century: Option<Number>,
    /// What AM or PM adds to the hour.
    half_day: Option<i64>,
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Whether a format starts with digits, in which case the field before it has to stop at its usual width.
fn starts_with_number(format: &[u8]) -> bool {
    match format {
        [b'%', b'E' | b'O', letter, ..] | [b'%', letter, ..] => b"CDdeFGgHIjkLlMmNQRrSsTUuVvWwXxYy".contains(letter),
        _ => format.first().is_some_and(u8::is_ascii_digit),
    }
}

/// The letter of a directive, past any modifier, and the format after it.
fn directive_letter(format: &[u8]) -> Option<(u8, &[u8])> {
    match *format {
        [b'E', letter, ref rest @ ..] if b"cCxXyY".contains(&letter) => Some((letter, rest)),
        [b'O', letter, ref rest @ ..] if b"deHImMSuUVwWy".contains(&letter) => Some((letter, rest)),
        [b':', b'z', ref rest @ ..] | [b':', b':', b'z', ref rest @ ..] | [b':', b':', b':', b'z', ref rest @ ..] => {
            Some((b'z', rest))
        }
        [letter, ref rest @ ..] => Some((letter, rest)),
        [] => None,
    }
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    fn take(&mut self, most: usize, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take(most).take_while(|byte| test(byte)).count();
        self.position += length;
        &rest[..length]
    }

    /// Passes over a word in either case, if it is next.
    fn eat(&mut self, word: &str) -> bool {
        let found = self.rest().get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word.as_bytes()));
        self.position += if found { word.len() } else { 0 };
        found
    }

    fn digits(&mut self, most: usize) -> Option<&'a [u8]> {
        Some(self.take(most, u8::is_ascii_digit)).filter(|digits| !digits.is_empty())
    }

    /// A number and how many digits it has.
    fn signed(&mut self, most: usize) -> Option<(Number, usize)> {
        let is_negative = !self.eat("+") && self.eat("-");
        let digits = self.digits(most)?;
        let size = parse::to_i(digits, Some(10));
        Some((if is_negative { size.neg() } else { size }, digits.len()))
    }

    fn set(&mut self, name: &'static str, value: impl Into<Number>) {
        self.fields.push((name, value.into()));
    }

    fn bounded(&mut self, name: &'static str, most: usize, range: RangeInclusive<i64>) -> Option<i64> {
        let value = self.digits(most)?.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        self.set(name, value);
        range.contains(&value).then_some(value)
    }

    /// Two digits, or a space and one.
    fn padded(&mut self, name: &'static str, range: RangeInclusive<i64>) -> Option<i64> {
        let most = if self.eat(" ") { 1 } else { 2 };
        self.bounded(name, most, range)
    }

    fn name(&mut self, field: &'static str, names: &[&str], first: i64) -> Option<()> {
        let index = names.iter().position(|name| self.eat(name) || self.eat(&name[..3]))?;
        self.set(field, first + index as i64);
        Some(())
    }

    fn zone(&mut self) -> Option<()> {
        let start = self.position;
        let _ = self.eat("gmt") || self.eat("utc") || self.eat("ut");
        if (self.eat("+") || self.eat("-")) && self.digits(usize::MAX).is_some() {
            for separators in [&b",.:"[..], b":"] {
                if matches!(self.rest(), [separator, b'0'..=b'9', ..] if separators.contains(separator)) {
                    self.position += 1;
                    self.digits(usize::MAX);
                }
            }
        } else {
            self.position = start;
            let words = self.take(usize::MAX, |byte| byte.is_ascii_alphabetic() || b". ".contains(byte));
            let words = String::from_utf8_lossy(words).to_ascii_lowercase();
            self.position = start;
            match ["standard time", "daylight time"].iter().find_map(|end| Some(words.rfind(end)? + end.len())) {
                Some(length) => self.position += length,
                None if self.take(usize::MAX, u8::is_ascii_alphabetic).is_empty() => return None,
                None if !self.eat(" dst") && self.rest().first().is_some_and(u8::is_ascii_digit) => return None,
                None => {}
            }
        }
        self.zone = Some(start..self.position);
        Some(())
    }

    /// Reads one directive. `is_crowded` says that digits come straight after it.
    fn directive(&mut self, letter: u8, is_crowded: bool) -> Option<()> {
        let width = |usual| if is_crowded { usual } else { usize::MAX };
        match letter {
            b'A' | b'a' => self.name("wday", &WEEKDAYS, 0)?,
            b'B' | b'b' | b'h' => self.name("mon", &MONTHS, 1)?,
            b'C' => self.century = Some(self.signed(width(2))?.0),
            b'Y' | b'G' => {
                let year = self.signed(width(4))?.0;
                self.set(if letter == b'Y' { "year" } else { "cwyear" }, year);
                self.century = None;
            }
            b'y' | b'g' => {
                let year = self.bounded(if letter == b'y' { "year" } else { "cwyear" }, 2, 0..=99)?;
                self.century.get_or_insert(Number::Int(if year >= 69 { 19 } else { 20 }));
            }
            b'm' => _ = self.bounded("mon", 2, 1..=12)?,
            b'd' | b'e' => _ = self.padded("mday", 1..=31)?,
            b'j' => _ = self.bounded("yday", 3, 1..=366)?,
            b'H' | b'k' => _ = self.padded("hour", 0..=24)?,
            b'I' | b'l' => _ = self.padded("hour", 1..=12)?,
            b'M' => _ = self.bounded("min", 2, 0..=59)?,
            b'S' => _ = self.bounded("sec", 2, 0..=60)?,
            b'U' => _ = self.padded("wnum0", 0..=53)?,
            b'W' => _ = self.padded("wnum1", 0..=53)?,
            b'V' => _ = self.bounded("cweek", 2, 1..=53)?,
            b'u' => _ = self.bounded("cwday", 1, 1..=7)?,
            b'w' => _ = self.bounded("wday", 1, 0..=6)?,
            b'L' | b'N' => {
                let (value, digits) = self.signed(width(if letter == b'L' { 3 } else { 9 }))?;
                self.set("sec_fraction", decimal(&value, digits)?);
            }
            b's' | b'Q' => {
                let value = self.signed(usize::MAX)?.0;
                self.set("seconds", if letter == b's' { value } else { decimal(&value, 3)? });
            }
            b'P' | b'p' => {
                let index = ["am", "pm", "a.m.", "p.m."].iter().position(|word| self.eat(word))?;
                self.half_day = Some(index as i64 % 2 * 12);
            }
            b'n' | b't' => _ = self.take(usize::MAX, is_space),
            b'Z' | b'z' => self.zone()?,
            b'v' => self.read(b"%e-%b-%Y")?,
            b'%' => self.eat("%").then_some(())?,
            _ => match expansion(letter) {
                Some(format) => self.read(format.as_bytes())?,
                None => self.rest().starts_with(&[b'%', letter]).then(|| self.position += 2)?,
            },
        }
        Some(())
    }

    fn read(&mut self, mut format: &[u8]) -> Option<()> {
        while let [byte, rest @ ..] = format {
            format = rest;
            if is_space(byte) {
                self.take(usize::MAX, is_space);
            } else if let Some((letter, after)) = directive_letter(rest).filter(|_| *byte == b'%') {
                format = after;
                self.directive(letter, starts_with_number(after))?;
            } else if self.take(1, |next| next == byte).is_empty() {
                return None;
            }
        }
        Some(())
    }

    /// A field, with the century or the half of the day added in.
    fn completed(&self, name: &str, value: &Number) -> Option<Number> {
        match (name, value, &self.century, self.half_day) {
            ("year" | "cwyear", _, Some(century), _) => {
                let base = century.binary(BinaryOp::Mul, &100.into(), Limit::RUBY).ok()?;
                base.binary(BinaryOp::Add, value, Limit::RUBY).ok()
            }
            ("hour", Number::Int(hour), _, Some(half_day)) => Some((hour % 12 + half_day).into()),
            _ => Some(value.clone()),
        }
    }
}

/// An integer with the point moved so many places to the left.
fn decimal(value: &Number, places: usize) -> Option<Number> {
    Some(Rational::new(value.as_integer()?.into_owned(), BigInt::from(10).pow(places as u32)).ok()?.into())
}

/// The fields as a hash, or nil.
#[primitive]
fn date_strptime(vm: &Vm, ToStr(text): ToStr, ToStr(format): ToStr) -> Result<Option<Hash>> {
    for (string, name) in [(text, "string"), (format, "format")] {
        if !string.encoding().is_ascii_compatible() {
            return Err(vm.argument_error(format!("invalid {name} (not ASCII compatible)")));
        }
    }
    let mut reader = Reader { text: text.bytes(), ..Reader::default() };
    if reader.read(format.bytes()).is_none() {
        return Ok(None);
    }
    let found = vm.hash();
    for (name, value) in &reader.fields {
        found.insert(vm, vm.symbol(name), reader.completed(name, value).map(|value| number_value(vm, value)))?;
    }
    if let Some(zone) = reader.zone.clone().map(|range| text.slice(vm, range)) {
        found.insert(vm, vm.symbol("zone"), zone)?;
        found.insert(vm, vm.symbol("offset"), date_zone_offset(vm, zone).into_value(vm)?)?;
    }
    if !reader.rest().is_empty() {
        found.insert(vm, vm.symbol("leftover"), text.slice(vm, reader.position..text.len()))?;
    }
    Ok(Some(found))
}
