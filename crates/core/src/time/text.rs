//! Times as text, and the one form of text that `Time.new` reads.

use vernacular_numeric::{Limit, Number, Rounding, parse};

use super::{
    BILLION, Instant, create, fields, over, small, split,
    strftime::{self, Dialect, Subject, write_fraction},
    times,
    zone::{self, Zone},
};
use crate::{
    numeric::{OrRaise, ToSmallInt, ascii},
    prelude::*,
};

fn abbreviation(vm: &Vm, time: &Instant) -> Result<Vec<u8>> {
    let mut name = fields::zone(vm, time.clone());
    if let Zone::Object(object) = time.zone {
        let asked = zone::argument(vm, &time.seconds());
        let mut answer = vm.try_call(object, "abbr", &[asked])?;
        for (method, args) in [("strftime", &[vm.string("%Z").value(), asked][..]), ("name", &[])] {
            answer = if answer.is_some() { answer } else { vm.try_call(object, method, args)? };
        }
        name = answer.into();
    }
    Ok(vm.to_s(name)?.bytes().to_vec())
}

#[inline]
fn with_subject<T>(vm: &Vm, time: &Instant, action: impl FnOnce(&Subject) -> Result<T>) -> Result<T> {
    let civil = time.civil();
    action(&Subject {
        civil: &civil,
        nanos: &time.nanos,
        offset: small(&time.offset, Rounding::HalfUp),
        iso_week: &|| civil.iso_week(),
        zone: &|| abbreviation(vm, time),
        dialect: if matches!(time.zone, Zone::Utc) { Dialect::Utc } else { Dialect::Time },
    })
}

/// Fills in two formats, around a fraction of a second. The second has a form for UTC and one for other zones.
fn show(vm: &Vm, time: &Instant, head: &str, fraction: &[u8], tails: [&str; 2]) -> Result<Str> {
    with_subject(vm, time, |subject| {
        let mut out = Vec::with_capacity(48);
        subject.write(vm, &mut out, head.as_bytes())?;
        out.extend(fraction);
        subject.write(vm, &mut out, tails[usize::from(subject.dialect != Dialect::Utc)].as_bytes())?;
        Ok(ascii(vm, out))
    })
}

#[method(Time)]
fn strftime(vm: &Vm, this: Instant, ToStr(format): ToStr) -> Result<Str> {
    with_subject(vm, &this, |subject| subject.format(vm, format))
}

#[method(Time)]
fn to_s(vm: &Vm, this: Instant) -> Result<Str> {
    show(vm, &this, "%F %T", b"", [" UTC", " %z"])
}

#[method(Time)]
fn inspect(vm: &Vm, this: Instant) -> Result<Str> {
    let fraction = match split(&this.nanos, BILLION).1 {
        Number::Int(nanos) => format!(".{nanos:09}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        finer => format!(" {}", over(&finer, BILLION)),
    };
    let seconds = small(&this.offset, Rounding::HalfUp).abs() % 60;
    let offset = if seconds == 0 { " %z".into() } else { format!(" %z{seconds:02}") };
    show(vm, &this, "%F %T", fraction.as_bytes(), [" UTC", &offset])
}

#[method(Time, "ctime", "asctime")]
fn ctime(vm: &Vm, this: Instant) -> Result<Str> {
    show(vm, &this, "%c", b"", ["", ""])
}

#[method(Time, "xmlschema", "iso8601")]
fn xmlschema(vm: &Vm, this: Instant, digits: Option<ToSmallInt>) -> Result<Str> {
    // The usual form is written directly, which `benches/sweep.rb` needs to keep up with CRuby.
    if let (None, Number::Int(offset), Some(start)) = (&digits, &this.offset, strftime::date_and_time(&this.civil())) {
        let [[a, b], [c, d]] = [offset.abs() / 3600, offset.abs() / 60 % 60].map(strftime::two_digits);
        let zone = [if *offset < 0 { b'-' } else { b'+' }, a, b, b':', c, d];
        let text = vm.string_with_capacity(start.len() + zone.len(), Encoding::US_ASCII);
        text.push_bytes(&start);
        text.push_bytes(if matches!(this.zone, Zone::Utc) { b"Z" } else { &zone });
        return Ok(text);
    }
    let mut fraction = Vec::new();
    if let Some(ToSmallInt(digits @ 1..)) = digits {
        fraction.push(b'.');
        write_fraction(
            &mut fraction,
            &this.civil().nanos,
            vm.check_length(digits as usize, Str::MAX_LENGTH, "string")?,
        );
    }
    show(vm, &this, "%FT%T", &fraction, ["Z", "%:z"])
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Takes the bytes that pass a test off the front.
fn take<'a>(rest: &mut &'a [u8], test: impl Fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|byte| test(byte)).count());
    taken
}

