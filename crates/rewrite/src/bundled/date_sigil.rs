//! `~d(January 1st, 2017)` becomes `::Date.new(2017, 1, 1)`, and `~d(text)` becomes `::Date.parse(text)`.

use chrono::{Datelike, Month, NaiveDate, Weekday};

use super::{contains, named};
use crate::placement::Level;
use crate::{Edits, Expression, Kind, Modifier, Node, Problem, SigilBody, Source, Syntax};

const FORMS: &str = "write a date as `2017-01-31`, `January 31st, 2017` or `31 Jan 2017`";

pub(crate) struct DateSigil;

impl Modifier for DateSigil {
    named!("date_sigil");

    fn may_match(&self, bytes: &[u8]) -> bool {
        contains(bytes, "~d(")
    }

    fn syntax(&self) -> Option<Syntax<'_>> {
        Some(Syntax::Sigil("d", SigilBody::Text))
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        edits.require("date");
        source.expand_sigils("d", edits, |sigil| {
            let body = &source.text()[sigil.body.clone()];
            let text = body.trim();
            let code = match parse(text) {
                Ok(Civil { year, month, day }) => format!("::Date.new({year}, {month}, {day})"),
                Err(_) if is_variable(source, text) => format!("::Date.parse({text})"),
                Err((reason, help)) => {
                    let start = sigil.body.end - body.trim_start().len();
                    let shown: String =
                        text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(60).collect();
                    return Err(Problem::new(start..start + text.len(), format!("`{shown}` {reason}")).help(help));
                }
            };
            Ok(Some(Expression::new(code, Level::Primary, Kind::Send)))
        });
    }
}

