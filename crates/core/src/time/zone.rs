//! Time zones: UTC, the system's, a fixed offset, or an object that converts times.

use vernacular_numeric::{Number, Rounding, parse};

use super::{
    BILLION, Instant, Slot,
    calendar::{self, CYCLE, DAY},
    instant, minus, plus, small, split, system, times, to_exact,
};
use crate::{numeric::number, prelude::*};

/// The zone that a time is in.
#[derive(Clone, Copy)]
pub enum Zone {
    Utc,
    /// The system's, with its abbreviation at that time.
    Local(Value),
    /// An offset, with a name if Marshal brought one.
    Fixed(Value),
    Object(Value),
}

impl Zone {
    /// The object that it holds.
    pub fn value(self) -> Value {
        if let Zone::Local(value) | Zone::Fixed(value) | Zone::Object(value) = self { value } else { Value::NIL }
    }
}

/// The zone that a program asks for.
pub enum Choice {
    Utc,
    /// Where clocks go back, the later of two times is meant unless summer time is preferred.
    Local {
        prefers_summer: bool,
    },
    Fixed(Number),
    Object(Value),
}

pub const LOCAL: Choice = Choice::Local { prefers_summer: false };

/// A moment with the same rules, that the C library can take.
#[inline(always)]
fn within_reach(seconds: &Number) -> i64 {
    match seconds {
        Number::Int(seconds) if seconds.unsigned_abs() < 1 << 40 => *seconds,
        _ => small(&split(seconds, CYCLE).1, Rounding::Floor) + if seconds.is_negative() { -2 * CYCLE } else { CYCLE },
    }
}

/// A time in the system's zone.
#[inline(always)]
pub fn local(vm: &Vm, nanos: Number) -> Instant {
    let period = system::period_at(vm, within_reach(&split(&nanos, BILLION).0));
    Instant { nanos, offset: period.offset.into(), zone: Zone::Local(period.name.value()), is_dst: period.is_dst }
}

/// The offset at which the system's clocks show a time. One that they skip is read as if they had not yet changed.
fn local_offset(vm: &Vm, wall_clock: i64, prefers_summer: bool) -> i64 {
    let offset_at = |seconds| system::period_at(vm, seconds).offset;
    let (before, after) = (offset_at(wall_clock - DAY), offset_at(wall_clock + DAY));
    let fits = |offset| offset_at(wall_clock - offset) == offset;
    if before != after && fits(after) && (!prefers_summer || !fits(before)) { after } else { before }
}

fn checked_offset(vm: &Vm, offset: Number) -> Result<Number> {
    if offset.abs() < DAY.into() { Ok(offset) } else { Err(vm.argument_error("utc_offset out of range")) }
}

/// Reads `UTC`, a military letter, or hours with perhaps minutes and seconds after a sign.
fn parse_offset(text: &[u8]) -> Option<Choice> {
    let hours = |count: u8| i64::from(count) * 3600;
    let (sign, parts): (_, &[[u8; 2]]) = match *text {
        [b'Z'] => return Some(Choice::Utc),
        _ if text.eq_ignore_ascii_case(b"UTC") => return Some(Choice::Utc),
        [letter @ b'A'..=b'I'] => return Some(Choice::Fixed(hours(letter - b'A' + 1).into())),
        [letter @ b'K'..=b'M'] => return Some(Choice::Fixed(hours(letter - b'A').into())),
        [letter @ b'N'..=b'Y'] => return Some(Choice::Fixed((-hours(letter - b'M')).into())),
        [sign, a, b] => (sign, &[[a, b]]),
        [sign, a, b, c, d] | [sign, a, b, b':', c, d] => (sign, &[[a, b], [c, d]]),
        [sign, a, b, c, d, e, f] | [sign, a, b, b':', c, d, b':', e, f] => (sign, &[[a, b], [c, d], [e, f]]),
        _ => return None,
    };
    let mut seconds = 0;
    for (digits, unit) in parts.iter().zip([3600, 60, 1]) {
        let count = small(&parse::to_i(digits, Some(10)), Rounding::Floor);
        if !digits.iter().all(u8::is_ascii_digit) || unit < 3600 && count >= 60 {
            return None;
        }
        seconds += count * unit;
    }
    match sign {
        b'-' if seconds == 0 => Some(Choice::Utc),
        b'-' => Some(Choice::Fixed((-seconds).into())),
        b'+' => Some(Choice::Fixed(seconds.into())),
        _ => None,
    }
}

/// The zone object that a subclass of Time has for a name.
pub fn find(vm: &Vm, class: Class, name: Value) -> Result<Option<Value>> {
    Ok(vm.try_call(class.value(), "find_timezone", &[name])?.and_then(Value::non_nil))
}

/// The whole seconds on a clock, in what a zone's `utc_to_local` returned.
fn wall_seconds(vm: &Vm, answer: Value) -> Result<Number> {
    if let Some(time) = instant(answer) {
        return Ok(split(&time.wall_clock(), BILLION).0);
    }
    if answer.is_integer() {
        return to_exact(vm, answer);
    }
    let mut fields = [0; 5];
    for (field, name) in fields.iter_mut().zip(["mon", "mday", "hour", "min", "sec"]) {
        *field = vm.to_i64(vm.call(answer, name, &[])?)?.clamp(0, 63);
    }
    Ok(calendar::seconds_at(&to_exact(vm, vm.to_integer(vm.call(answer, "year", &[])?)?)?, fields))
}

