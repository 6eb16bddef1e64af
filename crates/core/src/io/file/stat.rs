//! `File::Stat`, and the questions that it, `File` and `FileTest` answer about a file.

use std::io;

use libc::{mode_t, stat};
use vernacular_vm::{Allocator, FromValue};

use super::ToPath;
use crate::{
    io::{Io, Streaming, known, try_io},
    prelude::*,
    system::{self, errno::OrRaise, files as sys},
    time,
};

/// The inside of a `File::Stat`.
struct Status(Option<stat>);

impl Native for Status {
    const NAME: &'static str = "stat";
}

/// A `File::Stat` that has been initialised.
struct Stat(stat);

impl FromValue for Stat {
    fn from_value(vm: &Vm, value: Value) -> Result<Stat> {
        vm.convert::<Gc<Status>>(value)?.0.map(Stat).ok_or_else(|| vm.type_error("uninitialized File::Stat"))
    }
}

pub(super) fn define_class(vm: &Vm) -> Result<Class> {
    let class = vm.define_class("File::Stat", vm.classes.object);
    class.edit().allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, Status(None)).value()));
    vm.include(class, vm.classes.comparable).map(|()| class)
}

fn wrap(vm: &Vm, status: stat) -> Gc<Status> {
    vm.wrap(known(vm).stat, Status(Some(status)))
}

fn of_path(path: &ToPath, follow: bool) -> io::Result<stat> {
    sys::stat_at(libc::AT_FDCWD, path.c_str(), follow)
}

/// The status of an IO or a path, or why there is none, and the path.
fn of_file(vm: &Vm, file: Value) -> Result<(io::Result<stat>, Vec<u8>)> {
    if let Some(io) = if file.as_string().is_some() { None } else { try_io(vm, file)? } {
        return Ok((sys::fstat(io.descriptor(vm)?), Vec::new()));
    }
    let path = vm.convert(file)?;
    Ok((of_path(&path, true), path.bytes().into()))
}

fn of_existing(vm: &Vm, file: Value, function: &str) -> Result<stat> {
    let (status, path) = of_file(vm, file)?;
    status.or_raise_at(vm, function, path)
}

fn of_stream(vm: &Vm, io: Io) -> Result<stat> {
    let fd = io.descriptor(vm)?;
    io.checked(vm, "rb_io_stat", sys::fstat(fd))
}

fn is(status: &stat, kind: mode_t) -> bool {
    status.st_mode & libc::S_IFMT == kind
}

#[method(File, "stat", singleton)]
fn file_stat(vm: &Vm, _: Value, path: ToPath) -> Result<Gc<Status>> {
    Ok(wrap(vm, of_path(&path, true).or_raise_at(vm, "rb_file_s_stat", &path)?))
}

#[method(File, "lstat", singleton)]
fn file_lstat(vm: &Vm, _: Value, path: ToPath) -> Result<Gc<Status>> {
    Ok(wrap(vm, of_path(&path, false).or_raise_at(vm, "rb_file_s_lstat", &path)?))
}

#[method(IO, "stat")]
fn stream_stat(vm: &Vm, this: Io) -> Result<Gc<Status>> {
    Ok(wrap(vm, of_stream(vm, this)?))
}

#[method(File, "lstat")]
fn stream_lstat(vm: &Vm, this: Io) -> Result<Option<Gc<Status>>> {
    this.descriptor(vm)?;
    this.path.map(|path| file_lstat(vm, Value::NIL, vm.convert(path.value())?)).transpose()
}

#[method(File::Stat, "initialize", private)]
fn initialize(vm: &Vm, this: Gc<Status>, path: ToPath) -> Result<()> {
    this.edit().0 = Some(of_path(&path, true).or_raise_at(vm, "rb_stat_init", &path)?);
    Ok(())
}

#[method(File::Stat, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Gc<Status>, original: Gc<Status>) -> Result<Gc<Status>> {
    vm.check_frozen(this)?;
    this.edit().0 = original.0;
    Ok(this)
}

/// Methods of `File::Stat` that give a number.
macro_rules! fields {
    ($($function:ident $name:literal |$status:ident| $body:expr;)*) => {$(
        #[method(File::Stat, $name)]
        fn $function(_: &Vm, _this: Stat) -> u64 {
            let $status = _this.0;
            $body as _
        }
    )*};
}

