//! `strftime`, for `Time` and `Date` alike.

use std::io::Write;

use vernacular_numeric::{BigInt, BinaryOp, Number, Rounding};

use super::{
    BILLION,
    calendar::{Civil, MONTHS, WEEKDAYS},
    exactly, small, split,
};
use crate::{prelude::*, system::errno};

/// What a format is filled in from.
pub struct Subject<'a> {
    /// The local date and time.
    pub civil: &'a Civil,
    /// The moment, in nanoseconds since 1970.
    pub nanos: &'a Number,
    /// Seconds east of UTC.
    pub offset: i64,
    /// The year and week of ISO 8601.
    pub iso_week: &'a dyn Fn() -> (Number, i64),
    /// The zone's abbreviation.
    pub zone: &'a dyn Fn() -> Result<Vec<u8>>,
    /// Whose rules apply.
    pub dialect: Dialect,
}

/// The few ways in which formats differ.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// A Time with an offset.
    Time,
    /// A Time in UTC, which `%-z` shows as `-0000`.
    Utc,
    /// A Date, which also has `%Q` and `%+`.
    Date,
}

/// What comes between `%` and the letter.
#[derive(Default)]
struct Flags {
    unpadded: bool,
    upper_case: bool,
    other_case: bool,
    padding: Option<u8>,
    width: Option<usize>,
    colons: usize,
}

enum Piece<'a> {
    /// With its usual width and padding.
    Number(Number, usize, u8),
    Name(&'a str),
    /// Short for another format.
    Format(&'static str),
}

/// The format that a directive is short for.
pub fn expansion(letter: u8) -> Option<&'static str> {
    Some(match letter {
        b'c' => "%a %b %e %H:%M:%S %Y",
        b'D' | b'x' => "%m/%d/%y",
        b'F' => "%Y-%m-%d",
        b'T' | b'X' => "%H:%M:%S",
        b'R' => "%H:%M",
        b'r' => "%I:%M:%S %p",
        b'v' => "%e-%^b-%Y",
        b'+' => "%a %b %e %H:%M:%S %Z %Y",
        _ => return None,
    })
}

impl Flags {
    /// Reads the flags and the letter, and gives the text after them.
    #[inline(always)]
    fn read(mut text: &[u8]) -> Option<(Flags, u8, &[u8])> {
        let mut flags = Flags::default();
        while let [flag @ (b'-' | b'^' | b'#' | b'_' | b'0'), rest @ ..] = text {
            match flag {
                b'-' => flags.unpadded = true,
                b'^' => flags.upper_case = true,
                b'#' => flags.other_case = true,
                _ => flags.padding = Some(if *flag == b'0' { b'0' } else { b' ' }),
            }
            text = rest;
        }
        while let [digit @ b'0'..=b'9', rest @ ..] = text {
            flags.width = Some(flags.width.unwrap_or(0).saturating_mul(10).saturating_add(usize::from(digit - b'0')));
            text = rest;
        }
        flags.colons = text.iter().take_while(|&&byte| byte == b':').count();
        match text[flags.colons..] {
            [b'z', ref rest @ ..] if flags.colons <= 3 => Some((flags, b'z', rest)),
            _ if flags.colons > 0 => None,
            [b'E', letter, ref rest @ ..] if b"cCxXyY".contains(&letter) => Some((flags, letter, rest)),
            [b'O', letter, ref rest @ ..] if b"deHkIlmMSuUVwWy".contains(&letter) => Some((flags, letter, rest)),
            [letter, ref rest @ ..] => Some((flags, letter, rest)),
            [] => None,
        }
    }

    /// Pads what was written from `start` on.
    fn pad(&self, out: &mut Vec<u8>, start: usize) {
        pad_end(out, out.len() - start, "", self.width.unwrap_or(0), self.padding.unwrap_or(b' '));
    }
}

/// Pads the `length` bytes at the end to a width. Zeros go after the sign.
fn pad_end(out: &mut Vec<u8>, length: usize, sign: &str, width: usize, padding: u8) {
    if length < width {
        let at = out.len() - length + if padding == b'0' { sign.len() } else { 0 };
        out.splice(at..at, std::iter::repeat_n(padding, width - length));
    }
}

#[inline]
fn write_number(out: &mut Vec<u8>, sign: &str, size: &Number, width: usize, padding: u8) {
    let start = out.len();
    out.extend(sign.as_bytes());
    match *size {
        Number::Int(small @ 0..100) if padding == b'0' && width == sign.len() + 2 => out.extend(two_digits(small)),
        // Writing to memory cannot fail.
        _ => drop(write!(out, "{size}")),
    }
    pad_end(out, out.len() - start, sign, width, padding);
}

