//! Numbers from text: strictly, as `Integer()` and `Float()` read it, and leniently, as `to_i` and `to_f` do.
//!
//! The two share one scanner, which reads the longest prefix that is a number. Strictness only adds that there
//! must be such a prefix, and nothing but white space after it.

use num_bigint::{BigInt, Sign};

use crate::{Error, Limit, Number, Rational, Result, big};

/// `Integer(text)`, or with a radix from 2 to 36, `Integer(text, radix)`. With none, a prefix chooses it.
pub fn integer(text: &[u8], radix: Option<u32>) -> Option<Number> {
    Scanner::whole(text, |scanner| scanner.integer(radix, 10))
}

/// Like [`integer`], but a prefix overrides the radix, as in `Integer(text, -radix)`.
pub fn integer_defaulting_to(text: &[u8], radix: u32) -> Option<Number> {
    Scanner::whole(text, |scanner| scanner.integer(None, radix))
}

/// `text.to_i(radix)`, for a radix from 2 to 36. With none, a prefix chooses it.
pub fn to_i(text: &[u8], radix: Option<u32>) -> Number {
    Scanner::new(text).integer(radix, 10).unwrap_or(Number::Int(0))
}

/// `text.oct`: octal, unless a prefix says otherwise.
pub fn oct(text: &[u8]) -> Number {
    Scanner::new(text).integer(None, 8).unwrap_or(Number::Int(0))
}

/// `Float(text)`.
pub fn float(text: &[u8]) -> Option<f64> {
    Scanner::whole(text, Scanner::float)
}

/// `text.to_f`.
pub fn to_f(text: &[u8]) -> f64 {
    let mut scanner = Scanner::new(text);
    // Ruby reads hexadecimal here only after a sign.
    if scanner.at_hex_prefix() { 0.0 } else { scanner.float().unwrap_or(0.0) }
}

/// `Rational(text)`, which also reads the digits of a literal such as `1.5r`. `None` if the text is not a number.
pub fn rational(text: &[u8], limit: Limit) -> Option<Result<Rational>> {
    Scanner::whole(text, |scanner| scanner.rational(limit))
}

/// `text.to_r`.
pub fn to_r(text: &[u8], limit: Limit) -> Result<Rational> {
    Scanner::new(text).rational(limit).unwrap_or_else(|| Ok(BigInt::ZERO.into()))
}

/// The two parts of a complex number.
#[derive(Debug, PartialEq)]
pub enum ComplexParts {
    /// `1+2i`
    Rectangular(Number, Number),
    /// `1@2`
    Polar(Number, Number),
}

/// `Complex(text)`. `None` if the text is not a number.
pub fn complex(text: &[u8], limit: Limit) -> Option<Result<ComplexParts>> {
    let mut scanner = Scanner::new(text);
    let parts = scanner.complex(limit).transpose()?;
    scanner.skip_space();
    (parts.is_err() || scanner.rest.is_empty()).then_some(parts)
}

/// `text.to_c`.
pub fn to_c(text: &[u8], limit: Limit) -> Result<ComplexParts> {
    Ok(Scanner::new(text).complex(limit)?.unwrap_or(ComplexParts::Rectangular(0.into(), 0.into())))
}

#[derive(Clone, Copy)]
struct Scanner<'a> {
    rest: &'a [u8],
}