fields! {
    device "dev" |status| status.st_dev;
    device_major "dev_major" |status| libc::major(status.st_dev);
    device_minor "dev_minor" |status| libc::minor(status.st_dev);
    special_device "rdev" |status| status.st_rdev;
    special_device_major "rdev_major" |status| libc::major(status.st_rdev);
    special_device_minor "rdev_minor" |status| libc::minor(status.st_rdev);
    inode "ino" |status| status.st_ino;
    mode "mode" |status| status.st_mode;
    links "nlink" |status| status.st_nlink;
    owner "uid" |status| status.st_uid;
    group "gid" |status| status.st_gid;
    size "size" |status| status.st_size;
    block_size "blksize" |status| status.st_blksize;
    blocks "blocks" |status| status.st_blocks;
}

/// Questions that `File::Stat`, `File` and `FileTest` share. Of a file that is not there, the answer is the default.
macro_rules! questions {
    ($($of_stat:ident $of_file:ident [$($name:literal),*] -> $answer:ty: |$status:ident| $body:expr;)*) => {$(
        #[method(File, $($name),*, singleton)]
        #[method(FileTest, $($name),*, module_function)]
        fn $of_file(vm: &Vm, _: Value, file: Value) -> Result<$answer> {
            Ok(of_file(vm, file)?.0.map(|status| $of_stat(vm, Stat(status))).unwrap_or_default())
        }

        questions!(@stat $of_stat [$($name),*] $answer, $status, $body);
    )*};
    (@stat $function:ident [$name:literal $(, $alias:literal)*] $answer:ty, $status:ident, $body:expr) => {
        #[method(File::Stat, $name)]
        fn $function(_: &Vm, this: Stat) -> $answer {
            let $status = &this.0;
            $body
        }
    };
}

questions! {
    is_file names_file ["file?"] -> bool: |status| is(status, libc::S_IFREG);
    is_directory names_directory ["directory?"] -> bool: |status| is(status, libc::S_IFDIR);
    is_pipe names_pipe ["pipe?"] -> bool: |status| is(status, libc::S_IFIFO);
    is_socket names_socket ["socket?"] -> bool: |status| is(status, libc::S_IFSOCK);
    is_block_device names_block_device ["blockdev?"] -> bool: |status| is(status, libc::S_IFBLK);
    is_character_device names_character_device ["chardev?"] -> bool: |status| is(status, libc::S_IFCHR);
    is_setuid names_setuid ["setuid?"] -> bool: |status| status.st_mode & libc::S_ISUID != 0;
    is_setgid names_setgid ["setgid?"] -> bool: |status| status.st_mode & libc::S_ISGID != 0;
    is_sticky names_sticky ["sticky?"] -> bool: |status| status.st_mode & libc::S_ISVTX != 0;
    is_owned names_owned ["owned?"] -> bool: |status| status.st_uid == system::process::geteuid();
    is_group_owned names_group_owned ["grpowned?"] -> bool: |status| is_in_group(status, false);
    is_empty names_empty ["zero?", "empty?"] -> bool: |status| status.st_size == 0;
    size_if_any named_size_if_any ["size?"] -> Option<i64>: |status| Some(status.st_size).filter(|&size| size > 0);
    world_readable named_world_readable ["world_readable?"] -> Option<i64>: |status| permissions_if(status, 0o4);
    world_writable named_world_writable ["world_writable?"] -> Option<i64>: |status| permissions_if(status, 0o2);
}

fn permissions_if(status: &stat, bit: mode_t) -> Option<i64> {
    (status.st_mode & bit != 0).then_some((status.st_mode & 0o777).into())
}

fn is_in_group(status: &stat, real: bool) -> bool {
    status.st_gid == if real { system::process::getgid() } else { system::process::getegid() }
        || system::process::groups().contains(&status.st_gid)
}

fn permits(status: &stat, access: i32, real: bool) -> bool {
    let shift = match if real { system::process::getuid() } else { system::process::geteuid() } {
        0 => return access != libc::X_OK || status.st_mode & 0o111 != 0,
        user if user == status.st_uid => 6,
        _ if is_in_group(status, real) => 3,
        _ => 0,
    };
    (status.st_mode >> shift) as i32 & access != 0
}