/// Reads a separator and then exactly two digits.
fn two_digits(vm: &Vm, rest: &mut &[u8], name: &str) -> Result<i64> {
    let start = *rest;
    *rest = &start[1..];
    if let [tens, ones] = *take(rest, u8::is_ascii_digit) {
        return Ok(i64::from((tens - b'0') * 10 + ones - b'0'));
    }
    let after =
        if matches!(start[0], b'-' | b':') { format!(" after '{}'", char::from(start[0])) } else { String::new() };
    let shown = String::from_utf8_lossy(&start[..start.len().min(11)]);
    Err(vm.argument_error(format!("two digits {name} is expected{after}: {shown}")))
}

/// Reads hours, minutes and seconds, after their separator, and gives the nanoseconds.
fn clock(vm: &Vm, rest: &mut &[u8], fields: &mut [i64], precision: usize) -> Result<Number> {
    let start = &rest[1..];
    let refuse = |fault: &str, rest: &[u8]| {
        let shown = &start[..start.len() - rest.len().saturating_sub(1)];
        vm.argument_error(format!("{fault}: {}", String::from_utf8_lossy(shown)))
    };
    for (index, (name, next)) in [("hour", "min"), ("min", "sec")].into_iter().enumerate() {
        fields[index] = two_digits(vm, rest, name)?;
        match rest.first() {
            Some(b':') => {}
            Some(b'.') => return Err(refuse(&format!("fraction {name} is not supported"), rest)),
            _ => return Err(refuse(&format!("missing {next} part"), rest)),
        }
    }
    fields[2] = two_digits(vm, rest, "sec")?;
    let Some(after_point) = rest.strip_prefix(b".") else { return Ok(0.into()) };
    *rest = after_point;
    let digits = take(rest, u8::is_ascii_digit);
    if digits.is_empty() {
        return Err(refuse("subsecond expected after dot", rest));
    }
    let decimal = [b"0.", &digits[..digits.len().min(precision)]].concat();
    Ok(times(&parse::to_r(&decimal, Limit::RUBY).or_raise(vm)?.into(), BILLION))
}

/// Reads a year alone, or such as `2024-12-25 09:30:00.5 +01:00`. Gives the clock's reading and any zone.
pub(super) fn parse(vm: &Vm, text: Str, precision: usize) -> Result<(Number, Option<Value>)> {
    if !text.encoding().is_ascii_compatible() {
        return Err(vm.argument_error("time string should have ASCII compatible encoding"));
    }
    let all = text.bytes();
    let mut rest = all.strip_prefix(b"-").or(all.strip_prefix(b"+")).unwrap_or(all);
    let year_digits = take(&mut rest, u8::is_ascii_digit);
    if year_digits.is_empty() || all.last().is_some_and(is_space) {
        return Err(vm.argument_error(format!("can't parse: {}", vm.inspect(text)?)));
    }
    if year_digits.len() < 4 {
        return Err(vm.argument_error([b"year must be 4 or more digits: ", &all[..all.len() - rest.len()]].concat()));
    }
    let (is_year_alone, mut fields, mut nanos) = (rest.is_empty(), [1, 1, 0, 0, 0], None);
    if rest.starts_with(b"-") {
        fields[0] = two_digits(vm, &mut rest, "mon")?;
        if rest.starts_with(b"-") {
            fields[1] = two_digits(vm, &mut rest, "mday")?;
            if matches!(rest, [gap, b'0'..=b'9', ..] if is_space(gap) || *gap == b'T') {
                nanos = Some(clock(vm, &mut rest, &mut fields[2..], precision)?);
            }
        }
    }
    take(&mut rest, is_space);
    let zone = take(&mut rest, |byte| !is_space(byte));
    if !rest.is_empty() {
        return Err(vm.argument_error([b"can't parse at: ", rest.trim_ascii_start()].concat()));
    }
    if nanos.is_none() && zone.is_empty() && !is_year_alone {
        return Err(vm.argument_error("no time information"));
    }
    let wall_clock = create::wall_clock(vm, &parse::to_i(all, Some(10)), fields, &nanos.unwrap_or(0.into()))?;
    Ok((wall_clock, (!zone.is_empty()).then(|| vm.string(zone).value())))
}
