//! `Etc`: users, groups and the system's configuration.

use vernacular_core::{
    encoding,
    prelude::*,
    support::to_i32,
    system::{
        errno::OrRaise,
        process::{self as sys, Key},
    },
};

#[setup]
fn define(vm: &Vm) -> Result<()> {
    let module = vm.define_module("Etc");
    let settings = constants! {
        _SC_ARG_MAX _SC_CHILD_MAX _SC_CLK_TCK _SC_HOST_NAME_MAX _SC_IOV_MAX _SC_LINE_MAX _SC_LOGIN_NAME_MAX
        _SC_NGROUPS_MAX _SC_NPROCESSORS_CONF _SC_NPROCESSORS_ONLN _SC_OPEN_MAX _SC_PAGESIZE _SC_PAGE_SIZE _SC_PHYS_PAGES
        _SC_RE_DUP_MAX _SC_STREAM_MAX _SC_SYMLOOP_MAX _SC_TTY_NAME_MAX _SC_TZNAME_MAX _SC_VERSION _CS_PATH
        _SC_GETGR_R_SIZE_MAX _SC_GETPW_R_SIZE_MAX _SC_MONOTONIC_CLOCK _SC_THREADS _SC_THREAD_STACK_MIN
    };
    for (name, number) in settings {
        vm.define_constant(module, &name[1..], Value::fixnum(number));
    }
    Ok(())
}

fn text(vm: &Vm, bytes: &[u8]) -> Value {
    vm.string_in(bytes, encoding::locale(vm)).value()
}

/// Looks something up by name or by number. True asks for the next entry, and false starts the listing again.
fn look_up<T>(vm: &Vm, key: Value, find: fn(Key) -> Option<T>) -> Result<Option<T>> {
    Ok(match key.as_string() {
        Some(name) => find(Key::Name(name.bytes())),
        None if key == Value::TRUE => find(Key::Next),
        None if key == Value::FALSE => find(Key::Rewind),
        None => u32::try_from(vm.to_i64(key)?).ok().and_then(|id| find(Key::Id(id))),
    })
}

#[primitive]
fn etc_user(vm: &Vm, key: Value) -> Result<Option<Array>> {
    Ok(look_up(vm, key, sys::user)?.map(|user| {
        let [id, group] = [user.id, user.group].map(|id| Value::fixnum(id.into()));
        let [name, password, description, home, shell] =
            [user.name, user.password, user.description, user.home, user.shell].map(|field| text(vm, &field));
        vm.array(&[name, password, id, group, description, home, shell])
    }))
}

#[primitive]
fn etc_group(vm: &Vm, key: Value) -> Result<Option<Array>> {
    Ok(look_up(vm, key, sys::group)?.map(|group| {
        let members = vm.array_from(group.members.iter().map(|name| text(vm, name))).value();
        vm.array(&[text(vm, &group.name), text(vm, &group.password), Value::fixnum(group.id.into()), members])
    }))
}

#[primitive]
fn etc_name(_: &Vm, ToStr(name): ToStr) -> Str {
    name
}

#[primitive]
fn etc_id(_: &Vm, ToInt(id): ToInt) -> i64 {
    id
}

#[method(Etc, "uname", module_function)]
fn system_names(vm: &Vm, _: Value) -> Result<Hash> {
    let (names, hash) = (sys::system_names().or_raise_for(vm, "uname")?, vm.hash());
    for (key, name) in ["sysname", "nodename", "release", "version", "machine"].into_iter().zip(names) {
        hash.insert(vm, vm.symbol(key), text(vm, &name))?;
    }
    Ok(hash)
}

#[method(Etc, "sysconf", module_function)]
fn setting(vm: &Vm, _: Value, name: Value) -> Result<Option<i64>> {
    sys::configuration(to_i32(vm, name)?).or_raise_for(vm, "sysconf")
}

#[method(Etc, "confstr", module_function)]
fn text_setting(vm: &Vm, _: Value, name: Value) -> Result {
    Ok(text(vm, &sys::text_configuration(to_i32(vm, name)?).or_raise_for(vm, "confstr")?))
}

#[method(Etc, "nprocessors", module_function)]
fn processors(vm: &Vm, _: Value) -> Result<usize> {
    Ok(std::thread::available_parallelism().or_raise(vm)?.get())
}
