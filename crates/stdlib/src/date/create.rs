//! Making dates from numbers, and asking whether numbers name a date.

use vernacular_core::{
    numeric::{number, number_value},
    prelude::*,
    time::{
        BILLION, Instant,
        calendar::Calendar,
        exact::{minus, plus, times},
    },
};
use vernacular_numeric::{Number, Rounding};

use super::{
    DAY_NANOS, Day, FARTHEST_DAY, Reform, UNIX_EPOCH, ignore, in_nanos, invalid, real, scaled, too_far, wide, zone,
};

/// A way of naming a day.
#[derive(Clone, Copy)]
enum Form {
    Number,
    Ordinal,
    Civil,
    Commercial,
}

pub(super) fn checked_year(vm: &Vm, year: i128) -> Result<i64> {
    if year.abs() < (FARTHEST_DAY / 366).into() { Ok(year as i64) } else { Err(too_far(vm)) }
}

fn reform(vm: &Vm, start: Option<Value>) -> Result<Reform> {
    match start.map(|start| vm.to_f64(start)).transpose()? {
        None => Ok(Reform::default()),
        Some(start) if start.is_infinite() || (2_298_874.0..=2_426_355.0).contains(&start) => Ok(Reform(start)),
        Some(_) => ignore(vm, "start"),
    }
}

fn numeric(vm: &Vm, value: Value, name: &str) -> Result<Number> {
    if !vm.is_a(value, vm.classes.numeric) {
        return Err(vm.type_error(format!("invalid {name} (not numeric)")));
    }
    real(vm, value)
}

impl Form {
    /// Its fields, with their defaults.
    fn fields(self) -> &'static [(&'static str, i128)] {
        match self {
            Form::Number => &[("jd", 0)],
            Form::Ordinal => &[("year", -4712), ("yday", 1)],
            Form::Civil => &[("year", -4712), ("month", 1), ("day", 1)],
            Form::Commercial => &[("year", -4712), ("cweek", 1), ("cwday", 1)],
        }
    }

    fn day_number(self, vm: &Vm, reform: Reform, fields: &[i128]) -> Result<Option<i64>> {
        let year = || checked_year(vm, fields[0]);
        let small = |index: usize| fields[index].clamp(-1000, 1000) as i64;
        Ok(match self {
            Form::Number => Some(Day::default().days_later(vm, fields[0])?.number),
            Form::Ordinal => reform.by_ordinal(year()?, small(1)),
            Form::Civil => reform.by_civil(year()?, small(1), small(2)),
            Form::Commercial => reform.by_commercial(year()?, small(1), small(2)),
        })
    }

    /// Takes its own fields, then for a DateTime the hour, minute, second and offset, and then the day of reform.
    fn build(self, vm: &Vm, args: &[Value], has_clock: bool) -> Result<Day> {
        const UNITS: [i64; 4] = [DAY_NANOS, 3600 * BILLION, 60 * BILLION, BILLION];
        let clock: &[_] = if has_clock { &[("hour", 0), ("minute", 0), ("second", 0)] } else { &[] };
        let (own, count) = (self.fields().len(), self.fields().len() + clock.len());
        vm.check_arity(args.len(), 0, Some(count + 1 + usize::from(has_clock)))?;
        let reform = reform(vm, args.get(count + usize::from(has_clock)).copied())?;
        let offset = args.get(count).filter(|_| has_clock).map_or(Ok(0), |&offset| zone::offset(vm, offset))?;

        let (mut fields, mut excess) = ([0; 6], Number::Int(0));
        for (index, &(name, default)) in self.fields().iter().chain(clock).enumerate() {
            let given = args.get(index).map(|&value| numeric(vm, value, name)).transpose()?;
            fields[index] = given.as_ref().map_or(Ok(default), |given| scaled(vm, given, 1, Rounding::Floor))?;
            // From the day down, the last field that is given may have a fraction.
            if let Some((given, &unit)) = given.zip(UNITS.get((index + 1).wrapping_sub(own))) {
                let rest = minus(&in_nanos(vm, &given, unit)?, &times(&wide(fields[index]), unit));
                if !rest.is_zero() && index + 1 < args.len().min(count) {
                    return Err(invalid(vm, "fraction"));
                }
                excess = plus(&excess, &rest);
            }
        }
        let from_start = |index: usize, whole| fields[own + index] + if fields[own + index] < 0 { whole } else { 0 };
        let seconds = match (from_start(0, 24), from_start(1, 60), from_start(2, 60)) {
            (hour @ 0..24, minute @ 0..60, second @ 0..60) | (hour @ 24, minute @ 0, second @ 0) => {
                hour * 3600 + minute * 60 + second
            }
            _ => return Err(invalid(vm, "date")),
        };
        let number = self.day_number(vm, reform, &fields)?.ok_or_else(|| invalid(vm, "date"))?;
        Day { number, offset, reform, ..Day::default() }.later(vm, &plus(&times(&wide(seconds), BILLION), &excess))
    }

    fn is_valid(self, vm: &Vm, args: &[Value]) -> Result<bool> {
        let (count, mut fields) = (self.fields().len(), [0; 3]);
        vm.check_arity(args.len(), count, Some(count + 1))?;
        for (field, &value) in fields.iter_mut().zip(&args[..count]) {
            if !vm.responds_to(value, "to_int", false)? {
                return Ok(false);
            }
            *field = scaled(vm, &real(vm, vm.to_integer(value)?)?, 1, Rounding::Floor)?;
        }
        let reform = reform(vm, args.get(count).copied())?;
        Ok(matches!(self, Form::Number) || self.day_number(vm, reform, &fields)?.is_some())
    }
}

