//! The parts of a date.

use vernacular_core::{
    numeric::Real,
    prelude::*,
    time::{
        BILLION,
        calendar::{Calendar, Civil, DAY},
    },
};

use super::{DAY_NANOS, Day, calendar::weekday, create, fraction};

/// Day 0 of the modified Julian days.
const MODIFIED_EPOCH: i64 = 2_400_001;
/// The day before the first Gregorian day anywhere.
const LILIAN_EPOCH: i64 = 2_299_160;

impl Day {
    /// The day's number, the second of that day and the nanosecond, all in UTC.
    pub(super) fn in_utc(self) -> (i64, i64, i64) {
        let nanos = self.nanos - self.offset * BILLION;
        (self.number + nanos.div_euclid(DAY_NANOS), nanos.rem_euclid(DAY_NANOS) / BILLION, nanos.rem_euclid(BILLION))
    }

    pub(super) fn civil(self) -> Civil {
        let ((year, month, day), seconds) = (self.reform.civil(self.number), self.nanos / BILLION);
        Civil {
            year: year.into(),
            month,
            day,
            hour: seconds / 3600,
            minute: seconds / 60 % 60,
            second: seconds % 60,
            nanos: self.with_finer(self.nanos % BILLION),
            weekday: weekday(self.number),
            year_day: self.reform.year_day(self.number),
        }
    }
}

macro_rules! readers {
    ($($(#[$declaration:meta])* $function:ident: |$this:ident| $body:expr;)*) => {$(
        $(#[$declaration])*
        fn $function(vm: &Vm, $this: Day) -> Result {
            IntoValue::into_value($body, vm)
        }
    )*};
}

readers! {
    #[method(Date)] year: |this| this.reform.civil(this.number).0;
    #[method(Date, "month", "mon")] month: |this| this.reform.civil(this.number).1;
    #[method(Date, "day", "mday")] day: |this| this.reform.civil(this.number).2;
    #[method(Date)] yday: |this| this.reform.year_day(this.number);
    #[method(Date)] wday: |this| weekday(this.number);
    #[method(Date)] cwyear: |this| this.reform.commercial(this.number).0;
    #[method(Date)] cweek: |this| this.reform.commercial(this.number).1;
    #[method(Date)] cwday: |this| weekday(this.number - 1) + 1;
    #[method(Date)] jd: |this| this.number;
    #[method(Date)] mjd: |this| this.number - MODIFIED_EPOCH;
    #[method(Date)] ld: |this| this.number - LILIAN_EPOCH;
    #[method(Date)] start: |this| this.reform.0;
    #[method(Date, "julian?")] is_julian: |this| this.reform.calendar(this.number) == Calendar::Julian;
    #[method(Date, "gregorian?")] is_gregorian: |this| this.reform.calendar(this.number) == Calendar::Gregorian;
    #[method(Date, "hour", private)] #[method(DateTime)] hour: |this| this.civil().hour;
    #[method(Date, "min", "minute", private)] #[method(DateTime, "min", "minute")] minute: |this| this.civil().minute;
    #[method(Date, "sec", "second", private)] #[method(DateTime, "sec", "second")] second: |this| this.civil().second;
}

#[method(Date, "leap?")]
fn is_leap(_: &Vm, this: Day) -> bool {
    let year = this.reform.civil(this.number).0;
    match this.reform.calendar(this.number) {
        Calendar::Julian => this.reform.by_civil(year, 2, 29).is_some(),
        calendar => create::is_leap(calendar, year),
    }
}

#[method(Date)]
pub(super) fn ajd(vm: &Vm, this: Day) -> Result<Real> {
    fraction(vm, &Day { nanos: this.nanos - DAY_NANOS / 2, ..this }.moment(), DAY_NANOS)
}

#[method(Date)]
fn amjd(vm: &Vm, this: Day) -> Result<Real> {
    fraction(vm, &Day { number: this.number - MODIFIED_EPOCH, ..this }.moment(), DAY_NANOS)
}

#[method(Date)]
fn day_fraction(vm: &Vm, this: Day) -> Result<Real> {
    if this.with_finer(this.nanos).is_zero() { Ok(Real(0.into())) } else { time_fraction(vm, this) }
}

#[method(DateTime, "day_fraction")]
fn time_fraction(vm: &Vm, this: Day) -> Result<Real> {
    fraction(vm, &this.with_finer(this.nanos), DAY_NANOS)
}

#[method(DateTime, "sec_fraction", "second_fraction")]
fn sec_fraction(vm: &Vm, this: Day) -> Result<Real> {
    fraction(vm, &this.with_finer(this.nanos % BILLION), BILLION)
}

#[method(DateTime)]
fn offset(vm: &Vm, this: Day) -> Result<Real> {
    fraction(vm, &this.offset.into(), DAY)
}