/// Whether text is a variable, a constant or a chain of calls on one.
fn is_variable(source: &Source, text: &str) -> bool {
    let is_calendar_word =
        text.starts_with(char::is_uppercase) && !text.ends_with(char::is_uppercase) && named(text).is_some();
    let snippet = source.snippet(text);
    let Some(root) = snippet.tree().ok().and_then(|tree| tree.root()) else { return false };
    let is_link = |node: Node| match node.kind() {
        Kind::Send | Kind::Csend => !node.is_operator() && !node.is_command() && !node.is_setter(),
        Kind::Lvar | Kind::Ivar | Kind::Cvar | Kind::Gvar | Kind::NthRef | Kind::Const | Kind::Cbase => true,
        kind => matches!(kind, Kind::Index | Kind::Self_ | Kind::Block),
    };
    !is_calendar_word
        && root.range() == (0..text.len())
        && snippet.scan.sigils.is_empty()
        && std::iter::successors(Some(root), |node| node.child(0)).all(is_link)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Civil {
    year: i32,
    month: u32,
    day: u32,
}

impl Civil {
    /// Ruby's calendar is Julian up to the first of these days, which the second follows.
    const REFORM: (Self, Self) = (Self { year: 1582, month: 10, day: 4 }, Self { year: 1582, month: 10, day: 15 });

    /// The same day in chrono's calendar, which is Gregorian throughout, if there is such a day.
    fn to_chrono(self) -> Option<NaiveDate> {
        let Self { year, month, day } = self;
        if self > Self::REFORM.0 {
            return NaiveDate::from_ymd_opt(year, month, day).filter(|_| self >= Self::REFORM.1);
        }
        // Every fourth Julian year is a leap year, so 2000 and 2001 have the two patterns of months.
        let ordinal = NaiveDate::from_ymd_opt(if year % 4 == 0 { 2000 } else { 2001 }, month, day)?.ordinal();
        // The Julian year 1 began two days before the Gregorian.
        NaiveDate::from_num_days_from_ce_opt((year - 1) * 365 + (year - 1).div_euclid(4) + ordinal as i32 - 2)
    }
}

/// Why text is not a date, and what to do.
type Fault = (String, String);

fn fault<T>(reason: impl Into<String>, help: impl Into<String>) -> Result<T, Fault> {
    Err((reason.into(), help.into()))
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Part {
    /// A number, and how many digits it was written with.
    Number(u32, usize),
    /// `1st`.
    Day(u32),
    Month(u32),
    Weekday(Weekday),
}

fn named(word: &str) -> Option<Part> {
    let lower = word.to_ascii_lowercase();
    let word = match lower.as_str() {
        "sept" | "tues" | "weds" | "thur" | "thurs" => &lower[..3],
        whole => whole,
    };
    let month = word.parse::<Month>().ok().map(|month| Part::Month(month.number_from_month()));
    month.or_else(|| word.parse().ok().map(Part::Weekday))
}

fn parts(text: &str) -> Result<Vec<Part>, Fault> {
    let bytes = text.as_bytes();
    let is_clock = |around: &[u8]| matches!(around, [b'0'..=b'9', b':' | b'T', b'0'..=b'9']);
    let no_time = || fault("has a time of day, which a Date cannot hold", "leave the time out, or use `Time.new`");
    if bytes.windows(3).any(is_clock) {
        return no_time();
    }
    let mut parts = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let run = |test: fn(char) -> bool| rest.split_at(rest.find(|c| !test(c)).unwrap_or(rest.len()));
        let (token, after) = match first {
            '0'..='9' => run(|c| c.is_ascii_digit()),
            _ if first.is_alphabetic() => run(char::is_alphabetic),
            _ => rest.split_at(first.len_utf8()),
        };
        match (token.to_ascii_lowercase().as_str(), parts.last().copied()) {
            ("-", None) => return fault("is before the year 0", "use `Date.new`"),
            ("," | "." | "/" | "-" | "of" | "the", _) => {}
            _ if first.is_whitespace() => {}
            ("am" | "pm" | "noon" | "midnight" | "at", _) => return no_time(),
            ("st" | "nd" | "rd" | "th", Some(Part::Number(day, 1..=2))) => {
                parts.pop();
                parts.push(Part::Day(day));
            }
            _ => match token.parse().ok().map(|number| Part::Number(number, token.len())).or_else(|| named(token)) {
                Some(part) => parts.push(part),
                None if first.is_alphabetic() => {
                    let months = (1..=12).filter_map(|number| Month::try_from(number).ok()).map(|month| month.name());
                    return fault(
                        format!("is not a date: `{token}` is not a month"),
                        crate::error::suggest(token, months),
                    );
                }
                None => return fault(format!("is not a date: unexpected `{first}`"), FORMS),
            },
        }
        rest = after;
    }
    Ok(parts)
}

fn parse(text: &str) -> Result<Civil, Fault> {
    use Part::*;
    let (weekdays, parts): (Vec<_>, Vec<_>) = parts(text)?.into_iter().partition(|part| matches!(part, Weekday(_)));
    let (year, month, day) = match parts[..] {
        [Number(all, 8)] => (all / 10_000, all / 100 % 100, all % 100),
        [Number(year, 4), Number(month, 1..=2) | Month(month), Number(day, 1..=2) | Day(day)]
        | [Month(month), Number(day, 1..=2) | Day(day), Number(year, 3..=4)]
        | [Number(day, 1..=2) | Day(day), Month(month), Number(year, 3..=4)] => (year, month, day),
        [Number(first, 1..=2), Number(second, 1..=2), Number(year, 4)] => match (first, second) {
            (13.., _) => (year, second, first),
            _ if second > 12 || first == second => (year, first, second),
            _ => {
                let help = format!("write `{year}-{first:02}-{second:02}` or `{year}-{second:02}-{first:02}`");
                return fault("is ambiguous: either number could be the month", help);
            }
        },
        [_, _, _] if !parts.iter().any(|part| matches!(part, Number(_, 3..))) => {
            return fault("is ambiguous: its year needs all four digits", FORMS);
        }
        [] => return fault("is not a date", FORMS),
        [_] | [_, _] if parts.iter().any(|part| matches!(part, Number(_, 4))) => {
            return fault("has no day of a month", FORMS);
        }
        [_] | [_, _] => return fault("has no year", FORMS),
        _ => return fault("is not a date", FORMS),
    };
    let date = Civil { year: year as i32, month, day };
    let Some(weekday) = date.to_chrono().map(|day| day.weekday()) else {
        return fault("is not a day of the calendar", "check the day and the month");
    };
    if weekdays.iter().any(|named| *named != Weekday(weekday)) {
        return fault(
            format!("names the wrong day of the week: that day is a {weekday}"),
            "correct it, or leave it out",
        );
    }
    Ok(date)
}
