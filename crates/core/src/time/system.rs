//! The system's local time zone, from the C library, so that `TZ` means what it means to other programs.
#![allow(unsafe_code)]

use std::{ffi::CStr, mem::MaybeUninit, ops::RangeInclusive};

use super::calendar::DAY;
use crate::prelude::*;

// SAFETY: this is the C library's signature, and the function has no preconditions.
unsafe extern "C" {
    safe fn tzset();
}

/// The period that was last asked about, and the seconds in which it is known to hold. It is `None` until the zone has
/// been read.
#[derive(Default)]
struct Recent(Option<(Period, RangeInclusive<i64>)>);

impl Native for Recent {
    const NAME: &'static str = "time zone";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.0.as_ref().map(|(period, _)| period.name));
    }
}

/// What holds in the local zone at some moment.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Period {
    /// Seconds east of UTC.
    pub offset: i64,
    pub is_dst: bool,
    pub name: Str,
}

/// Has the zone read again, as `TZ` has changed.
pub fn forget_zone(vm: &Vm) {
    vm.state::<Recent>().edit().0 = None;
}

/// The local zone's rules at a moment whose year fits in 32 bits.
#[inline]
pub(super) fn period_at(vm: &Vm, seconds: i64) -> Period {
    let recent = vm.state::<Recent>();
    match &recent.0 {
        Some((period, span)) if span.contains(&seconds) => *period,
        _ => learn(vm, recent, seconds),
    }
}

fn learn(vm: &Vm, recent: Gc<Recent>, seconds: i64) -> Period {
    if recent.0.is_none() {
        tzset();
    }
    let period = look_up(vm, seconds);
    let span = match &recent.0 {
        // No zone has changed and changed back within a day.
        Some((known, span)) if *known == period && (span.start() - DAY..=span.end() + DAY).contains(&seconds) => {
            seconds.min(*span.start())..=seconds.max(*span.end())
        }
        _ => seconds..=seconds,
    };
    recent.edit().0 = Some((period, span));
    period
}

fn look_up(vm: &Vm, seconds: i64) -> Period {
    let mut fields = MaybeUninit::<libc::tm>::zeroed();
    // SAFETY: both pointers are good for the call, and zeros are a valid `tm` if it fails. The name is null or a
    // string that lives until the zone is next read, and it is copied before that.
    let (fields, name) = unsafe {
        libc::localtime_r(&seconds, fields.as_mut_ptr());
        let fields = fields.assume_init();
        (fields, if fields.tm_zone.is_null() { c"" } else { CStr::from_ptr(fields.tm_zone) })
    };
    Period {
        offset: fields.tm_gmtoff,
        is_dst: fields.tm_isdst > 0,
        name: vm.unique_string(name.to_bytes(), Encoding::US_ASCII),
    }
}
