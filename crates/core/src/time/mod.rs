//! `Time`: an exact count of nanoseconds since 1970, and the zone that it is shown in.
//!
//! The count is a [`Number`], so it is a machine integer for everyday times, and grows for far years and for
//! fractions of a nanosecond. The fields of the calendar are worked out from it when they are asked for.

pub mod calendar;
mod create;
pub mod exact;
mod fields;
mod marshal;
pub mod strftime;
pub mod system;
mod text;
mod zone;

use vernacular_numeric::{Limit, Number, Rounding};
use vernacular_vm::{Allocator, FromValue};

use crate::{
    numeric::{OrRaise, number, rational},
    prelude::*,
};
use calendar::Civil;
use exact::{exactly, minus, over, plus, simplified, small, split, times};
use zone::Zone;

/// Nanoseconds in a second.
pub const BILLION: i64 = 1_000_000_000;

/// The inside of a Ruby Time.
#[derive(Clone)]
pub struct Instant {
    /// Since 1970.
    pub nanos: Number,
    /// Seconds east of UTC.
    pub offset: Number,
    zone: Zone,
    is_dst: bool,
}

/// How a Time keeps its [`Instant`]. An everyday one needs no destructor, and is read without copying a [`Number`].
#[derive(Clone, Copy)]
enum Slot {
    /// Between `allocate` and `initialize`.
    Blank,
    Small {
        nanos: i64,
        offset: i64,
        zone: Zone,
        is_dst: bool,
    },
    Wide(Gc<Instant>),
}

impl Slot {
    #[inline(always)]
    fn of(vm: &Vm, instant: Instant) -> Slot {
        match instant {
            Instant { nanos: Number::Int(nanos), offset: Number::Int(offset), zone, is_dst } => {
                Slot::Small { nanos, offset, zone, is_dst }
            }
            wide => Slot::Wide(vm.hidden(wide)),
        }
    }

    #[inline(always)]
    fn instant(self) -> Option<Instant> {
        match self {
            Slot::Blank => None,
            Slot::Small { nanos, offset, zone, is_dst } => {
                Some(Instant { nanos: nanos.into(), offset: offset.into(), zone, is_dst })
            }
            Slot::Wide(wide) => Some(Instant::clone(&wide)),
        }
    }
}

impl Native for Slot {
    const NAME: &'static str = "time";

    fn trace(&self, tracer: &mut Tracer) {
        match self {
            Slot::Blank => {}
            Slot::Small { zone, .. } => tracer.visit(&zone.value()),
            Slot::Wide(wide) => tracer.visit(wide),
        }
    }
}

impl Native for Instant {
    const NAME: &'static str = "instant";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.zone.value());
    }
}

impl FromValue for Instant {
    #[inline(always)]
    fn from_value(vm: &Vm, value: Value) -> Result<Instant> {
        let instant = vm.convert::<Gc<Slot>>(value)?.instant();
        instant.ok_or_else(|| vm.type_error(format!("uninitialized {}", vm.class_name(value))))
    }
}

/// A count of seconds or the like, from any real number but never from a string.
#[inline(always)]
fn to_exact(vm: &Vm, value: Value) -> Result<Number> {
    value.as_fixnum().map_or_else(|| convert_to_exact(vm, value), |small| Ok(small.into()))
}

fn convert_to_exact(vm: &Vm, value: Value) -> Result<Number> {
    let is_convertible =
        || Ok(value.as_string().is_none() && !value.is_nil() && vm.responds_to(value, "to_int", true)?);
    let converted = match number(value) {
        Some(Number::Float(_)) => Some(rational::by_to_r(vm, value)?.value()),
        Some(number) => return Ok(simplified(number)),
        None if is_convertible()? => match vm.try_call(value, "to_r", &[])? {
            None => vm.try_call(value, "to_int", &[])?,
            fraction => fraction,
        },
        None => None,
    };
    let converted = converted.filter(|converted| converted.as_float().is_none()).and_then(number).map(simplified);
    converted.ok_or_else(|| vm.type_error(format!("can't convert {} into an exact number", vm.class_name(value))))
}

impl Instant {
    /// The present, in the local zone.
    pub fn now(vm: &Vm) -> Instant {
        zone::local(vm, create::clock())
    }

    fn utc(nanos: Number) -> Instant {
        Instant { nanos, offset: 0.into(), zone: Zone::Utc, is_dst: false }
    }

    #[inline(always)]
    fn seconds(&self) -> Number {
        split(&self.nanos, BILLION).0
    }

    /// What a clock in its zone reads, in nanoseconds.
    #[inline(always)]
    fn wall_clock(&self) -> Number {
        plus(&self.nanos, &times(&self.offset, BILLION))
    }

    #[inline(always)]
    fn civil(&self) -> Civil {
        Civil::at(&self.wall_clock())
    }

    #[inline(always)]
    fn wrap(self, vm: &Vm, class: Class) -> Value {
        vm.wrap(class, Slot::of(vm, self)).value()
    }

    /// Another time in the same zone.
    #[inline(always)]
    fn moved_to(self, vm: &Vm, nanos: Number) -> Result<Instant> {
        match self.zone {
            Zone::Utc | Zone::Fixed(_) => Ok(Instant { nanos, ..self }),
            Zone::Local(_) => Ok(zone::local(vm, nanos)),
            Zone::Object(object) => zone::Choice::Object(object).at(vm, nanos),
        }
    }
}