/// Whether the effective or the real user may use a file in some way.
macro_rules! permissions {
    ($($of_stat:ident $of_file:ident $name:literal $access:ident $real:literal;)*) => {$(
        #[method(File, $name, singleton)]
        #[method(FileTest, $name, module_function)]
        fn $of_file(_: &Vm, _: Value, path: ToPath) -> bool {
            let flags = if $real { 0 } else { libc::AT_EACCESS };
            sys::faccessat(libc::AT_FDCWD, path.c_str(), libc::$access, flags).is_ok()
        }

        #[method(File::Stat, $name)]
        fn $of_stat(_: &Vm, this: Stat) -> bool {
            permits(&this.0, libc::$access, $real)
        }
    )*};
}

permissions! {
    is_readable names_readable "readable?" R_OK false;
    is_writable names_writable "writable?" W_OK false;
    is_executable names_executable "executable?" X_OK false;
    is_really_readable names_really_readable "readable_real?" R_OK true;
    is_really_writable names_really_writable "writable_real?" W_OK true;
    is_really_executable names_really_executable "executable_real?" X_OK true;
}

/// A time, of a `File::Stat`, a `File` or a path.
macro_rules! times {
    ($($of_stat:ident $of_stream:ident $of_file:ident $name:literal $seconds:ident $nanoseconds:ident;)*) => {$(
        #[method(File::Stat, $name)]
        fn $of_stat(vm: &Vm, this: Stat) -> Result {
            Ok(time::at(vm, this.0.$seconds, this.0.$nanoseconds))
        }

        #[method(File, $name)]
        fn $of_stream(vm: &Vm, this: Io) -> Result {
            $of_stat(vm, Stat(of_stream(vm, this)?))
        }

        #[method(File, $name, singleton)]
        fn $of_file(vm: &Vm, _: Value, file: Value) -> Result {
            $of_stat(vm, Stat(of_existing(vm, file, concat!("rb_file_s_", $name))?))
        }
    )*};
}

times! {
    accessed stream_accessed file_accessed "atime" st_atime st_atime_nsec;
    modified stream_modified file_modified "mtime" st_mtime st_mtime_nsec;
    changed stream_changed file_changed "ctime" st_ctime st_ctime_nsec;
}

#[method(File, "birthtime", singleton)]
fn file_born(vm: &Vm, _: Value, path: ToPath) -> Result {
    let born = path.path().metadata().or_raise_at(vm, "rb_file_s_birthtime", &path)?.created().ok();
    let age = born.and_then(|born| born.duration_since(std::time::UNIX_EPOCH).ok());
    let age = age.ok_or_else(|| vm.not_implemented("birthtime is unimplemented on this filesystem"))?;
    Ok(time::at(vm, age.as_secs() as i64, age.subsec_nanos().into()))
}

#[method(File, "birthtime")]
fn stream_born(vm: &Vm, this: Io) -> Result {
    file_born(vm, Value::NIL, vm.convert(vm.string(format!("/dev/fd/{}", this.descriptor(vm)?)).value())?)
}

#[method(File::Stat, "birthtime")]
fn born(vm: &Vm, _: Stat) -> Result {
    Err(vm.not_implemented("birthtime() function is unimplemented on this machine"))
}

#[method(File::Stat, "symlink?")]
fn is_link(_: &Vm, this: Stat) -> bool {
    is(&this.0, libc::S_IFLNK)
}

#[method(File, "symlink?", singleton)]
#[method(FileTest, "symlink?", module_function)]
fn names_link(_: &Vm, _: Value, path: ToPath) -> bool {
    path.path().is_symlink()
}

#[method(File, "exist?", singleton)]
#[method(FileTest, "exist?", module_function)]
fn exists(vm: &Vm, _: Value, file: Value) -> Result<bool> {
    Ok(of_file(vm, file)?.0.is_ok())
}

#[method(Dir, "exist?", singleton)]
fn directory_exists(vm: &Vm, this: Value, file: Value) -> Result<bool> {
    names_directory(vm, this, file)
}

#[method(File, "size", singleton)]
#[method(FileTest, "size", module_function)]
fn file_size(vm: &Vm, _: Value, file: Value) -> Result<i64> {
    Ok(of_existing(vm, file, "rb_file_s_size")?.st_size)
}

#[method(File, "size")]
fn stream_size(vm: &Vm, this: Io) -> Result<i64> {
    this.flush(vm)?;
    Ok(of_stream(vm, this)?.st_size)
}

#[method(File, "identical?", singleton)]
#[method(FileTest, "identical?", module_function)]
fn are_identical(vm: &Vm, _: Value, first: Value, second: Value) -> Result<bool> {
    let identity = |file| Ok(of_file(vm, file)?.0.ok().map(|status| (status.st_dev, status.st_ino)));
    let (first, second) = (identity(first)?, identity(second)?);
    Ok(first.is_some() && first == second)
}

