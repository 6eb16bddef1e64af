//! `Dir`: listing directories, making and removing them, and the working directory.

mod glob;
pub(super) mod pattern;

use std::{io, os::unix::ffi::OsStrExt};

use vernacular_vm::Allocator;

use super::{
    encoding::{default_external, from_system, to_encoding},
    enumerator,
    errno::OrRaise,
    file::{ToPath, path, to_u32},
    sys::{self, Directory},
    to_i32,
};
use crate::{concurrency, prelude::*};

/// The inside of a `Dir`.
struct DirData {
    open: Option<Directory>,
    is_initialized: bool,
    path: Option<Str>,
    encoding: Encoding,
}

type Dir = Gc<DirData>;

impl Native for DirData {
    const NAME: &'static str = "dir";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.path);
    }
}

/// The blocks of `chdir` that are running, and their thread.
#[derive(Default)]
struct Visits {
    depth: usize,
    thread: Value,
}

impl Native for Visits {
    const NAME: &'static str = "chdir";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.thread);
    }
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    vm.classes.dir.edit().allocator = Allocator::Custom(|vm, class| Ok(allocate(vm, class).value()));
    Ok(())
}

fn allocate(vm: &Vm, class: Class) -> Dir {
    vm.wrap(class, DirData { open: None, is_initialized: false, path: None, encoding: default_external(vm) })
}

fn directory<'a>(vm: &Vm, dir: Dir) -> Result<&'a mut Directory> {
    let fault = if dir.is_initialized { "closed directory" } else { "uninitialized Dir" };
    dir.edit().open.as_mut().ok_or_else(|| vm.io_error(fault))
}

#[method(Dir, "initialize", private)]
fn initialize(vm: &Vm, this: Dir, path: ToPath, keywords: Keywords) -> Result<Dir> {
    let [encoding] = keywords.only(vm, ["encoding"])?;
    let encoding = encoding.and_then(Value::non_nil).map_or(Ok(default_external(vm)), |name| to_encoding(vm, name))?;
    let open = super::with_descriptors(vm, || Directory::open(libc::AT_FDCWD, path.c_str()));
    let open = Some(open.or_raise_at(vm, "dir_initialize", &path)?);
    *this.edit() = DirData { open, is_initialized: true, path: Some(path.text.copy(vm)), encoding };
    Ok(this)
}

#[method(Dir, "open", singleton)]
fn open(vm: &Vm, class: Class, path: ToPath, keywords: Keywords, block: Block) -> Result {
    let dir = initialize(vm, allocate(vm, class), path, keywords)?;
    if block.is_given() { vm.ensure(block.call(vm, &[dir.value()]), || close(vm, dir)) } else { Ok(dir.value()) }
}

#[method(Dir, "for_fd", singleton)]
fn for_fd(vm: &Vm, class: Class, fd: Value) -> Result<Dir> {
    let (open, dir) = (Directory::from_fd(to_i32(vm, fd)?).or_raise_for(vm, "fdopendir")?, allocate(vm, class));
    (dir.edit().open, dir.edit().is_initialized) = (Some(open), true);
    Ok(dir)
}

#[method(Dir, "close")]
fn close(vm: &Vm, this: Dir) -> Result<()> {
    if !this.is_initialized {
        directory(vm, this)?;
    }
    this.edit().open.take().map(Directory::close).transpose().or_raise_for(vm, "closedir").map(drop)
}

#[method(Dir, "path", "to_path")]
fn own_path(vm: &Vm, this: Dir) -> Option<Str> {
    this.path.map(|path| path.copy(vm))
}

#[method(Dir, "inspect")]
fn inspect(vm: &Vm, this: Dir) -> String {
    this.path.map_or_else(|| vm.describe(this.value()), |path| format!("#<{}:{path}>", vm.class_name(this)))
}