#[inline(always)]
fn instant(value: Value) -> Option<Instant> {
    value.downcast::<Slot>()?.instant()
}

/// A Time in the local zone.
pub fn at(vm: &Vm, seconds: i64, nanos: i64) -> Value {
    zone::local(vm, plus(&times(&seconds.into(), BILLION), &nanos.into())).wrap(vm, vm.classes.time)
}

/// The seconds and nanoseconds since 1970 of a Time, or of a number of seconds.
pub fn to_timespec(vm: &Vm, value: Value) -> Result<(i64, i64)> {
    let nanos = match instant(value) {
        Some(instant) => instant.nanos,
        None if vm.is_a(value, vm.classes.numeric) => times(&to_exact(vm, value)?, BILLION),
        None => return Err(vm.type_error(format!("can't convert {} into time", vm.class_name(value)))),
    };
    match split(&nanos, BILLION) {
        (Number::Int(seconds), rest) => Ok((seconds, small(&rest, Rounding::Floor))),
        _ => Err(vm.argument_error("time out of system range")),
    }
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    vm.classes.time.edit().allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, Slot::Blank).value()));
    Ok(())
}

#[inline(always)]
fn shifted(vm: &Vm, this: Instant, seconds: Value, direction: i64) -> Result {
    let nanos = plus(&this.nanos, &times(&to_exact(vm, seconds)?, direction * BILLION));
    Ok(this.moved_to(vm, nanos)?.wrap(vm, vm.classes.time))
}

#[method(Time, "+")]
fn add(vm: &Vm, this: Instant, seconds: Value) -> Result {
    if instant(seconds).is_some() {
        return Err(vm.type_error("time + time?"));
    }
    shifted(vm, this, seconds, 1)
}

#[method(Time, "-")]
fn subtract(vm: &Vm, this: Instant, other: Value) -> Result {
    if let Some(other) = instant(other) {
        return Ok(vm.float(float_seconds(&minus(&this.nanos, &other.nanos))));
    }
    shifted(vm, this, other, -1)
}

fn float_seconds(nanos: &Number) -> f64 {
    match nanos {
        Number::Int(nanos) if nanos % BILLION == 0 => (nanos / BILLION) as f64,
        Number::Int(nanos) => *nanos as f64 / BILLION as f64,
        _ => nanos.fdiv(&BILLION.into()),
    }
}

#[method(Time, "<=>")]
fn compare(vm: &Vm, this: Value, other: Value) -> Result {
    if let Some(other) = instant(other) {
        let order = match (vm.convert::<Instant>(this)?.nanos, other.nanos) {
            (Number::Int(ours), Number::Int(theirs)) => Some(ours.cmp(&theirs)),
            (ours, theirs) => ours.partial_cmp(&theirs),
        };
        return order.into_value(vm);
    }
    let answer = vm.guard_recursion("<=>", [this, other], || vm.try_call(other, "<=>", &[this]))?;
    let Some(answer) = answer.flatten().and_then(Value::non_nil) else { return Ok(Value::NIL) };
    let is = |relation| Ok(vm.call(answer, relation, &[Value::fixnum(0)])?.is_truthy());
    Ok(Value::fixnum(if is(">")? { -1 } else { is("<")?.into() }))
}

#[method(Time, "eql?")]
fn is_eql(_: &Vm, this: Instant, other: Value) -> bool {
    instant(other).is_some_and(|other| this.nanos == other.nanos)
}

#[method(Time)]
fn hash(vm: &Vm, this: Instant) -> Result {
    Ok(match this.nanos {
        Number::Int(nanos) => vm.hash_of(nanos),
        nanos => vm.hash_of(nanos.to_rational().or_raise(vm)?),
    })
}

fn rounded(vm: &Vm, this: Instant, digits: Option<Value>, mode: Rounding) -> Result {
    let digits = digits.and_then(Value::non_nil).map_or(Ok(0), |digits| vm.to_i64(digits))?;
    if digits < 0 {
        return Err(vm.argument_error("negative ndigits given"));
    }
    let (seconds, fraction) = split(&this.nanos, BILLION);
    let fraction = fraction.round(i32::try_from(digits - 9).unwrap_or(i32::MAX), mode, Limit::RUBY).or_raise(vm)?;
    let nanos = plus(&times(&seconds, BILLION), &fraction);
    // `TZ` may have changed since this time was made, so its zone is kept unless rounding crosses a change of clocks.
    let offset_at = |nanos: &Number| zone::local(vm, nanos.clone()).offset;
    let keeps_zone = matches!(this.zone, Zone::Local(_)) && offset_at(&this.nanos) == offset_at(&nanos);
    Ok(if keeps_zone { Instant { nanos, ..this } } else { this.moved_to(vm, nanos)? }.wrap(vm, vm.classes.time))
}

#[method(Time)]
fn round(vm: &Vm, this: Instant, digits: Option<Value>) -> Result {
    rounded(vm, this, digits, Rounding::HalfUp)
}

#[method(Time)]
fn floor(vm: &Vm, this: Instant, digits: Option<Value>) -> Result {
    rounded(vm, this, digits, Rounding::Floor)
}

#[method(Time)]
fn ceil(vm: &Vm, this: Instant, digits: Option<Value>) -> Result {
    rounded(vm, this, digits, Rounding::Ceil)
}