macro_rules! forms {
    ($($form:ident $name:literal $date:ident $date_time:ident $check:ident $($check_name:literal)*,)*) => {$(
        #[method(Date, $name, singleton)]
        fn $date(vm: &Vm, class: Class, args: Args) -> Result<Gc<Day>> {
            Ok(vm.wrap(class, Form::$form.build(vm, &args, false)?))
        }

        #[method(DateTime, $name, singleton)]
        fn $date_time(vm: &Vm, class: Class, args: Args) -> Result<Gc<Day>> {
            Ok(vm.wrap(class, Form::$form.build(vm, &args, true)?))
        }

        #[method(Date, $($check_name,)* singleton)]
        fn $check(vm: &Vm, _: Value, args: Args) -> Result<bool> {
            Form::$form.is_valid(vm, &args)
        }
    )*};
}

forms! {
    Number "jd" date_by_number time_by_number is_valid_number "valid_jd?",
    Ordinal "ordinal" ordinal_date ordinal_time is_valid_ordinal "valid_ordinal?",
    Civil "civil" civil_date civil_time is_valid_civil "valid_civil?" "valid_date?",
    Commercial "commercial" commercial_date commercial_time is_valid_commercial "valid_commercial?",
}

fn fill(vm: &Vm, this: Gc<Day>, day: Day) -> Result<Gc<Day>> {
    vm.check_frozen(this)?;
    *this.edit() = day;
    Ok(this)
}

#[method(Date, private)]
fn initialize(vm: &Vm, this: Gc<Day>, args: Args) -> Result<Gc<Day>> {
    fill(vm, this, Day { nanos: 0, finer: Value::NIL, ..Form::Civil.build(vm, &args, false)? })
}

#[method(DateTime, "initialize", private)]
fn initialize_with_clock(vm: &Vm, this: Gc<Day>, args: Args) -> Result<Gc<Day>> {
    fill(vm, this, Form::Civil.build(vm, &args, true)?)
}

#[method(Date, private)]
fn initialize_copy(vm: &Vm, this: Gc<Day>, original: Day) -> Result<Gc<Day>> {
    fill(vm, this, original)
}

pub(super) fn is_leap(calendar: Calendar, year: i64) -> bool {
    calendar.day_number(year, 2, 29) < calendar.day_number(year, 3, 1)
}