#[method(File::Stat, "ftype")]
fn kind(vm: &Vm, this: Stat) -> Str {
    let name = match this.0.st_mode & libc::S_IFMT {
        libc::S_IFREG => "file",
        libc::S_IFDIR => "directory",
        libc::S_IFCHR => "characterSpecial",
        libc::S_IFBLK => "blockSpecial",
        libc::S_IFIFO => "fifo",
        libc::S_IFLNK => "link",
        libc::S_IFSOCK => "socket",
        _ => "unknown",
    };
    vm.string_in(name, Encoding::US_ASCII)
}

#[method(File, "ftype", singleton)]
fn file_kind(vm: &Vm, _: Value, path: ToPath) -> Result<Str> {
    Ok(kind(vm, Stat(of_path(&path, false).or_raise_at(vm, "rb_file_s_ftype", &path)?)))
}

fn age_order(first: &stat, second: &stat) -> std::cmp::Ordering {
    (first.st_mtime, first.st_mtime_nsec).cmp(&(second.st_mtime, second.st_mtime_nsec))
}

#[method(File::Stat, "<=>")]
fn compare(_: &Vm, this: Stat, other: Value) -> Option<std::cmp::Ordering> {
    Some(age_order(&this.0, other.downcast::<Status>()?.0.as_ref()?))
}

#[method(File::Stat, "inspect")]
fn inspect(vm: &Vm, this: Gc<Status>) -> Result<String> {
    const FIELDS: [&str; 13] =
        ["dev", "ino", "mode", "nlink", "uid", "gid", "rdev", "size", "blksize", "blocks", "atime", "mtime", "ctime"];
    if this.0.is_none() {
        return Ok(format!("#<{}: uninitialized>", vm.class_name(this)));
    }
    let show = |name: &'static str| {
        let value = vm.call(this, name, &[])?;
        Ok(match (name, value.as_fixnum()) {
            ("dev" | "rdev", Some(number)) => format!("{name}={number:#x}"),
            ("mode", Some(number)) => format!("{name}=0{number:o}"),
            _ => format!("{name}={}", vm.inspect(value)?),
        })
    };
    Ok(format!("#<{} {}>", vm.class_name(this), FIELDS.into_iter().map(show).collect::<Result<Vec<_>>>()?.join(", ")))
}

#[method(Kernel, "test", module_function)]
fn test(vm: &Vm, this: Value, command: Value, files: Args) -> Result {
    const QUESTIONS: [(&str, u8); 24] = [
        ("blockdev?", b'b'),
        ("chardev?", b'c'),
        ("directory?", b'd'),
        ("exist?", b'e'),
        ("file?", b'f'),
        ("setgid?", b'g'),
        ("grpowned?", b'G'),
        ("sticky?", b'k'),
        ("symlink?", b'l'),
        ("owned?", b'o'),
        ("owned?", b'O'),
        ("pipe?", b'p'),
        ("readable?", b'r'),
        ("readable_real?", b'R'),
        ("size?", b's'),
        ("socket?", b'S'),
        ("setuid?", b'u'),
        ("writable?", b'w'),
        ("writable_real?", b'W'),
        ("executable?", b'x'),
        ("executable_real?", b'X'),
        ("zero?", b'z'),
        ("atime", b'A'),
        ("mtime", b'M'),
    ];
    let letter = match command.as_string().and_then(|text| text.bytes().first().copied()) {
        Some(letter) => letter,
        None => vm.to_i64(command)? as u8,
    };
    let count = if b"-=<>".contains(&letter) { 3 } else { 2 };
    vm.check_arity(files.len() + 1, count, Some(count))?;
    match (letter, QUESTIONS.iter().find(|question| question.1 == letter)) {
        (_, Some(question)) => vm.call(vm.classes.file, question.0, &files),
        (b'C', _) => file_changed(vm, this, files[0]),
        (b'-', _) => are_identical(vm, this, files[0], files[1]).map(Value::bool),
        (b'<' | b'=' | b'>', _) => Ok(Value::bool(match (of_file(vm, files[0])?.0, of_file(vm, files[1])?.0) {
            (Ok(first), Ok(second)) => age_order(&first, &second) == letter.cmp(&b'='),
            _ => false,
        })),
        _ => Err(vm.argument_error(format!("unknown command '{}'", letter.escape_ascii()))),
    }
}
