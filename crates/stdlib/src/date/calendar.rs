//! Julian day numbers to dates and back, in a calendar that is Julian until the day of reform and then Gregorian.
//!
//! Each `by_` function gives `None` for a date that does not exist. A negative month, week or day counts from the end.

use vernacular_core::time::calendar::Calendar;

use super::UNIX_EPOCH;

/// The number of the first Gregorian day, or an infinity if one calendar always applies.
#[derive(Clone, Copy)]
pub struct Reform(pub f64);

impl Default for Reform {
    /// Italy's, in 1582.
    fn default() -> Reform {
        Reform(2_299_161.0)
    }
}

/// Sunday is 0.
pub fn weekday(number: i64) -> i64 {
    (number + 1).rem_euclid(7)
}

impl Reform {
    /// The calendar in force on a day.
    pub fn calendar(self, number: i64) -> Calendar {
        if (number as f64) < self.0 { Calendar::Julian } else { Calendar::Gregorian }
    }

    /// The year, month and day.
    pub fn civil(self, number: i64) -> (i64, i64, i64) {
        self.calendar(number).date(number - UNIX_EPOCH)
    }

    /// The first day of a month, wherever the reform put it.
    fn month_start(self, year: i64, month: i64) -> i64 {
        let [julian, gregorian] =
            [Calendar::Julian, Calendar::Gregorian].map(|calendar| calendar.day_number(year, month, 1) + UNIX_EPOCH);
        match (self.calendar(gregorian), self.calendar(julian)) {
            (Calendar::Gregorian, _) => gregorian,
            (_, Calendar::Julian) => julian,
            _ => self.0 as i64,
        }
    }

    /// The day of the year, from 1.
    pub fn year_day(self, number: i64) -> i64 {
        number - self.month_start(self.civil(number).0, 1) + 1
    }

    /// The Monday that starts the first week of a year of ISO 8601.
    fn first_monday(self, year: i64) -> i64 {
        (self.month_start(year, 1) + 3).div_euclid(7) * 7
    }

    /// The year and week of ISO 8601.
    pub fn commercial(self, number: i64) -> (i64, i64) {
        let year = self.civil(number - 3).0;
        let year = year + i64::from(number >= self.first_monday(year + 1));
        (year, (number - self.first_monday(year)).div_euclid(7) + 1)
    }

    /// A day by its month.
    pub fn by_civil(self, year: i64, month: i64, day: i64) -> Option<i64> {
        let month = Some(if month < 0 { month + 13 } else { month }).filter(|month| (1..=12).contains(month))?;
        if day < 0 {
            let number = self.month_start(year + month / 12, month % 12 + 1) + day;
            return (number >= self.month_start(year, month)).then_some(number);
        }
        let numbers = [Calendar::Gregorian, Calendar::Julian].map(|it| it.day_number(year, month, day) + UNIX_EPOCH);
        numbers.into_iter().find(|&number| self.civil(number) == (year, month, day))
    }

    /// A day by its place in the year.
    pub fn by_ordinal(self, year: i64, day: i64) -> Option<i64> {
        let number = if day < 0 { self.month_start(year + 1, 1) + day } else { self.month_start(year, 1) + day - 1 };
        (self.civil(number).0 == year).then_some(number)
    }

    /// A day by its week of ISO 8601, in which Monday is 1.
    pub fn by_commercial(self, year: i64, week: i64, day: i64) -> Option<i64> {
        let day = Some(if day < 0 { day + 8 } else { day }).filter(|day| (1..=7).contains(day))?;
        let monday = if week < 0 { self.first_monday(year + 1) } else { self.first_monday(year) - 7 } + 7 * week;
        (self.commercial(monday).0 == year).then_some(monday + day - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_near_a_reform_reads_back() {
        for (start, around) in
            [(2_299_161.0, 2_299_161), (2_361_222.0, 2_361_222), (f64::INFINITY, 0), (-f64::INFINITY, 0)]
        {
            let reform = Reform(start);
            for number in around - 2000..around + 2000 {
                let ((year, month, day), (week_year, week)) = (reform.civil(number), reform.commercial(number));
                assert_eq!(reform.by_civil(year, month, day), Some(number));
                assert_eq!(reform.by_ordinal(year, reform.year_day(number)), Some(number));
                assert_eq!(reform.by_commercial(week_year, week, number.rem_euclid(7) + 1), Some(number));
            }
        }
    }
}
