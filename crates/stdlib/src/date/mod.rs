//! `Date` and `DateTime`: a day's number, a time on that day, an offset from UTC, and the day of calendar reform.
//!
//! Reading dates by pattern is in Ruby, in `date/guesswork.rb` and `date/standards.rb`.

mod calendar;
mod create;
mod fields;
mod strptime;
mod text;
mod zone;

use std::cmp::Ordering;

use vernacular_core::{
    numeric::{OrRaise, Real, coerce, number, number_value, operators::binary},
    prelude::*,
    time::{
        BILLION,
        calendar::DAY,
        exact::{minus, over, plus, small, split, times},
    },
};
use vernacular_numeric::{BinaryOp, Limit, Number, Rounding};
use vernacular_vm::{Allocator, FromValue};

use calendar::Reform;

/// Nanoseconds in a day.
const DAY_NANOS: i64 = DAY * BILLION;
/// The Julian day number of 1 January 1970.
const UNIX_EPOCH: i64 = 2_440_588;
/// No day's number is larger than this, which is over a hundred trillion years away.
const FARTHEST_DAY: i64 = 1 << 56;

/// The inside of a Date or a DateTime.
#[derive(Clone, Copy, Default)]
struct Day {
    /// The Julian day number, locally.
    number: i64,
    /// The time since local midnight.
    nanos: i64,
    /// A Rational that is less than one nanosecond more, or nil.
    finer: Value,
    /// Seconds east of UTC.
    offset: i64,
    reform: Reform,
}

impl Native for Day {
    const NAME: &'static str = "Date";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.finer);
    }
}

impl FromValue for Day {
    fn from_value(vm: &Vm, value: Value) -> Result<Day> {
        Ok(*vm.convert::<Gc<Day>>(value)?)
    }
}

/// Warns of an argument that is out of range, as Ruby does when it is verbose, and gives the default.
fn ignore<T: Default>(vm: &Vm, what: &str) -> Result<T> {
    if vm.is_verbose() {
        vm.warn(format!("invalid {what} is ignored"))?;
    }
    Ok(T::default())
}

fn too_far(vm: &Vm) -> Raised {
    vm.range_error("date is too far from the present")
}

/// Raises `Date::Error`.
fn invalid(vm: &Vm, what: &str) -> Raised {
    let class = vm.constant_at("Date::Error").and_then(|class| vm.convert(class));
    class.map_or_else(|raised| raised, |class| vm.error(class, format!("invalid {what}")))
}

/// The quotient as a Rational, even if it is whole.
fn fraction(vm: &Vm, top: &Number, bottom: i64) -> Result<Real> {
    Ok(Real(over(top, bottom).to_rational().or_raise(vm)?.into_owned().into()))
}

fn wide(number: i128) -> Number {
    i64::try_from(number).map_or_else(|_| Number::Big(number.into()), Number::Int)
}

/// A count of days or the like in nanoseconds. Only a float is rounded.
fn in_nanos(vm: &Vm, count: &Number, unit: i64) -> Result<Number> {
    Ok(if let Number::Float(_) = count { wide(scaled(vm, count, unit, Rounding::HalfUp)?) } else { times(count, unit) })
}

/// Any real number, by way of `to_r` if need be.
fn real(vm: &Vm, value: Value) -> Result<Number> {
    let converted = match number(value) {
        None if vm.is_a(value, vm.classes.numeric) => number(vm.call(value, "to_r", &[])?),
        number => number,
    };
    converted.ok_or_else(|| vm.type_error("expected numeric"))
}

/// A count of some unit, rounded to a smaller one.
fn scaled(vm: &Vm, count: &Number, unit: i64, mode: Rounding) -> Result<i128> {
    if let Number::Int(count) = count {
        return Ok(i128::from(*count) * i128::from(unit));
    }
    let exact = Number::from(count.to_rational().or_raise(vm)?.into_owned());
    let product = exact.binary(BinaryOp::Mul, &unit.into(), Limit::RUBY).and_then(|it| it.round(0, mode, Limit::RUBY));
    let product = i128::try_from(&*product.or_raise(vm)?.as_integer().unwrap_or_default());
    product.ok().filter(|product| product.unsigned_abs() < 1 << 120).ok_or_else(|| too_far(vm))
}

impl Day {
    /// Nanoseconds since the midnight, in UTC, that starts day 0.
    fn moment(self) -> Number {
        let whole = i128::from(self.number) * i128::from(DAY_NANOS) + i128::from(self.nanos - self.offset * BILLION);
        self.with_finer(wide(whole))
    }

    /// A whole count of nanoseconds, with this one's fraction of a nanosecond.
    fn with_finer(self, nanos: impl Into<Number>) -> Number {
        let nanos = nanos.into();
        number(self.finer).map(|finer| plus(&nanos, &finer)).unwrap_or(nanos)
    }

    fn order(self, other: Day) -> Option<Ordering> {
        let by_finer = || self.with_finer(0).partial_cmp(&other.with_finer(0));
        Some(self.in_utc().cmp(&other.in_utc())).filter(|order| order.is_ne()).or_else(by_finer)
    }