/// `%FT%T`, for a year of four digits.
#[inline(always)]
pub(super) fn date_and_time(civil: &Civil) -> Option<[u8; 19]> {
    let &Civil { year: Number::Int(year @ 0..10_000), month, day, hour, minute, second, .. } = civil else {
        return None;
    };
    let mut text = *b"yyyy-mm-ddThh:mm:ss";
    for (at, number) in [(0, year / 100), (2, year % 100), (5, month), (8, day), (11, hour), (14, minute), (17, second)]
    {
        text[at..at + 2].copy_from_slice(&two_digits(number));
    }
    Some(text)
}

pub(super) fn two_digits(number: i64) -> [u8; 2] {
    [b'0' + number as u8 / 10, b'0' + number as u8 % 10]
}

/// Writes so many digits of a fraction of a second.
pub(super) fn write_fraction(out: &mut Vec<u8>, nanos: &Number, digits: usize) {
    let end = out.len() + digits;
    match nanos {
        Number::Rational(_) if digits > 9 => {
            let scaled = exactly(nanos, BinaryOp::Mul, &BigInt::from(10).pow(digits as u32 - 9).into());
            write_number(out, "", &split(&scaled, 1).0, digits, b'0');
        }
        _ => write_number(out, "", &small(nanos, Rounding::Floor).into(), 9, b'0'),
    }
    out.resize(end, b'0');
}

