//! `File`: its constants, and the methods that change files.

pub mod path;
mod stat;

use std::{ffi::CStr, io, os::unix::ffi::OsStrExt, time::Duration};

use libc::{AT_FDCWD, AT_SYMLINK_NOFOLLOW, mode_t};
pub use path::ToPath;

use super::{Io, Streaming, dir::pattern::Flags, encoding::default_external, errno::OrRaise, sys, to_i32};
use crate::{concurrency, prelude::*};

/// How often a lock that another process holds is tried again, while other threads run.
const LOCK_RETRY: Duration = Duration::from_millis(10);

const CONSTANTS: &[(&str, i32)] = &[
    ("RDONLY", libc::O_RDONLY),
    ("WRONLY", libc::O_WRONLY),
    ("RDWR", libc::O_RDWR),
    ("APPEND", libc::O_APPEND),
    ("CREAT", libc::O_CREAT),
    ("EXCL", libc::O_EXCL),
    ("NONBLOCK", libc::O_NONBLOCK),
    ("TRUNC", libc::O_TRUNC),
    ("NOCTTY", libc::O_NOCTTY),
    ("BINARY", 0),
    ("SHARE_DELETE", 0),
    ("SYNC", libc::O_SYNC),
    ("DSYNC", libc::O_DSYNC),
    ("NOFOLLOW", libc::O_NOFOLLOW),
    #[cfg(target_os = "linux")]
    ("RSYNC", libc::O_RSYNC),
    #[cfg(target_os = "linux")]
    ("DIRECT", libc::O_DIRECT),
    #[cfg(target_os = "linux")]
    ("TMPFILE", libc::O_TMPFILE),
    #[cfg(target_os = "linux")]
    ("NOATIME", libc::O_NOATIME),
    ("LOCK_SH", libc::LOCK_SH),
    ("LOCK_EX", libc::LOCK_EX),
    ("LOCK_UN", libc::LOCK_UN),
    ("LOCK_NB", libc::LOCK_NB),
    ("FNM_NOESCAPE", Flags::NO_ESCAPE),
    ("FNM_PATHNAME", Flags::PATHNAME),
    ("FNM_DOTMATCH", Flags::DOT_MATCH),
    ("FNM_CASEFOLD", Flags::CASE_FOLD),
    ("FNM_EXTGLOB", Flags::BRACES),
    ("FNM_SYSCASE", 0),
    ("FNM_SHORTNAME", 0),
];

/// Defines the constants, and returns `File::Stat`.
pub(super) fn define(vm: &Vm) -> Result<Class> {
    let (constants, text) =
        (vm.define_module("File::Constants"), |text| vm.string_in(text, Encoding::US_ASCII).frozen());
    CONSTANTS.iter().for_each(|&(name, number)| vm.define_constant(constants, name, Value::fixnum(number.into())));
    vm.define_constant(constants, "NULL", text("/dev/null"));
    vm.include(vm.classes.io, constants)?;
    let separator = text("/");
    vm.define_constant(vm.classes.file, "SEPARATOR", separator);
    vm.define_constant(vm.classes.file, "Separator", separator);
    vm.define_constant(vm.classes.file, "ALT_SEPARATOR", Value::NIL);
    vm.define_constant(vm.classes.file, "PATH_SEPARATOR", text(":"));
    stat::define_class(vm)
}

/// Permission bits, or the id of a user or group.
pub(crate) fn to_u32(vm: &Vm, value: Value) -> Result<u32> {
    match vm.to_i64(value)? {
        number if (i32::MIN.into()..=u32::MAX.into()).contains(&number) => Ok(number as u32),
        number => Err(vm.range_error(format!("integer {number} too big to convert to 'unsigned int'"))),
    }
}

/// A user or a group, where nil means no change.
fn to_id(vm: &Vm, value: Value) -> Result<u32> {
    value.non_nil().map_or(Ok(u32::MAX), |id| to_u32(vm, id))
}

/// Makes a call on each path, and counts them.
fn on_each(vm: &Vm, paths: &[Value], call: impl Fn(&CStr) -> io::Result<i32>) -> Result<usize> {
    let convert = |&path| Ok(vm.convert::<ToPath>(path)?.c_str().to_owned());
    let paths = paths.iter().map(convert).collect::<Result<Vec<_>>>()?;
    paths.iter().try_for_each(|path| call(path).or_raise_at(vm, "apply2files", path.as_bytes()).map(drop))?;
    Ok(paths.len())
}

#[method(File, "delete", "unlink", singleton)]
fn delete(vm: &Vm, _: Value, paths: Args) -> Result<usize> {
    on_each(vm, &paths, sys::unlink)
}

fn change_modes(vm: &Vm, mode: Value, paths: &[Value], flags: i32) -> Result<usize> {
    let mode = to_u32(vm, mode)? as mode_t;
    on_each(vm, paths, |path| sys::fchmodat(AT_FDCWD, path, mode, flags))
}

#[method(File, "chmod", singleton)]
fn chmod(vm: &Vm, _: Value, mode: Value, paths: Args) -> Result<usize> {
    change_modes(vm, mode, &paths, 0)
}

#[method(File, "lchmod", singleton)]
fn lchmod(vm: &Vm, _: Value, mode: Value, paths: Args) -> Result<usize> {
    change_modes(vm, mode, &paths, AT_SYMLINK_NOFOLLOW)
}

fn change_owners(vm: &Vm, [user, group]: [Value; 2], paths: &[Value], flags: i32) -> Result<usize> {
    let (user, group) = (to_id(vm, user)?, to_id(vm, group)?);
    on_each(vm, paths, |path| sys::fchownat(AT_FDCWD, path, user, group, flags))
}

