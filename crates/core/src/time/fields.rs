//! The parts of a time.

use vernacular_numeric::Rounding;

use super::{BILLION, Instant, Slot, calendar::Civil, float_seconds, over, small, split, zone::Zone};
use crate::{
    numeric::{OrRaise, Real, ascii, number_value},
    prelude::*,
};

/// The seconds since 1970 of an everyday time, and its offset.
#[inline(always)]
fn everyday(this: Value) -> Option<(i64, i64)> {
    let Slot::Small { nanos, offset, .. } = *this.downcast::<Slot>()? else { return None };
    Some((nanos.div_euclid(BILLION), offset))
}

macro_rules! fields {
    ($($field:ident: $($name:literal),*;)*) => {$(
        #[method(Time, $($name),*)]
        fn $field(vm: &Vm, this: Value) -> Result {
            // Apart from the general case, so that only this field is worked out.
            if let Some((seconds, offset)) = everyday(this) {
                return Ok(number_value(vm, Civil::near(seconds + offset, 0.into()).$field.into()));
            }
            Ok(number_value(vm, vm.convert::<Instant>(this)?.civil().$field.into()))
        }
    )*};
}

fields! {
    year: "year";
    month: "month", "mon";
    day: "day", "mday";
    hour: "hour";
    minute: "min";
    second: "sec";
    weekday: "wday";
    year_day: "yday";
}

macro_rules! weekdays {
    ($($function:ident $name:literal $number:literal,)*) => {$(
        #[method(Time, $name)]
        fn $function(_: &Vm, this: Instant) -> bool {
            this.civil().weekday == $number
        }
    )*};
}

weekdays! {
    is_sunday "sunday?" 0,
    is_monday "monday?" 1,
    is_tuesday "tuesday?" 2,
    is_wednesday "wednesday?" 3,
    is_thursday "thursday?" 4,
    is_friday "friday?" 5,
    is_saturday "saturday?" 6,
}

#[method(Time, "to_i", "tv_sec")]
fn to_i(vm: &Vm, this: Value) -> Result {
    match everyday(this) {
        Some((seconds, _)) => Ok(vm.integer(seconds)),
        None => Ok(number_value(vm, vm.convert::<Instant>(this)?.seconds())),
    }
}

#[method(Time)]
fn to_f(_: &Vm, this: Instant) -> f64 {
    float_seconds(&this.nanos)
}

#[method(Time)]
fn to_r(vm: &Vm, this: Instant) -> Result<Real> {
    Ok(Real(over(&this.nanos, BILLION).to_rational().or_raise(vm)?.into_owned().into()))
}

#[method(Time, "nsec", "tv_nsec")]
fn nsec(_: &Vm, this: Instant) -> i64 {
    small(&split(&this.nanos, BILLION).1, Rounding::Floor)
}

#[method(Time, "usec", "tv_usec")]
fn usec(vm: &Vm, this: Instant) -> i64 {
    nsec(vm, this) / 1000
}

#[method(Time)]
fn subsec(_: &Vm, this: Instant) -> Real {
    Real(over(&split(&this.nanos, BILLION).1, BILLION))
}

#[method(Time, "utc_offset", "gmt_offset", "gmtoff")]
fn utc_offset(_: &Vm, this: Instant) -> Real {
    Real(this.offset)
}

#[method(Time, "utc?", "gmt?")]
fn is_utc(_: &Vm, this: Instant) -> bool {
    matches!(this.zone, Zone::Utc)
}

#[method(Time, "dst?", "isdst")]
fn is_dst(_: &Vm, this: Instant) -> bool {
    this.is_dst
}

#[method(Time)]
pub(super) fn zone(vm: &Vm, this: Instant) -> Value {
    match this.zone {
        Zone::Utc => ascii(vm, "UTC").value(),
        Zone::Local(name) | Zone::Fixed(name) => name.as_string().map(|name| name.copy(vm)).into(),
        Zone::Object(object) => object,
    }
}

/// The fields that `to_a` and pattern matching give, by the latter's names and in its order.
fn table(vm: &Vm, this: Instant) -> [(&'static str, Value); 11] {
    let civil = this.civil();
    [
        ("year", number_value(vm, civil.year)),
        ("month", Value::fixnum(civil.month)),
        ("day", Value::fixnum(civil.day)),
        ("yday", Value::fixnum(civil.year_day)),
        ("wday", Value::fixnum(civil.weekday)),
        ("hour", Value::fixnum(civil.hour)),
        ("min", Value::fixnum(civil.minute)),
        ("sec", Value::fixnum(civil.second)),
        ("subsec", number_value(vm, over(&civil.nanos, BILLION))),
        ("dst", this.is_dst.into()),
        ("zone", zone(vm, this)),
    ]
}

#[method(Time)]
fn to_a(vm: &Vm, this: Instant) -> Array {
    let [year, month, day, yday, wday, hour, min, sec, _, dst, zone] = table(vm, this).map(|(_, value)| value);
    vm.array(&[sec, min, hour, day, month, year, wday, yday, dst, zone])
}

#[method(Time)]
fn deconstruct_keys(vm: &Vm, this: Instant, keys: Value) -> Result<Hash> {
    let (table, found) = (table(vm, this), vm.hash());
    let keys = match keys.as_array() {
        Some(keys) => keys,
        None if keys.is_nil() => vm.array_from(table.map(|(name, _)| vm.symbol(name))),
        None => return Err(vm.wrong_type(keys, "Array or nil")),
    };
    for key in keys.iter().filter_map(Value::as_symbol) {
        if let Some(&(_, value)) = table.iter().find(|(known, _)| vm.symbol(known) == key) {
            found.insert(vm, key, value)?;
        }
    }
    Ok(found)
}