#[method(Dir, "fileno")]
fn fileno(vm: &Vm, this: Dir) -> Result<i32> {
    Ok(directory(vm, this)?.fd())
}

#[method(Dir, "read")]
fn read(vm: &Vm, this: Dir) -> Result<Option<Str>> {
    directory(vm, this)?.next().map(|entry| from_system(vm, entry.name.as_bytes(), this.encoding)).transpose()
}

#[method(Dir, "tell", "pos")]
fn tell(vm: &Vm, this: Dir) -> Result<i64> {
    Ok(directory(vm, this)?.tell())
}

#[method(Dir, "seek")]
fn seek(vm: &Vm, this: Dir, ToInt(position): ToInt) -> Result<Dir> {
    directory(vm, this)?.seek(Some(position));
    Ok(this)
}

#[method(Dir, "pos=")]
fn set_position(vm: &Vm, this: Dir, position: Value) -> Result {
    seek(vm, this, vm.convert(position)?).map(|_| position)
}

#[method(Dir, "rewind")]
fn rewind(vm: &Vm, this: Dir) -> Result<Dir> {
    directory(vm, this)?.seek(None);
    Ok(this)
}

fn each_name(vm: &Vm, dir: Dir, with_dots: bool, mut action: impl FnMut(Value) -> Result) -> Result {
    rewind(vm, dir)?;
    while let Some(name) = read(vm, dir)? {
        if with_dots || !matches!(name.bytes(), b"." | b"..") {
            action(name.value())?;
        }
    }
    Ok(dir.value())
}

fn names(vm: &Vm, dir: Dir, with_dots: bool) -> Result {
    let names = vm.array(&[]);
    each_name(vm, dir, with_dots, |name| {
        names.push(name);
        Ok(name)
    })?;
    Ok(names.value())
}

#[method(Dir, "each")]
fn each(vm: &Vm, this: Dir, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, "each", Args::default());
    }
    each_name(vm, this, true, |name| block.call(vm, &[name]))
}

#[method(Dir, "each_child")]
fn each_child(vm: &Vm, this: Dir, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, "each_child", Args::default());
    }
    each_name(vm, this, false, |name| block.call(vm, &[name]))
}

#[method(Dir, "children")]
fn children(vm: &Vm, this: Dir) -> Result {
    names(vm, this, false)
}

/// Opens the directory that the arguments name, for the length of `action`.
fn with_named(vm: &Vm, args: Args, action: impl FnOnce(Dir) -> Result) -> Result {
    let (values, keywords) = super::split_keywords(args);
    vm.check_arity(values.len(), 1, Some(1))?;
    let dir = initialize(vm, allocate(vm, vm.classes.dir), vm.convert(values[0])?, keywords)?;
    vm.ensure(action(dir), || close(vm, dir))
}

#[method(Dir, "entries", singleton)]
fn entries_of(vm: &Vm, _: Value, args: Args) -> Result {
    with_named(vm, args, |dir| names(vm, dir, true))
}

#[method(Dir, "children", singleton)]
fn children_of(vm: &Vm, _: Value, args: Args) -> Result {
    with_named(vm, args, |dir| names(vm, dir, false))
}

#[method(Dir, "foreach", singleton)]
fn each_entry_of(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, "foreach", args);
    }
    with_named(vm, args, |dir| each(vm, dir, block).map(|_| Value::NIL))
}

#[method(Dir, "each_child", singleton)]
fn each_child_of(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, "each_child", args);
    }
    with_named(vm, args, |dir| each_child(vm, dir, block).map(|_| Value::NIL))
}

#[method(Dir, "empty?", singleton)]
fn is_empty(vm: &Vm, _: Value, path: ToPath) -> Result<bool> {
    match path.path().read_dir() {
        Err(error) if error.kind() == io::ErrorKind::NotADirectory => Ok(false),
        listing => Ok(listing.or_raise_at(vm, "rb_dir_s_empty_p", &path)?.next().is_none()),
    }
}

