//! The system's local time zone, from the C library, so that `TZ` means what it means to other programs.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, OsString},
    mem::MaybeUninit,
};

use crate::prelude::*;

// SAFETY: this is the C library's signature, and the function has no preconditions.
unsafe extern "C" {
    safe fn tzset();
}

/// The value of `TZ` when the zone was last read. Reading it again each time would cost a system call.
#[derive(Default)]
struct LoadedZone(Option<Option<OsString>>);

impl Native for LoadedZone {
    const NAME: &'static str = "time zone";
}

/// What holds in the local zone at some moment.
pub struct Period {
    /// Seconds east of UTC.
    pub offset: i64,
    pub is_dst: bool,
    pub name: Str,
}

/// The local zone's rules at a moment whose year fits in 32 bits.
pub fn period_at(vm: &Vm, seconds: i64) -> Period {
    let (loaded, wanted) = (vm.state::<LoadedZone>(), Some(std::env::var_os("TZ")));
    if loaded.0 != wanted {
        tzset();
        loaded.edit().0 = wanted;
    }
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
