//! The encoding of the locale that the environment names.
#![allow(unsafe_code)]

use std::ffi::CStr;

use vernacular_vm::Encoding;

/// Most locales spell their encoding out, and cost no reading of the system's files.
pub fn from_environment() -> Encoding {
    let setting = |name| std::env::var(name).ok().filter(|locale| !locale.is_empty());
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(setting).unwrap_or_default();
    let spelled = locale.split(['.', '@']).nth(1).and_then(|name| Encoding::named(name.as_bytes()));
    match &*locale {
        "" | "C" | "POSIX" => Encoding::US_ASCII,
        _ if locale.ends_with(".utf8") => Encoding::UTF_8,
        _ => spelled.or_else(from_system).unwrap_or(Encoding::UTF_8),
    }
}

/// Only the system knows that `de_DE` and `de_DE.iso88591` are ISO-8859-1.
fn from_system() -> Option<Encoding> {
    // SAFETY: the locale is this thread's for these few calls, and its text is read before it is freed.
    unsafe {
        let locale = libc::newlocale(libc::LC_CTYPE_MASK, c"".as_ptr(), std::ptr::null_mut());
        if locale.is_null() {
            return None;
        }
        let earlier = libc::uselocale(locale);
        let encoding = Encoding::named(CStr::from_ptr(libc::nl_langinfo(libc::CODESET)).to_bytes());
        libc::uselocale(earlier);
        libc::freelocale(locale);
        encoding
    }
}