    fn days_later(self, vm: &Vm, days: i128) -> Result<Day> {
        let number = Some(i128::from(self.number) + days).filter(|number| number.abs() <= FARTHEST_DAY.into());
        Ok(Day { number: number.ok_or_else(|| too_far(vm))? as i64, ..self })
    }

    fn later(self, vm: &Vm, nanos: &Number) -> Result<Day> {
        let (days, clock) = split(&plus(&self.with_finer(self.nanos), nanos), DAY_NANOS);
        let (nanos, finer) = split(&clock, 1);
        let finer = if finer.is_zero() { Value::NIL } else { number_value(vm, finer) };
        Day { nanos: small(&nanos, Rounding::Floor), finer, ..self }
            .days_later(vm, scaled(vm, &days, 1, Rounding::Floor)?)
    }

    /// An object of the same class as `this`.
    fn like(self, vm: &Vm, this: Gc<Day>) -> Gc<Day> {
        vm.wrap(vm.class_of(this).real(), self)
    }
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    let date = vm.define_class("Date", vm.classes.object);
    date.edit().allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, Day::default()).value()));
    vm.define_class("DateTime", date);
    vm.define_class("Date::Error", vm.classes.argument_error);
    vm.include(date, vm.classes.comparable)
}

fn shift(vm: &Vm, this: Gc<Day>, days: Value, direction: i64) -> Result<Gc<Day>> {
    let moved = match days.as_fixnum() {
        Some(days) => this.days_later(vm, (days * direction).into()),
        None => this.later(vm, &in_nanos(vm, &real(vm, days)?, direction * DAY_NANOS)?),
    };
    Ok(moved?.like(vm, this))
}

#[method(Date, "+")]
fn add(vm: &Vm, this: Gc<Day>, days: Value) -> Result<Gc<Day>> {
    shift(vm, this, days, 1)
}

#[method(Date, "-")]
fn subtract(vm: &Vm, this: Gc<Day>, other: Value) -> Result {
    match other.downcast::<Day>() {
        Some(other) => fraction(vm, &minus(&this.moment(), &other.moment()), DAY_NANOS).into_value(vm),
        None => shift(vm, this, other, -1).into_value(vm),
    }
}

/// Moves by months, to the same day of the month or else the nearest before it.
fn shift_months(vm: &Vm, this: Gc<Day>, count: Value, unit: i64) -> Result<Gc<Day>> {
    let (year, month, day) = this.reform.civil(this.number);
    let months = i128::from(year * 12 + month - 1) + scaled(vm, &real(vm, count)?, unit, Rounding::Floor)?;
    let year = create::checked_year(vm, months.div_euclid(12))?;
    let number = (1..=day).rev().find_map(|day| this.reform.by_civil(year, months.rem_euclid(12) as i64 + 1, day));
    Ok(Day { number: number.ok_or_else(|| invalid(vm, "date"))?, ..*this }.like(vm, this))
}

#[method(Date, ">>")]
fn months_later(vm: &Vm, this: Gc<Day>, months: Value) -> Result<Gc<Day>> {
    shift_months(vm, this, binary(vm, Value::fixnum(0), BinaryOp::Add, months)?, 1)
}

#[method(Date, "<<")]
fn months_earlier(vm: &Vm, this: Gc<Day>, months: Value) -> Result<Gc<Day>> {
    shift_months(vm, this, months, -1)
}

macro_rules! neighbours {
    ($($name:ident $shift:ident $unit:literal,)*) => {$(
        #[method(Date)]
        fn $name(vm: &Vm, this: Gc<Day>, count: Option<Value>) -> Result<Gc<Day>> {
            $shift(vm, this, count.unwrap_or(Value::fixnum(1)), $unit)
        }
    )*};
}

neighbours! {
    next_day shift 1,
    prev_day shift -1,
    next_month shift_months 1,
    prev_month shift_months -1,
    next_year shift_months 12,
    prev_year shift_months -12,
}

#[method(Date, "succ", "next")]
fn succ(vm: &Vm, this: Gc<Day>) -> Result<Gc<Day>> {
    next_day(vm, this, None)
}

#[method(Date, "<=>")]
fn compare(vm: &Vm, this: Gc<Day>, other: Value) -> Result {
    match other.downcast::<Day>() {
        Some(other) => this.order(*other).into_value(vm),
        None if vm.is_a(other, vm.classes.numeric) => vm.call(fields::ajd(vm, *this).into_value(vm)?, "<=>", &[other]),
        None => coerce::compare(vm, this.value(), "<=>", other),
    }
}

#[method(Date, "===")]
fn is_same_day(vm: &Vm, this: Gc<Day>, other: Value) -> Result {
    match other.downcast::<Day>() {
        Some(other) => Ok((this.number == other.number).into()),
        None if vm.is_a(other, vm.classes.numeric) => vm.call(vm.integer(this.number), "==", &[other]),
        None => coerce::compare(vm, this.value(), "==", other),
    }
}

#[method(Date, "eql?")]
fn is_eql(_: &Vm, this: Day, other: Value) -> bool {
    other.downcast::<Day>().is_some_and(|other| this.order(*other) == Some(Ordering::Equal))
}

#[method(Date)]
fn hash(vm: &Vm, this: Day) -> Value {
    vm.hash_of(this.in_utc())
}
