//! The Gregorian calendar, for any year. It repeats every 400 years, so only the count of those needs to be large.

use vernacular_numeric::{Number, Rounding};

use super::{BILLION, plus, small, split, times};

/// Seconds in a day.
pub const DAY: i64 = 86_400;
const DAYS_IN_CYCLE: i64 = 146_097;
/// Seconds in 400 years.
pub const CYCLE: i64 = DAYS_IN_CYCLE * DAY;
/// Days from 1 March of the year 0 to 1970. Years that start in March have their leap day last.
const EPOCH: i64 = 719_468;

/// The months in English.
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The days of the week in English.
pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// What a calendar and a clock show.
#[derive(Clone, Debug, PartialEq)]
pub struct Civil {
    /// The year before 1 is 0.
    pub year: Number,
    /// From 1 to 12.
    pub month: i64,
    /// Of the month, from 1.
    pub day: i64,
    /// From 0 to 23.
    pub hour: i64,
    /// From 0 to 59.
    pub minute: i64,
    /// From 0 to 59.
    pub second: i64,
    /// Less than a billion, and perhaps not whole.
    pub nanos: Number,
    /// Sunday is 0.
    pub weekday: i64,
    /// The first of January is 1.
    pub year_day: i64,
}

/// A rule for leap years.
#[derive(Clone, Copy, PartialEq)]
pub enum Calendar {
    /// Every fourth year.
    Julian,
    /// The same, but for three centuries in four.
    Gregorian,
}

impl Calendar {
    /// Days since 1970. A day past the end of its month runs on into the next.
    #[inline]
    pub fn day_number(self, year: i64, month: i64, day: i64) -> i64 {
        let year = year - i64::from(month < 3);
        let skipped = if self == Calendar::Julian { 2 } else { year.div_euclid(100) - year.div_euclid(400) };
        year * 365 + year.div_euclid(4) - skipped + (153 * ((month + 9) % 12) + 2) / 5 + day - 1 - EPOCH
    }

    /// The year, month and day at so many days since 1970.
    #[inline(always)]
    pub fn date(self, days: i64) -> (i64, i64, i64) {
        // Within a cycle the numbers are small and unsigned, and so quick to divide.
        let (first_year, in_century) = if self == Calendar::Julian {
            (4 * (days + EPOCH + 2).div_euclid(1461), (days + EPOCH + 2).rem_euclid(1461) as u32)
        } else {
            let quarters = 4 * (days + EPOCH) + 3;
            (100 * quarters.div_euclid(DAYS_IN_CYCLE), quarters.rem_euclid(DAYS_IN_CYCLE) as u32 / 4)
        };
        let (years, in_year) = ((4 * in_century + 3) / 1461, (4 * in_century + 3) % 1461 / 4);
        let months = (5 * in_year + 2) / 153;
        let (month, day) = ((months + 2) % 12 + 1, in_year - (153 * months + 2) / 5 + 1);
        (first_year + i64::from(years + u32::from(in_year >= 306)), month.into(), day.into())
    }
}

/// The seconds from 1970 to a year and its month, day, hour, minute and second.
pub fn seconds_at(year: &Number, [month, day, hour, minute, second]: [i64; 5]) -> Number {
    let (cycles, year) = split(year, 400);
    let days = Calendar::Gregorian.day_number(small(&year, Rounding::Floor), month, day);
    plus(&times(&cycles, CYCLE), &(days * DAY + hour * 3600 + minute * 60 + second).into())
}

impl Civil {
    /// The date and time at so many nanoseconds since 1970.
    #[inline(always)]
    pub fn at(nanos: &Number) -> Civil {
        match *nanos {
            Number::Int(nanos) => Civil::near(nanos.div_euclid(BILLION), nanos.rem_euclid(BILLION).into()),
            _ => Civil::far(nanos),
        }
    }

    /// The same, at so many seconds and then less than a billion nanoseconds.
    #[inline(always)]
    pub(super) fn near(seconds: i64, nanos: Number) -> Civil {
        let (days, clock) = (seconds.div_euclid(DAY), seconds.rem_euclid(DAY) as u32);
        let (year, month, day) = Calendar::Gregorian.date(days);
        Civil {
            year: year.into(),
            month,
            day,
            hour: (clock / 3600).into(),
            minute: (clock / 60 % 60).into(),
            second: (clock % 60).into(),
            nanos,
            weekday: (days + 4).rem_euclid(7),
            year_day: days - Calendar::Gregorian.day_number(year, 1, 0),
        }
    }

    fn far(nanos: &Number) -> Civil {
        let (seconds, nanos) = split(nanos, BILLION);
        let (cycles, seconds) = split(&seconds, CYCLE);
        let in_first_cycle = Civil::near(small(&seconds, Rounding::Floor), nanos);
        Civil { year: plus(&times(&cycles, 400), &in_first_cycle.year), ..in_first_cycle }
    }

    /// The year and week of ISO 8601, in which a week belongs to the year of its Thursday.
    pub fn iso_week(&self) -> (Number, i64) {
        let to_thursday = 3 - (self.weekday + 6) % 7;
        let thursday =
            Civil::at(&times(&seconds_at(&self.year, [self.month, self.day + to_thursday, 0, 0, 0]), BILLION));
        (thursday.year, (thursday.year_day + 6) / 7)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_of_two_cycles_reads_back() {
        for days in -DAYS_IN_CYCLE..DAYS_IN_CYCLE {
            let seconds = Number::Int(days * DAY + days.rem_euclid(DAY));
            let Civil { year, month, day, hour, minute, second, .. } = Civil::at(&times(&seconds, BILLION));
            assert!((1..=31).contains(&day));
            assert_eq!(seconds_at(&year, [month, day, hour, minute, second]), seconds);
        }
    }
}