fn is_leap_year(vm: &Vm, calendar: Calendar, year: Value) -> Result<bool> {
    numeric(vm, year, "year")?;
    Ok(is_leap(calendar, vm.to_i64(vm.call(year, "%", &[Value::fixnum(400)])?)? % 400))
}

#[method(Date, "gregorian_leap?", "leap?", singleton)]
fn is_gregorian_leap(vm: &Vm, _: Value, year: Value) -> Result<bool> {
    is_leap_year(vm, Calendar::Gregorian, year)
}

#[method(Date, "julian_leap?", singleton)]
fn is_julian_leap(vm: &Vm, _: Value, year: Value) -> Result<bool> {
    is_leap_year(vm, Calendar::Julian, year)
}

#[method(Date)]
fn new_start(vm: &Vm, this: Gc<Day>, start: Option<Value>) -> Result<Gc<Day>> {
    Ok(Day { reform: reform(vm, start)?, ..*this }.like(vm, this))
}

#[method(DateTime)]
fn new_offset(vm: &Vm, this: Gc<Day>, offset: Option<Value>) -> Result<Gc<Day>> {
    let offset = offset.map_or(Ok(0), |offset| zone::offset(vm, offset))?;
    Ok(Day { offset, ..*this }.later(vm, &((offset - this.offset) * BILLION).into())?.like(vm, this))
}

/// CRuby keeps a day's number as a count of periods of this length, and a remainder.
const PERIOD: i64 = 213_447_717;

#[method(Date)]
fn marshal_dump(vm: &Vm, this: Gc<Day>) -> Array {
    let (number, seconds, nanos) = this.in_utc();
    let parts = [number.div_euclid(PERIOD), number.rem_euclid(PERIOD), seconds, nanos, this.offset];
    let parts = vm.array_from(parts.map(Value::fixnum));
    parts.set(3, number_value(vm, this.with_finer(nanos)));
    parts.push(vm.float(this.reform.0));
    vm.ivars(this).into_iter().for_each(|(name, value)| vm.init_ivar(parts, name, value));
    parts
}

#[method(Date)]
fn marshal_load(vm: &Vm, this: Gc<Day>, parts: Value) -> Result<Gc<Day>> {
    let parts = parts.as_array().ok_or_else(|| vm.type_error("expected array"))?;
    let part = |index, unit| in_nanos(vm, &real(vm, parts.at(index))?, unit);
    let (moment, offset) = match parts.len() {
        // Ruby 1.8 and 1.9 wrote the astronomical day and the offset, both in days.
        3 => (plus(&part(0, DAY_NANOS)?, &(DAY_NANOS / 2).into()), part(1, DAY_NANOS / BILLION)?),
        6 => {
            let days = plus(&part(0, PERIOD)?, &part(1, 1)?);
            (plus(&times(&days, DAY_NANOS), &plus(&part(2, BILLION)?, &part(3, 1)?)), part(4, 1)?)
        }
        _ => return Err(vm.type_error("invalid size")),
    };
    let offset = zone::within_a_day(scaled(vm, &offset, 1, Rounding::HalfUp)?).ok_or_else(|| invalid(vm, "offset"))?;
    let day = Day {
        offset,
        reform: reform(vm, Some(parts.at(-1)).filter(|&start| number(start).is_some()))?,
        ..Day::default()
    };
    fill(vm, this, day.later(vm, &plus(&moment, &(offset * BILLION).into()))?)?;
    vm.ivars(parts).into_iter().for_each(|(name, value)| vm.init_ivar(this, name, value));
    Ok(this)
}

/// The date and time of a Time, or of the present for nil.
#[primitive]
fn date_from_time(vm: &Vm, class: Class, time: Value) -> Result<Gc<Day>> {
    let time = if time.is_nil() { Instant::now(vm) } else { vm.convert(time)? };
    let offset = scaled(vm, &time.offset, 1, Rounding::Truncate)? as i64;
    let day = Day { number: UNIX_EPOCH, offset, ..Day::default() };
    Ok(vm.wrap(class, day.later(vm, &plus(&time.nanos, &(offset * BILLION).into()))?))
}
