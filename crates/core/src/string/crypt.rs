//! `String#crypt`, which is by definition the system's `crypt(3)`. Its library is loaded on first use, so that other
//! programs neither need it nor wait for it.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, CString, c_char, c_void},
    sync::Mutex,
};

use crate::{encoding::check_ascii_compatible, prelude::*, system::errno::OrRaise};

const LIBRARY: &CStr = if cfg!(target_os = "macos") { c"libSystem.B.dylib" } else { c"libcrypt.so.1" };

type Crypt = unsafe extern "C" fn(key: *const c_char, salt: *const c_char) -> *const c_char;

fn load() -> Option<Crypt> {
    // SAFETY: the names end with zeros, and the symbol is null or a function of that type.
    unsafe {
        let library = libc::dlopen(LIBRARY.as_ptr(), libc::RTLD_LAZY).as_mut()?;
        std::mem::transmute::<*mut c_void, Option<Crypt>>(libc::dlsym(library, c"crypt".as_ptr()))
    }
}

#[method(String, "crypt")]
fn crypt(vm: &Vm, this: Str, ToStr(salt): ToStr) -> Result<Str> {
    /// The function answers in one buffer for the whole process.
    static ANSWER: Mutex<()> = Mutex::new(());
    [this, salt].into_iter().try_for_each(|text| check_ascii_compatible(vm, text))?;
    let salt = salt.bytes().split(|&byte| byte == 0).next().filter(|salt| salt.len() >= 2);
    let salt = salt.and_then(|salt| CString::new(salt).ok());
    let salt = salt.ok_or_else(|| vm.argument_error("salt too short (need >=2 bytes)"))?;
    let key = CString::new(this.bytes()).map_err(|_| vm.argument_error("string contains null byte"))?;
    let crypt = load().ok_or_else(|| vm.not_implemented("crypt() function is unimplemented on this machine"))?;
    let _only_user = ANSWER.lock();
    // SAFETY: the arguments end with zeros. So does the answer unless it is null, and the lock keeps it unchanged.
    let answer = unsafe { crypt(key.as_ptr(), salt.as_ptr()).as_ref().map(|first| CStr::from_ptr(first)) };
    Ok(vm.string_in(answer.ok_or_else(std::io::Error::last_os_error).or_raise(vm)?.to_bytes(), Encoding::BINARY))
}
