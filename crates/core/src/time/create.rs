//! Making times: `now`, `at`, `new`, `utc` and `local`.

use std::time::{SystemTime, UNIX_EPOCH};

use vernacular_numeric::{Number, Rounding};

use super::{
    BILLION, Instant, Slot,
    calendar::{self, MONTHS},
    instant, plus, small, split, text, times, to_exact,
    zone::Choice,
};
use crate::{
    numeric::{ToSmallInt, conversion},
    prelude::*,
};

pub(super) fn clock() -> Number {
    let nanos = |span: std::time::Duration| span.as_nanos() as i64;
    SystemTime::now().duration_since(UNIX_EPOCH).map_or_else(|before| -nanos(before.duration()), nanos).into()
}

#[method(Time, singleton)]
fn now(vm: &Vm, class: Class, keywords: Keywords) -> Result {
    let [zone] = keywords.only(vm, ["in"])?;
    Ok(Choice::of(vm, class, zone, "utc_to_local")?.at(vm, clock())?.wrap(vm, class))
}

#[method(Time, singleton)]
fn at(vm: &Vm, class: Class, time: Value, fraction: Option<Value>, unit: Option<Value>, keywords: Keywords) -> Result {
    let [zone] = keywords.only(vm, ["in"])?;
    let scale = match unit.map(|unit| unit.as_symbol().map(|name| name.bytes(vm))) {
        Some(Some(b"millisecond")) => 1_000_000,
        None | Some(Some(b"usec" | b"microsecond")) => 1000,
        Some(Some(b"nsec" | b"nanosecond")) => 1,
        Some(_) => return Err(vm.argument_error(format!("unexpected unit: {}", vm.to_s(unit)?))),
    };
    let nanos = match (instant(time), fraction) {
        (Some(time), None) if zone.and_then(Value::non_nil).is_none() => return Ok(time.wrap(vm, class)),
        (Some(time), None) => time.nanos,
        (_, None) => times(&to_exact(vm, time)?, BILLION),
        (_, Some(fraction)) => plus(&times(&to_exact(vm, time)?, BILLION), &times(&to_exact(vm, fraction)?, scale)),
    };
    Ok(Choice::of(vm, class, zone, "utc_to_local")?.at(vm, nanos)?.wrap(vm, class))
}

/// A field may be given as a string of decimal digits.
fn undigit(vm: &Vm, value: Value) -> Result {
    value.as_string().map_or(Ok(value), |text| conversion::parse_integer(vm, text, 10))
}

fn month_number(vm: &Vm, value: Value) -> Result {
    let Some(text) = vm.try_str(value)? else { return Ok(value) };
    let index = MONTHS.iter().position(|name| name.as_bytes()[..3].eq_ignore_ascii_case(text.bytes()));
    Ok(index.map_or(text.value(), |index| Value::fixnum(index as i64 + 1)))
}

/// The nanoseconds on a clock that shows a month, day, hour, minute and second, and their fraction.
pub(super) fn wall_clock(vm: &Vm, year: &Number, fields: [i64; 5], nanos: &Number) -> Result<Number> {
    let most = if fields[2] == 24 { [12, 31, 24, 0, 0] } else { [12, 31, 23, 59, 60] };
    let names = ["mon", "mday", "hour", "min", "sec"];
    if fields.iter().zip([16, 32, 32, 64, 64]).any(|(field, room)| !(0..room).contains(field)) {
        return Err(vm.argument_error("argument out of range"));
    }
    if let Some(index) = (0..5).find(|&index| !(i64::from(index < 2)..=most[index]).contains(&fields[index])) {
        return Err(vm.argument_error(format!("{} out of range", names[index])));
    }
    if nanos.is_negative() || *nanos >= BILLION.into() {
        return Err(vm.argument_error("subsecx out of range"));
    }
    Ok(plus(&times(&calendar::seconds_at(year, fields), BILLION), nanos))
}