impl Subject<'_> {
    fn piece(&self, letter: u8) -> Option<Piece<'static>> {
        let Civil { year, month, day, hour, minute, second, weekday, year_day, .. } = self.civil;
        let zeros = |value: i64, width| Piece::Number(value.into(), width, b'0');
        let spaces = |value: i64| Piece::Number(value.into(), 2, b' ');
        let full_year = |year: Number| Piece::Number(year.clone(), 4 + usize::from(year.is_negative()), b'0');
        let (weekday_name, month_name) = (WEEKDAYS.get(*weekday as usize)?, MONTHS.get((month - 1) as usize)?);
        let (days_since_monday, is_date) = ((weekday + 6) % 7, self.dialect == Dialect::Date);
        Some(match letter {
            b'Y' => full_year(year.clone()),
            b'G' => full_year((self.iso_week)().0),
            b'C' => Piece::Number(split(year, 100).0, 2, b'0'),
            b'y' => Piece::Number(split(year, 100).1, 2, b'0'),
            b'g' => Piece::Number(split(&(self.iso_week)().0, 100).1, 2, b'0'),
            b'm' => zeros(*month, 2),
            b'd' => zeros(*day, 2),
            b'e' => spaces(*day),
            b'j' => zeros(*year_day, 3),
            b'H' => zeros(*hour, 2),
            b'k' => spaces(*hour),
            b'I' => zeros((hour + 11) % 12 + 1, 2),
            b'l' => spaces((hour + 11) % 12 + 1),
            b'M' => zeros(*minute, 2),
            b'S' => zeros(*second, 2),
            b's' => Piece::Number(split(self.nanos, BILLION).0, 1, b'0'),
            b'Q' if is_date => Piece::Number(split(self.nanos, BILLION / 1000).0, 1, b'0'),
            b'u' => zeros(days_since_monday + 1, 1),
            b'w' => zeros(*weekday, 1),
            b'U' => zeros((year_day + 6 - weekday) / 7, 2),
            b'W' => zeros((year_day + 6 - days_since_monday) / 7, 2),
            b'V' => zeros((self.iso_week)().1, 2),
            b'A' => Piece::Name(weekday_name),
            b'a' => Piece::Name(&weekday_name[..3]),
            b'B' => Piece::Name(month_name),
            b'b' | b'h' => Piece::Name(&month_name[..3]),
            b'p' => Piece::Name(if *hour < 12 { "AM" } else { "PM" }),
            b'P' => Piece::Name(if *hour < 12 { "am" } else { "pm" }),
            b'n' => Piece::Name("\n"),
            b't' => Piece::Name("\t"),
            b'%' => Piece::Name("%"),
            b'v' if !is_date => Piece::Format("%e-%^b-%4Y"),
            b'+' if !is_date => return None,
            _ => Piece::Format(expansion(letter)?),
        })
    }

    fn write_offset(&self, out: &mut Vec<u8>, flags: &Flags) {
        let size = self.offset.abs();
        let (hours, minutes, seconds) = (size / 3600, size / 60 % 60, size % 60);
        let ([m1, m2], [s1, s2]) = (two_digits(minutes), two_digits(seconds));
        let tail = &[b':', m1, m2, b':', s1, s2][match flags.colons {
            0 => 1..3,
            3 if minutes == 0 && seconds == 0 => 0..0,
            1 | 3 if flags.colons == 1 || seconds == 0 => 0..3,
            _ => 0..6,
        }];
        let sign = if self.offset < 0 || flags.unpadded && self.dialect == Dialect::Utc { "-" } else { "+" };
        let least = if flags.unpadded && self.dialect == Dialect::Date { 2 } else { 3 };
        let width = flags.width.unwrap_or(0).saturating_sub(tail.len()).max(least);
        write_number(out, sign, &hours.into(), width, flags.padding.unwrap_or(b'0'));
        out.extend(tail);
    }

    /// Writes `%F`, `%T` or `%Y`, if that is simple.
    #[inline(always)]
    fn write_plain(&self, out: &mut Vec<u8>, letter: u8) -> bool {
        let part = match letter {
            b'F' => 0..10,
            b'T' => 11..19,
            _ => 0..4,
        };
        date_and_time(self.civil).map(|text| out.extend_from_slice(&text[part])).is_some()
    }

    /// Writes one directive, unless there is none with that letter.
    fn write_directive(&self, vm: &Vm, out: &mut Vec<u8>, flags: &Flags, letter: u8) -> Result<bool> {
        let (start, mut pads) = (out.len(), !flags.unpadded);
        if letter == b'z' {
            self.write_offset(out, flags);
            return Ok(true);
        }
        match (letter, self.piece(letter)) {
            (b'L', _) => write_fraction(out, &self.civil.nanos, flags.width.unwrap_or(3)),
            (b'N', _) => write_fraction(out, &self.civil.nanos, flags.width.unwrap_or(9)),
            (b'Z', _) => {
                out.extend((self.zone)()?);
                pads &= out.len() > start;
            }
            (_, Some(Piece::Number(value, width, padding))) => {
                let width = if flags.unpadded { 0 } else { flags.width.unwrap_or(width) };
                let sign = if value.is_negative() { "-" } else { "" };
                write_number(out, sign, &value.abs(), width, flags.padding.unwrap_or(padding));
            }
            (_, Some(Piece::Name(name))) => out.extend(name.as_bytes()),
            (_, Some(Piece::Format(format))) => {
                self.write(vm, out, format.as_bytes())?;
                pads |= self.dialect != Dialect::Date;
            }
            (_, None) => return Ok(false),
        }
        if flags.other_case && matches!(letter, b'p' | b'Z') {
            out[start..].make_ascii_lowercase();
        } else if flags.upper_case || flags.other_case && expansion(letter).is_none() {
            out[start..].make_ascii_uppercase();
        }
        if pads {
            flags.pad(out, start);
        }
        Ok(true)
    }

    /// Appends a format, filled in. What is not a directive stays as it is.
    pub fn write(&self, vm: &Vm, out: &mut Vec<u8>, format: &[u8]) -> Result<()> {
        let (mut rest, most) = (format, format.len().saturating_mul(8192).min(Str::MAX_LENGTH));
        while let Some((&byte, after)) = rest.split_first() {
            rest = after;
            if byte != b'%' {
                out.push(byte);
                continue;
            } else if let [letter @ (b'F' | b'T' | b'Y'), after @ ..] = rest
                && self.write_plain(out, *letter)
            {
                rest = after;
                continue;
            }
            match Flags::read(rest) {
                None if rest.is_empty() && self.dialect != Dialect::Date => {
                    return Err(vm.argument_error([b"invalid format: ", format].concat()));
                }
                Some((flags, ..)) if flags.width.is_some_and(|width| width.saturating_add(out.len()) > most) => {
                    return Err(errno::raise(vm, libc::ERANGE, format));
                }
                Some((flags, letter, after)) if self.write_directive(vm, out, &flags, letter)? => rest = after,
                _ => out.push(b'%'),
            }
        }
        Ok(())
    }

    /// `strftime(format)`
    pub fn format(&self, vm: &Vm, format: Str) -> Result<Str> {
        if !format.encoding().is_ascii_compatible() {
            return Err(vm.argument_error("format should have ASCII compatible encoding"));
        }
        // A zone object's methods could change the format, so work on a copy.
        let (mut out, format) = (Vec::with_capacity(format.len() + 32), format.copy(vm));
        self.write(vm, &mut out, format.bytes())?;
        Ok(vm.string_in(out, format.encoding()))
    }
}