#[method(Dir, "mkdir", singleton)]
fn mkdir(vm: &Vm, _: Value, path: ToPath, mode: Option<Value>) -> Result<i32> {
    let mode = mode.map_or(Ok(0o777), |mode| to_u32(vm, mode))?;
    sys::mkdir(path.c_str(), mode as libc::mode_t).or_raise_at(vm, "dir_s_mkdir", &path)
}

#[method(Dir, "rmdir", "delete", "unlink", singleton)]
fn rmdir(vm: &Vm, _: Value, path: ToPath) -> Result<i32> {
    sys::rmdir(path.c_str()).or_raise_at(vm, "dir_s_rmdir", &path)
}

#[method(Dir, "chroot", singleton)]
fn chroot(vm: &Vm, _: Value, path: ToPath) -> Result<i32> {
    sys::chroot(path.c_str()).or_raise_at(vm, "dir_s_chroot", &path)
}

#[method(Dir, "pwd", "getwd", singleton)]
fn working_directory(vm: &Vm, _: Value) -> Result<Str> {
    path::working_directory(vm)
}

#[method(Dir, "home", singleton)]
fn home(vm: &Vm, _: Value, user: Option<Value>) -> Result<Str> {
    let user = user.and_then(Value::non_nil).map(|user| vm.to_str(user)).transpose()?;
    path::home_directory(vm, user.as_ref().map_or(b"", Str::bytes))
}

/// Changes the working directory, and if there is a block, changes it back after that.
fn visit(vm: &Vm, block: Block, path: Option<Value>, change: impl FnOnce() -> Result<i32>) -> Result {
    let (visits, thread) = (vm.state::<Visits>(), concurrency::current_thread(vm));
    if visits.depth > 0 && visits.thread != thread {
        return Err(vm.runtime_error("conflicting chdir during another chdir block"));
    }
    if !block.is_given() {
        if visits.depth > 0 {
            vm.warn("conflicting chdir during another chdir block")?;
        }
        return change().map(|_| Value::fixnum(0));
    }
    let origin: ToPath = vm.convert(path::working_directory(vm)?.value())?;
    // A change by descriptor goes back by descriptor, even to a directory that has been removed.
    let handle = path.is_none().then(|| Directory::open(libc::AT_FDCWD, c".")).transpose().or_raise_for(vm, ".")?;
    change()?;
    *visits.edit() = Visits { depth: visits.depth + 1, thread };
    vm.ensure(block.call(vm, path.as_slice()), || {
        visits.edit().depth -= 1;
        handle
            .map_or_else(|| sys::chdir(origin.c_str()), |handle| sys::fchdir(handle.fd()))
            .or_raise_at(vm, "dir_chdir0", &origin)
            .map(drop)
    })
}

#[method(Dir, "chdir", singleton)]
fn chdir(vm: &Vm, _: Value, path: Option<ToPath>, block: Block) -> Result {
    let home = || {
        let home = ["HOME", "LOGDIR"].into_iter().find_map(std::env::var_os);
        vm.convert(vm.string(home.ok_or_else(|| vm.argument_error("HOME/LOGDIR not set"))?.as_bytes()).value())
    };
    let path = path.map_or_else(home, Ok)?;
    visit(vm, block, Some(path.text.value()), || sys::chdir(path.c_str()).or_raise_at(vm, "dir_chdir0", &path))
}

#[method(Dir, "fchdir", singleton)]
fn fchdir(vm: &Vm, _: Value, fd: Value, block: Block) -> Result {
    let fd = to_i32(vm, fd)?;
    visit(vm, block, None, || sys::fchdir(fd).or_raise_for(vm, "fchdir"))
}

#[method(Dir, "chdir")]
fn enter(vm: &Vm, this: Dir, block: Block) -> Result {
    fchdir(vm, Value::NIL, Value::fixnum(fileno(vm, this)?.into()), block)
}