/// The same, from arguments that start with the year. Any but that may be nil or absent.
fn wall_clock_of(vm: &Vm, args: &[Value], micros: Option<Value>) -> Result<Number> {
    let given = |index: usize| args.get(index).and_then(|value| value.non_nil());
    let year = to_exact(vm, vm.to_integer(undigit(vm, given(0).unwrap_or_default())?)?)?;
    let (mut fields, mut nanos) = ([1, 1, 0, 0, 0], Number::Int(0));
    for (index, field) in fields.iter_mut().enumerate() {
        let Some(value) = given(index + 1) else { continue };
        let value = undigit(vm, if index == 0 { month_number(vm, value)? } else { value })?;
        *field = if index == 4 {
            let seconds;
            (seconds, nanos) = split(&times(&to_exact(vm, value)?, BILLION), BILLION);
            if seconds.abs() < 64.into() { small(&seconds, Rounding::Floor) } else { -1 }
        } else {
            vm.convert::<ToSmallInt>(value)?.0.into()
        };
    }
    if let Some(micros) = micros.and_then(Value::non_nil) {
        nanos = times(&to_exact(vm, undigit(vm, micros)?)?, 1000);
    }
    wall_clock(vm, &year, fields, &nanos)
}

/// Takes the arguments of `utc` and `local`: from the year down, or ten in the order of `to_a`.
fn from_fields(vm: &Vm, class: Class, args: &[Value], zone: impl FnOnce(bool) -> Choice) -> Result {
    let (wall_clock, prefers_summer) = match *args {
        [second, minute, hour, day, month, year, _, _, is_dst, _] => {
            (wall_clock_of(vm, &[year, month, day, hour, minute, second], None)?, is_dst.is_truthy())
        }
        _ => {
            vm.check_arity(args.len(), 1, Some(8))?;
            (wall_clock_of(vm, args, args.get(6).copied().filter(|_| args.len() == 7))?, false)
        }
    };
    Ok(zone(prefers_summer).showing(vm, wall_clock)?.wrap(vm, class))
}

#[method(Time, "utc", "gm", singleton)]
fn utc(vm: &Vm, class: Class, args: Args) -> Result {
    from_fields(vm, class, &args, |_| Choice::Utc)
}

#[method(Time, "local", "mktime", singleton)]
fn local(vm: &Vm, class: Class, args: Args) -> Result {
    from_fields(vm, class, &args, |prefers_summer| Choice::Local { prefers_summer })
}

#[method(Time, private)]
fn initialize(vm: &Vm, this: Gc<Slot>, args: Args, keywords: Keywords) -> Result<()> {
    vm.check_arity(args.len(), 0, Some(7))?;
    let [keyword_zone, precision] = keywords.only(vm, ["in", "precision"])?;
    let (class, zone) = (vm.class_of(this).real(), args.get(6).and_then(|zone| zone.non_nil()));
    if zone.is_some() && keyword_zone.is_some_and(Value::is_truthy) {
        return Err(vm.argument_error("timezone argument given as positional and keyword arguments"));
    }
    let zone = zone.or(keyword_zone);
    let showing = |wall_clock, zone: Option<Value>| {
        let choice = match zone.and_then(Value::as_symbol).map(|name| name.bytes(vm)) {
            Some(name @ (b"dst" | b"std")) => Choice::Local { prefers_summer: name == b"dst" },
            _ => Choice::of(vm, class, zone, "local_to_utc")?,
        };
        choice.showing(vm, wall_clock)
    };
    let instant = match *args {
        [] => Choice::of(vm, class, zone, "utc_to_local")?.at(vm, clock())?,
        [only] if let Some(string) = only.as_string() => {
            let precision =
                precision.map_or(Ok(9), |digits| digits.non_nil().map_or(Ok(-1), |digits| vm.to_i64(digits)))?;
            let (wall_clock, own_zone) = text::parse(vm, string, usize::try_from(precision).unwrap_or(usize::MAX))?;
            showing(wall_clock, own_zone.or(zone))?
        }
        _ => showing(wall_clock_of(vm, &args, None)?, zone)?,
    };
    fill(vm, this, instant)
}

fn fill(vm: &Vm, this: Gc<Slot>, instant: Instant) -> Result<()> {
    vm.check_frozen(this)?;
    if this.instant().is_some() {
        return Err(vm.type_error(format!("already initialized {}", vm.class_name(this))));
    }
    *this.edit() = Slot::of(vm, instant);
    Ok(())
}

#[method(Time, private)]
fn initialize_copy(vm: &Vm, this: Gc<Slot>, original: Value) -> Result<Gc<Slot>> {
    if this.value() != original {
        fill(vm, this, vm.convert(original)?)?;
    }
    Ok(this)
}