/// What a zone object is given: a time in UTC with no fraction.
pub fn argument(vm: &Vm, seconds: &Number) -> Value {
    Instant::utc(times(seconds, BILLION)).wrap(vm, vm.classes.time)
}

fn in_object(vm: &Vm, object: Value, nanos: Number, offset: Number, asked: Value) -> Result<Instant> {
    let offset = checked_offset(vm, offset)?;
    let is_dst = vm.try_call(object, "dst?", &[asked])?.is_some_and(Value::is_truthy);
    Ok(Instant { nanos, offset, zone: Zone::Object(object), is_dst })
}

fn ask_object(vm: &Vm, object: Value, nanos: Number) -> Result<Instant> {
    let seconds = split(&nanos, BILLION).0;
    let asked = argument(vm, &seconds);
    let offset = minus(&wall_seconds(vm, vm.call(object, "utc_to_local", &[asked])?)?, &seconds);
    in_object(vm, object, nanos, offset, asked)
}

impl Choice {
    /// The zone that an argument names, for a time of `class`. `converter` is the method that an object must have.
    #[inline(always)]
    pub fn of(vm: &Vm, class: Class, value: Option<Value>, converter: &'static str) -> Result<Choice> {
        value.and_then(Value::non_nil).map_or(Ok(LOCAL), |value| Choice::named(vm, class, value, converter))
    }

    fn named(vm: &Vm, class: Class, value: Value, converter: &'static str) -> Result<Choice> {
        if number(value).is_none() && value.as_string().is_none() && vm.responds_to(value, converter, true)? {
            return Ok(Choice::Object(value));
        }
        let choice = match vm.try_str(value)? {
            None => Choice::Fixed(to_exact(vm, value)?),
            Some(text) if let Some(choice) = parse_offset(text.bytes()) => choice,
            Some(text) => Choice::Object(find(vm, class, value)?.ok_or_else(|| {
                let expected = r#""+HH:MM", "-HH:MM", "UTC" or "A".."I","K".."Z" expected"#;
                vm.argument_error(format!("{expected} for utc_offset: {text}"))
            })?),
        };
        Ok(if let Choice::Fixed(offset) = choice { Choice::Fixed(checked_offset(vm, offset)?) } else { choice })
    }

    /// The time in this zone at so many nanoseconds since 1970.
    #[inline(always)]
    pub fn at(self, vm: &Vm, nanos: Number) -> Result<Instant> {
        Ok(match self {
            Choice::Utc => Instant::utc(nanos),
            Choice::Local { .. } => local(vm, nanos),
            Choice::Fixed(offset) => Instant { nanos, offset, zone: Zone::Fixed(Value::NIL), is_dst: false },
            Choice::Object(object) => ask_object(vm, object, nanos)?,
        })
    }

    /// The time at which clocks in this zone read so many nanoseconds.
    pub fn showing(self, vm: &Vm, wall_clock: Number) -> Result<Instant> {
        let seconds = split(&wall_clock, BILLION).0;
        let shifted = |offset: &Number| plus(&wall_clock, &times(offset, -BILLION));
        let offset = match &self {
            Choice::Utc => 0.into(),
            Choice::Local { prefers_summer } => local_offset(vm, within_reach(&seconds), *prefers_summer).into(),
            Choice::Fixed(offset) => offset.clone(),
            Choice::Object(object) => {
                let asked = argument(vm, &seconds);
                let answer = vm.call(*object, "local_to_utc", &[asked])?;
                let offset = minus(&seconds, &to_exact(vm, vm.call(answer, "to_i", &[])?)?);
                return in_object(vm, *object, shifted(&offset), offset, asked);
            }
        };
        self.at(vm, shifted(&offset))
    }
}

fn in_zone(vm: &Vm, this: Value, zone: Option<Value>) -> Result<Instant> {
    Choice::of(vm, vm.class_of(this).real(), zone, "utc_to_local")?.at(vm, vm.convert::<Instant>(this)?.nanos)
}

#[method(Time, "getlocal")]
fn get_local(vm: &Vm, this: Value, zone: Option<Value>) -> Result {
    Ok(in_zone(vm, this, zone)?.wrap(vm, vm.class_of(this).real()))
}

#[method(Time, "getutc", "getgm")]
fn get_utc(vm: &Vm, this: Value) -> Result {
    Ok(Instant::utc(vm.convert::<Instant>(this)?.nanos).wrap(vm, vm.class_of(this).real()))
}

#[method(Time)]
fn localtime(vm: &Vm, this: Gc<Slot>, zone: Option<Value>) -> Result<Gc<Slot>> {
    let is_local = matches!(vm.convert::<Instant>(this.value())?.zone, Zone::Local(_) | Zone::Object(_));
    if !is_local || zone.and_then(Value::non_nil).is_some() {
        let moved = in_zone(vm, this.value(), zone)?;
        vm.check_frozen(this)?;
        *this.edit() = Slot::of(vm, moved);
    }
    Ok(this)
}

#[method(Time, "utc", "gmtime")]
fn utc(vm: &Vm, this: Gc<Slot>) -> Result<Gc<Slot>> {
    let Instant { nanos, zone, .. } = vm.convert(this.value())?;
    if !matches!(zone, Zone::Utc) {
        vm.check_frozen(this)?;
        *this.edit() = Slot::of(vm, Instant::utc(nanos));
    }
    Ok(this)
}
