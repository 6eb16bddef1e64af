//! Dates as text.

use vernacular_core::{
    numeric::{ToSmallInt, ascii},
    prelude::*,
    time::strftime::{Dialect, Subject},
};
use vernacular_numeric::Number;

use super::{Day, UNIX_EPOCH};

const DATE: &str = "%Y-%m-%d";
const DATE_AND_TIME: &str = "%Y-%m-%dT%H:%M:%S%:z";

/// Japan's eras since it took this calendar: the first day, the letter, and the year before the first.
const ERAS: [(i64, char, i64); 5] = [
    (2_458_605, 'R', 2018),
    (2_447_535, 'H', 1988),
    (2_424_875, 'S', 1925),
    (2_419_614, 'T', 1911),
    (2_405_160, 'M', 1867),
];

fn format(vm: &Vm, this: Day, format: Str) -> Result<Str> {
    let subject = Subject {
        civil: &this.civil(),
        nanos: &Day { number: this.number - UNIX_EPOCH, ..this }.moment(),
        offset: this.offset,
        iso_week: &|| {
            let (year, week) = this.reform.commercial(this.number);
            (Number::Int(year), week)
        },
        zone: &|| Ok(zone(vm, this)?.bytes().to_vec()),
        dialect: Dialect::Date,
    };
    subject.format(vm, format)
}

fn show(vm: &Vm, this: Day, layout: &str) -> Result<Str> {
    format(vm, this, ascii(vm, layout))
}

#[method(Date)]
fn strftime(vm: &Vm, this: Day, layout: Option<ToStr>) -> Result<Str> {
    layout.map_or_else(|| show(vm, this, DATE), |ToStr(layout)| format(vm, this, layout))
}

#[method(DateTime, "strftime")]
fn strftime_with_clock(vm: &Vm, this: Day, layout: Option<ToStr>) -> Result<Str> {
    strftime(vm, this, layout.or_else(|| Some(ToStr(ascii(vm, DATE_AND_TIME)))))
}

macro_rules! layouts {
    ($($(#[$declaration:meta])* $function:ident $layout:expr;)*) => {$(
        $(#[$declaration])*
        fn $function(vm: &Vm, this: Day) -> Result<Str> {
            show(vm, this, $layout)
        }
    )*};
}

layouts! {
    #[method(Date)] #[method(Date, "iso8601", "xmlschema")] to_s DATE;
    #[method(Date)] #[method(DateTime, "to_s")] rfc3339 DATE_AND_TIME;
    #[method(Date, "rfc2822", "rfc822")] rfc2822 "%a, %-d %b %Y %T %z";
    #[method(Date, "asctime", "ctime")] asctime "%c";
    #[method(DateTime)] zone "%:z";
}

#[method(Date)]
fn httpdate(vm: &Vm, this: Day) -> Result<Str> {
    let (number, seconds, _) = this.in_utc();
    show(vm, Day { number, nanos: seconds * super::BILLION, offset: 0, ..this }, "%a, %d %b %Y %T GMT")
}

#[method(Date)]
fn inspect(vm: &Vm, this: Gc<Day>) -> Result<Str> {
    let ((number, seconds, nanos), class, text) = (this.in_utc(), vm.class_name(this), vm.to_s(this)?);
    let nanos = this.with_finer(nanos).inspect();
    let (offset, start) = (this.offset, format!("{:.0}", this.reform.0).replace('i', "I"));
    Ok(ascii(vm, format!("#<{class}: {text} (({number}j,{seconds}s,{nanos}n),{offset:+}s,{start}j)>")))
}

fn japanese_layout(this: Day) -> String {
    match ERAS.iter().find(|era| this.number >= era.0) {
        Some((_, letter, base)) => format!("{letter}{:02}.%m.%d", this.reform.civil(this.number).0 - base),
        None => DATE.into(),
    }
}

fn with_clock(vm: &Vm, this: Day, date: &str, digits: Option<ToSmallInt>) -> Result<Str> {
    let fraction = digits.filter(|digits| digits.0 > 0).map(|digits| format!(".%{}N", digits.0)).unwrap_or_default();
    show(vm, this, &format!("{date}T%T{fraction}%:z"))
}

#[method(Date)]
fn jisx0301(vm: &Vm, this: Day) -> Result<Str> {
    show(vm, this, &japanese_layout(this))
}

#[method(DateTime, "jisx0301")]
fn jisx0301_with_clock(vm: &Vm, this: Day, digits: Option<ToSmallInt>) -> Result<Str> {
    with_clock(vm, this, &japanese_layout(this), digits)
}

#[method(DateTime, "iso8601", "xmlschema")]
#[method(DateTime, "rfc3339")]
fn iso8601(vm: &Vm, this: Day, digits: Option<ToSmallInt>) -> Result<Str> {
    with_clock(vm, this, DATE, digits)
}

/// The year before the first of the Japanese era with this letter.
#[primitive]
fn date_era_base(_: &Vm, letter: Str) -> Option<i64> {
    ERAS.iter().find(|era| letter.bytes().eq_ignore_ascii_case(&[era.1 as u8])).map(|era| era.2)
}
