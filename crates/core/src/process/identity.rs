//! Who a process is: its ids, its group and session, and its user and groups.

use std::{ffi::CString, os::unix::ffi::OsStringExt};

use super::{
    command::to_os_string,
    sys::{self, Key},
};
use crate::{
    io::file::to_u32,
    prelude::*,
    support::to_i32,
    system::errno::{self, OrRaise},
};

const MOST_GROUPS: usize = 65536;
/// Leaves an id as it is.
const SAME: u32 = u32::MAX;

fn to_id(vm: &Vm, value: Value, kind: &str, find: fn(Key) -> Option<u32>) -> Result<u32> {
    match vm.try_str(value)? {
        Some(name) => {
            find(Key::Name(name.bytes())).ok_or_else(|| vm.argument_error(format!("can't find {kind} for {name}")))
        }
        None => to_u32(vm, value),
    }
}

/// A user, by name or by number.
pub(super) fn to_user(vm: &Vm, value: Value) -> Result<u32> {
    to_id(vm, value, "user", |key| Some(sys::user(key)?.id))
}

/// A group, by name or by number.
pub(super) fn to_group(vm: &Vm, value: Value) -> Result<u32> {
    to_id(vm, value, "group", |key| Some(sys::group(key)?.id))
}

/// The methods that are the same for users and for groups.
macro_rules! ids {
    ($(
        $module:ident: $class:ident $convert:ident $real:ident $effective:ident
        [$set:ident $set_effective:ident $set_both:ident $set_all:ident]
        [$name:literal $effective_name:literal $name_setter:literal $effective_setter:literal];
    )*) => {$(
        mod $module {
            use super::*;

            #[method(Process, $name, module_function)]
            #[method(Process::$class, "rid", module_function)]
            #[method(Process::Sys, module_function)]
            fn $real(_: &Vm, _: Value) -> u32 {
                sys::$real()
            }

            #[method(Process, $effective_name, module_function)]
            #[method(Process::$class, "eid", module_function)]
            #[method(Process::Sys, module_function)]
            fn $effective(_: &Vm, _: Value) -> u32 {
                sys::$effective()
            }

            #[method(Process, $name_setter, module_function)]
            fn assign_real(vm: &Vm, _: Value, id: Value) -> Result {
                sys::$set_both($convert(vm, id)?, SAME).or_raise(vm).map(|_| id)
            }

            #[method(Process, $effective_setter, module_function)]
            #[method(Process::$class, "grant_privilege", "eid=", module_function)]
            fn assign_effective(vm: &Vm, this: Value, id: Value) -> Result {
                $set_effective(vm, this, id).map(|()| id)
            }

            #[method(Process::$class, "change_privilege", module_function)]
            fn assign_all(vm: &Vm, this: Value, id: Value) -> Result {
                $set_both(vm, this, id, id).map(|()| id)
            }

            #[method(Process::$class, "re_exchange", module_function)]
            fn exchange(vm: &Vm, _: Value) -> Result<u32> {
                sys::$set_both(sys::$effective(), sys::$real()).or_raise(vm).map(|_| sys::$effective())
            }

            #[method(Process::$class, "switch", module_function)]
            fn switch(vm: &Vm, this: Value, block: Block) -> Result {
                let before = sys::$effective();
                if before == sys::$real() {
                    return Err(errno::raise(vm, libc::EPERM, b""));
                }
                exchange(vm, this)?;
                if !block.is_given() {
                    return before.into_value(vm);
                }
                vm.ensure(block.call(vm, &[]), || exchange(vm, this).map(drop))
            }

            #[method(Process::$class, "re_exchangeable?", "sid_available?", module_function)]
            fn is_supported(_: &Vm, _: Value) -> bool {
                true
            }

            #[method(Process::$class, "from_name", module_function)]
            fn from_name(vm: &Vm, _: Value, name: Value) -> Result<u32> {
                $convert(vm, name)
            }

            #[method(Process::Sys, module_function)]
            fn $set(vm: &Vm, _: Value, id: Value) -> Result<()> {
                sys::$set($convert(vm, id)?).or_raise(vm).map(drop)
            }

            #[method(Process::Sys, module_function)]
            fn $set_effective(vm: &Vm, _: Value, id: Value) -> Result<()> {
                sys::$set_effective($convert(vm, id)?).or_raise(vm).map(drop)
            }

            #[method(Process::Sys, module_function)]
            fn $set_both(vm: &Vm, _: Value, real: Value, effective: Value) -> Result<()> {
                sys::$set_both($convert(vm, real)?, $convert(vm, effective)?).or_raise(vm).map(drop)
            }

            #[cfg(target_os = "linux")]
            #[method(Process::Sys, module_function)]
            fn $set_all(vm: &Vm, _: Value, real: Value, effective: Value, saved: Value) -> Result<()> {
                let (real, effective) = ($convert(vm, real)?, $convert(vm, effective)?);
                sys::$set_all(real, effective, $convert(vm, saved)?).or_raise(vm).map(drop)
            }
        }
    )*};
}