/// Digits with a point and an exponent among them.
struct Positional {
    /// The digits' values, from both sides of the point.
    digits: Vec<u8>,
    fraction_length: i64,
    exponent: i64,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a [u8]) -> Self {
        let mut scanner = Self { rest: text };
        scanner.skip_space();
        scanner
    }

    fn whole<T>(text: &'a [u8], read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut scanner = Self::new(text);
        let value = read(&mut scanner)?;
        scanner.skip_space();
        scanner.rest.is_empty().then_some(value)
    }

    fn skip_space(&mut self) {
        while let [b' ' | b'\t'..=b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
    }

    /// Consumes `byte`, in either case if it is a letter.
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.rest.first().is_some_and(|first| first.eq_ignore_ascii_case(&byte));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    /// Consumes a sign, and says whether it is a minus.
    fn minus(&mut self) -> bool {
        !self.eat(b'+') && self.eat(b'-')
    }

    fn at_hex_prefix(&self) -> bool {
        matches!(self.rest, [b'0', b'x' | b'X', ..])
    }

    /// Passes on each digit of a run with single underscores inside it, and counts them.
    fn digits(&mut self, radix: u32, mut each: impl FnMut(u8)) -> usize {
        let mut count = 0;
        loop {
            let gap = usize::from(count > 0 && self.rest.first() == Some(&b'_'));
            let Some(digit) = self.rest.get(gap).and_then(|&byte| char::from(byte).to_digit(radix)) else {
                return count;
            };
            each(digit as u8);
            self.rest = &self.rest[gap + 1..];
            count += 1;
        }
    }

    fn integer(&mut self, radix: Option<u32>, default: u32) -> Option<Number> {
        let negative = self.minus();
        let prefix = match self.rest {
            [b'0', b'x' | b'X', ..] => Some(16),
            [b'0', b'b' | b'B', ..] => Some(2),
            [b'0', b'o' | b'O', ..] => Some(8),
            [b'0', b'd' | b'D', ..] => Some(10),
            _ => None,
        };
        let radix = radix.or(prefix).unwrap_or(if self.rest.starts_with(b"0") { 8 } else { default });
        if !(2..=36).contains(&radix) {
            return None;
        }
        if prefix == Some(radix) {
            self.rest = &self.rest[2..];
        }

        let mut again = *self;
        let mut small = Some(0i64);
        let push = |digit| small = small.and_then(|n| n.checked_mul(radix.into())?.checked_add(i64::from(digit)));
        if self.digits(radix, push) == 0 {
            return None;
        }
        if let Some(small) = small {
            return Some(Number::Int(if negative { -small } else { small }));
        }
        let mut digits = Vec::new();
        again.digits(radix, |digit| digits.push(digit));
        BigInt::from_radix_be(if negative { Sign::Minus } else { Sign::Plus }, &digits, radix).map(Number::from)
    }

    fn positional(&mut self, radix: u32, exponent_mark: u8) -> Option<Positional> {
        let mut digits = Vec::new();
        let (fraction_length, exponent) = self.digits_and_scale(radix, exponent_mark, |digit| digits.push(digit))?;
        Some(Positional { digits, fraction_length, exponent })
    }

    /// Passes on the digits from both sides of a point. It gives the count of those after it, and the exponent.
    fn digits_and_scale(&mut self, radix: u32, exponent_mark: u8, mut each: impl FnMut(u8)) -> Option<(i64, i64)> {
        let whole_length = self.digits(radix, &mut each);
        let fraction_length = if self.eat(b'.') { self.digits(radix, each) } else { 0 };
        if whole_length + fraction_length == 0 {
            return None;
        }
        let (mut ahead, mut exponent) = (*self, 0i64);
        if ahead.eat(exponent_mark) {
            let negative = ahead.minus();
            // The cap is far beyond any float, and leaves room for the arithmetic that follows.
            if ahead.digits(10, |digit| exponent = (exponent * 10 + i64::from(digit)).min(1 << 48)) > 0 {
                *self = ahead;
                exponent = if negative { -exponent } else { exponent };
            }
        }
        Some((fraction_length as i64, exponent))
    }

    fn float(&mut self) -> Option<f64> {
        let sign = if self.minus() { -1.0 } else { 1.0 };
        if self.at_hex_prefix() {
            let mut ahead = Self { rest: &self.rest[2..] };
            if let Some(number) = ahead.positional(16, b'p') {
                *self = ahead;
                let mantissa = BigInt::from_radix_be(Sign::Plus, &number.digits, 16)?;
                return Some(
                    sign * big::ratio_to_f64(&mantissa, &BigInt::ONE, number.exponent - 4 * number.fraction_length),
                );
            }
        }
        let start = self.rest;
        self.digits_and_scale(10, b'e', drop)?;
        let text = str::from_utf8(&start[..start.len() - self.rest.len()]).ok()?;
        Some(sign * text.parse::<f64>().or_else(|_| text.replace('_', "").parse()).ok()?)
    }

    /// Unlike a float, a rational has no exponent straight after its point.
    fn exact_decimal(&mut self) -> Option<Positional> {
        let mut ahead = *self;
        ahead.digits(10, drop);
        let has_bare_point = matches!(ahead.rest, [b'.', b'e' | b'E', ..]);
        self.positional(10, if has_bare_point { b'.' } else { b'e' })
    }

    fn rational(&mut self, limit: Limit) -> Option<Result<Rational>> {
        let negative = self.minus();
        let top = self.exact_decimal()?;
        let mut ahead = *self;
        let bottom = if ahead.eat(b'/') { ahead.exact_decimal() } else { None };
        if bottom.is_some() {
            *self = ahead;
        }
        let quotient = top.exact(limit).and_then(|top| match bottom {
            Some(bottom) => top.checked_div(&bottom.exact(limit)?),
            None => Ok(top),
        });
        Some(quotient.map(|value| if negative { -&value } else { value }))
    }

    /// A part of a complex number, of the kind that its spelling suggests.
    fn real(&mut self, limit: Limit) -> Result<Option<Number>> {
        let mut ahead = *self;
        ahead.minus();
        let (mut whole, mut end) = (ahead, ahead);
        if end.exact_decimal().is_none() {
            return Ok(None);
        }
        whole.digits(10, drop);
        if self.rest[..self.rest.len() - end.rest.len()].ends_with(b".") {
            end = whole;
        }
        let mut ahead = end;
        let is_fraction = ahead.eat(b'/') && ahead.digits(10, drop) > 0;
        end = if is_fraction { ahead } else { end };
        let text = &self.rest[..self.rest.len() - end.rest.len()];
        *self = end;
        Ok(Some(match (is_fraction, end.rest.len() == whole.rest.len()) {
            (true, _) => to_r(text, limit)?.into(),
            (_, true) => to_i(text, Some(10)),
            _ => to_f(text).into(),
        }))
    }

    fn imaginary(&mut self, limit: Limit) -> Result<Option<Number>> {
        let mut ahead = *self;
        let factor = ahead.real(limit)?.unwrap_or_else(|| Number::Int(if ahead.minus() { -1 } else { 1 }));
        Ok((ahead.eat(b'i') || ahead.eat(b'j')).then(|| {
            *self = ahead;
            factor
        }))
    }

    fn complex(&mut self, limit: Limit) -> Result<Option<ComplexParts>> {
        if let Some(imaginary) = self.imaginary(limit)? {
            return Ok(Some(ComplexParts::Rectangular(0.into(), imaginary)));
        }
        let Some(first) = self.real(limit)? else { return Ok(None) };
        let mut ahead = *self;
        if ahead.eat(b'@')
            && let Some(angle) = ahead.real(limit)?
        {
            *self = ahead;
            return Ok(Some(ComplexParts::Polar(first, angle)));
        }
        let imaginary = if matches!(self.rest, [b'+' | b'-', ..]) { self.imaginary(limit)? } else { None };
        Ok(Some(ComplexParts::Rectangular(first, imaginary.unwrap_or(0.into()))))
    }
}

impl Positional {
    /// The value of decimal digits.
    fn exact(&self, limit: Limit) -> Result<Rational> {
        let mantissa = BigInt::from_radix_be(Sign::Plus, &self.digits, 10).unwrap_or_default();
        let exponent = i32::try_from(self.exponent - self.fraction_length).map_err(|_| Error::TooLarge)?;
        let scale = big::power_of_ten(exponent, limit)?;
        if exponent < 0 { Rational::new(mantissa, scale) } else { Ok((mantissa * scale).into()) }
    }
}