#[method(File, "chown", singleton)]
fn chown(vm: &Vm, _: Value, user: Value, group: Value, paths: Args) -> Result<usize> {
    change_owners(vm, [user, group], &paths, 0)
}

#[method(File, "lchown", singleton)]
fn lchown(vm: &Vm, _: Value, user: Value, group: Value, paths: Args) -> Result<usize> {
    change_owners(vm, [user, group], &paths, AT_SYMLINK_NOFOLLOW)
}

fn to_timespec(vm: &Vm, value: Value) -> Result<libc::timespec> {
    if value.is_nil() {
        return Ok(libc::timespec { tv_sec: 0, tv_nsec: libc::UTIME_NOW });
    }
    crate::time::to_timespec(vm, value).map(|(tv_sec, tv_nsec)| libc::timespec { tv_sec, tv_nsec })
}

fn change_times(vm: &Vm, [accessed, modified]: [Value; 2], paths: &[Value], flags: i32) -> Result<usize> {
    let times = [to_timespec(vm, accessed)?, to_timespec(vm, modified)?];
    on_each(vm, paths, |path| sys::set_times(path, &times, flags))
}

#[method(File, "utime", singleton)]
fn utime(vm: &Vm, _: Value, accessed: Value, modified: Value, paths: Args) -> Result<usize> {
    change_times(vm, [accessed, modified], &paths, 0)
}

#[method(File, "lutime", singleton)]
fn lutime(vm: &Vm, _: Value, accessed: Value, modified: Value, paths: Args) -> Result<usize> {
    change_times(vm, [accessed, modified], &paths, AT_SYMLINK_NOFOLLOW)
}

fn on_pair(
    vm: &Vm,
    function: &str,
    from: ToPath,
    to: ToPath,
    call: fn(&CStr, &CStr) -> io::Result<i32>,
) -> Result<i32> {
    call(from.c_str(), to.c_str()).or_raise_at(vm, function, [b"(", from.bytes(), b", ", to.bytes(), b")"].concat())
}

#[method(File, "rename", singleton)]
fn rename(vm: &Vm, _: Value, from: ToPath, to: ToPath) -> Result<i32> {
    on_pair(vm, "rb_file_s_rename", from, to, sys::rename)
}

#[method(File, "link", singleton)]
fn link(vm: &Vm, _: Value, from: ToPath, to: ToPath) -> Result<i32> {
    on_pair(vm, "rb_file_s_link", from, to, sys::link)
}

#[method(File, "symlink", singleton)]
fn symlink(vm: &Vm, _: Value, from: ToPath, to: ToPath) -> Result<i32> {
    on_pair(vm, "rb_file_s_symlink", from, to, sys::symlink)
}

#[method(File, "readlink", singleton)]
fn readlink(vm: &Vm, _: Value, path: ToPath) -> Result<Str> {
    let target = path.path().read_link().or_raise_at(vm, "rb_readlink", &path)?;
    Ok(vm.string_in(target.as_os_str().as_bytes(), default_external(vm)))
}

#[method(File, "mkfifo", singleton)]
fn mkfifo(vm: &Vm, _: Value, path: ToPath, mode: Option<Value>) -> Result<i32> {
    let mode = mode.map_or(Ok(0o666), |mode| to_u32(vm, mode))?;
    sys::mkfifo(path.c_str(), mode as mode_t).or_raise_at(vm, "rb_file_s_mkfifo", &path)
}

#[method(File, "truncate", singleton)]
fn truncate(vm: &Vm, _: Value, path: ToPath, ToInt(length): ToInt) -> Result<i32> {
    sys::truncate(path.c_str(), length).or_raise_at(vm, "rb_file_s_truncate", &path)
}

#[method(File, "umask", singleton)]
fn umask(vm: &Vm, _: Value, mask: Option<Value>) -> Result<i64> {
    let old = sys::umask(mask.map_or(Ok(0o777), |mask| to_u32(vm, mask))? as mode_t);
    if mask.is_none() {
        sys::umask(old);
    }
    Ok(old.into())
}

#[method(File, "truncate")]
fn truncate_stream(vm: &Vm, this: Io, ToInt(length): ToInt) -> Result<i32> {
    this.for_writing(vm)?.flush(vm)?;
    this.checked(vm, "rb_file_truncate", sys::ftruncate(this.descriptor(vm)?, length))
}

#[method(File, "chmod")]
fn chmod_stream(vm: &Vm, this: Io, mode: Value) -> Result<i32> {
    let mode = to_u32(vm, mode)? as mode_t;
    this.checked(vm, "rb_file_chmod", sys::fchmod(this.descriptor(vm)?, mode))
}

#[method(File, "chown")]
fn chown_stream(vm: &Vm, this: Io, user: Value, group: Value) -> Result<i32> {
    let (user, group) = (to_id(vm, user)?, to_id(vm, group)?);
    this.checked(vm, "rb_file_chown", sys::fchown(this.descriptor(vm)?, user, group))
}

#[method(File, "flock")]
fn flock(vm: &Vm, this: Io, operation: Value) -> Result {
    let operation = to_i32(vm, operation)?;
    this.flush(vm)?;
    loop {
        let never_block = if concurrency::is_shared(vm) { libc::LOCK_NB } else { 0 };
        match sys::flock(this.descriptor(vm)?, operation | never_block) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => vm.safepoint()?,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock && operation & libc::LOCK_NB != 0 => {
                return Ok(Value::FALSE);
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => concurrency::pause(vm, LOCK_RETRY)?,
            result => return this.checked(vm, "rb_file_flock", result).map(|_| Value::fixnum(0)),
        }
    }
}