ids! {
    users: UID to_user getuid geteuid [setuid seteuid setreuid setresuid] ["uid" "euid" "uid=" "euid="];
    groups: GID to_group getgid getegid [setgid setegid setregid setresgid] ["gid" "egid" "gid=" "egid="];
}

#[method(Process, "groups", module_function)]
fn group_list(vm: &Vm, _: Value) -> Array {
    vm.array_from(sys::groups().into_iter().map(|id| Value::fixnum(id.into())))
}

#[method(Process, "groups=", module_function)]
fn set_groups(vm: &Vm, this: Value, groups: Array) -> Result<Array> {
    if groups.len() > most_groups(vm, this) {
        return Err(vm.argument_error(format!("too many groups, {} max", most_groups(vm, this))));
    }
    sys::set_groups(&groups.iter().map(|group| to_group(vm, group)).collect::<Result<Vec<_>>>()?).or_raise(vm)?;
    Ok(group_list(vm, this))
}

#[method(Process, "initgroups", module_function)]
fn init_groups(vm: &Vm, this: Value, user: Value, group: Value) -> Result<Array> {
    let user = CString::new(to_os_string(vm, user)?.into_vec()).unwrap_or_default();
    sys::init_groups(&user, to_group(vm, group)?).or_raise(vm).map(|_| group_list(vm, this))
}

#[method(Process, "maxgroups", module_function)]
fn most_groups(vm: &Vm, _: Value) -> usize {
    vm.state::<MostGroups>().0.unwrap_or(MOST_GROUPS)
}

#[method(Process, "maxgroups=", module_function)]
fn set_most_groups(vm: &Vm, this: Value, ToInt(most): ToInt) -> Result<usize> {
    if most <= 0 {
        return Err(vm.argument_error(format!("maxgroups {most} should be positive")));
    }
    vm.state::<MostGroups>().edit().0 = Some(MOST_GROUPS.min(most as usize));
    Ok(most_groups(vm, this))
}

#[method(Process, "pid", module_function)]
fn pid(_: &Vm, _: Value) -> u32 {
    std::process::id()
}

#[method(Process, "ppid", module_function)]
fn parent_pid(_: &Vm, _: Value) -> u32 {
    std::os::unix::process::parent_id()
}

#[method(Process, "getpgid", module_function)]
fn process_group(vm: &Vm, _: Value, pid: Value) -> Result<i32> {
    sys::getpgid(to_i32(vm, pid)?).or_raise(vm)
}

#[method(Process, "getpgrp", module_function)]
fn own_process_group(vm: &Vm, _: Value) -> Result<i32> {
    sys::getpgid(0).or_raise(vm)
}

#[method(Process, "setpgid", module_function)]
fn set_process_group(vm: &Vm, _: Value, pid: Value, group: Value) -> Result<i32> {
    sys::setpgid(to_i32(vm, pid)?, to_i32(vm, group)?).or_raise(vm)
}

#[method(Process, "setpgrp", module_function)]
fn lead_process_group(vm: &Vm, _: Value) -> Result<i32> {
    sys::setpgid(0, 0).or_raise(vm)
}

#[method(Process, "getsid", module_function)]
fn session(vm: &Vm, _: Value, pid: Option<Value>) -> Result<i32> {
    sys::getsid(pid.and_then(Value::non_nil).map_or(Ok(0), |pid| to_i32(vm, pid))?).or_raise(vm)
}

#[method(Process, "setsid", module_function)]
fn lead_session(vm: &Vm, _: Value) -> Result<i32> {
    sys::setsid().or_raise(vm)
}

#[method(Process, "argv0", module_function)]
fn script_name(vm: &Vm, _: Value) -> Option<Str> {
    vm.main_source().map(|source| vm.unique_string(source.path.bytes(), source.path.encoding()))
}

/// Overwrites the arguments that the process started with, as far as they have room.
pub(crate) fn overwrite_arguments(title: &[u8]) -> Option<()> {
    use std::os::unix::fs::FileExt;
    /// Where the addresses of the arguments are among the fields after the name.
    const FIELD: usize = 45;
    let status = std::fs::read_to_string("/proc/self/stat").ok()?;
    let mut addresses = status.rsplit_once(") ")?.1.split(' ').skip(FIELD).map(str::parse::<u64>);
    let (start, end) = (addresses.next()?.ok()?, addresses.next()?.ok()?);
    let mut text = title.to_vec();
    text.resize(end.checked_sub(start + 1)? as usize, 0);
    std::fs::File::options().write(true).open("/proc/self/mem").ok()?.write_all_at(&text, start).ok()
}

/// As in CRuby, it does nothing on a system that has no way to.
#[method(Process, "setproctitle", module_function)]
fn set_title(vm: &Vm, _: Value, title: Value) -> Result {
    overwrite_arguments(&to_os_string(vm, title)?.into_vec());
    Ok(title)
}

/// What `Process.maxgroups` was set to.
#[derive(Default)]
struct MostGroups(Option<usize>);

impl Native for MostGroups {
    const NAME: &'static str = "most groups";
}
