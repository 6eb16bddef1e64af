//! The primitives that `ENV` is written over.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use super::sys;
use crate::{encoding, io::encoding::from_system, prelude::*, system::errno};

fn checked(vm: &Vm, value: Value, part: &str) -> Result<Str> {
    let text = vm.to_str(value)?;
    let fault = match text.encoding() {
        encoding if !encoding.is_ascii_compatible() => format!("ASCII incompatible encoding: {}", encoding.name()),
        _ if text.bytes().contains(&0) => "contains null byte".into(),
        _ => return Ok(text),
    };
    Err(vm.argument_error(format!("bad environment variable {part}: {fault}")))
}

fn present(vm: &Vm, text: &OsStr) -> Result<Str> {
    from_system(vm, text.as_bytes(), encoding::locale(vm)).map(Str::frozen)
}

fn is_possible(name: &[u8]) -> bool {
    !name.is_empty() && !name.contains(&b'=')
}

/// A name as a string that the environment could hold.
#[primitive]
fn env_name(vm: &Vm, name: Value) -> Result<Str> {
    checked(vm, name, "name")
}

/// A value as a string that the environment could hold.
#[primitive]
fn env_value(vm: &Vm, value: Value) -> Result<Str> {
    checked(vm, value, "value")
}

#[primitive]
fn env_get(vm: &Vm, name: Value) -> Result<Option<Str>> {
    let name = env_name(vm, name)?;
    let value = is_possible(name.bytes()).then(|| std::env::var_os(OsStr::from_bytes(name.bytes()))).flatten();
    value.map(|value| present(vm, &value)).transpose()
}

/// Sets a variable, or with nil removes it.
#[primitive]
fn env_set(vm: &Vm, name: Value, value: Value) -> Result<()> {
    let (name, value) = (env_name(vm, name)?, value.non_nil().map(|value| env_value(vm, value)).transpose()?);
    if name.bytes() == b"TZ" {
        crate::time::system::forget_zone(vm);
    }
    if is_possible(name.bytes()) {
        sys::set_variable(
            OsStr::from_bytes(name.bytes()),
            value.as_ref().map(|value| OsStr::from_bytes(value.bytes())),
        );
    } else if value.is_some() {
        return Err(errno::raise(vm, libc::EINVAL, &[b" - setenv(", name.bytes(), b")"].concat()));
    }
    Ok(())
}

/// Every variable, as a hash.
#[primitive]
fn env_all(vm: &Vm, _: Value) -> Result<Hash> {
    let all = vm.hash();
    for (name, value) in std::env::vars_os() {
        all.insert(vm, present(vm, &name)?, present(vm, &value)?)?;
    }
    Ok(all)
}
