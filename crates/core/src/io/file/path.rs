//! Paths as text: taking them apart, joining and expanding them.

use std::{
    ffi::{CStr, CString, OsStr},
    io,
    ops::Range as Span,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::Path,
};

use vernacular_vm::FromValue;

use crate::{
    io::encoding::default_external,
    prelude::*,
    system::{self, errno::OrRaise, process::Key},
};

/// How many links a path may lead through.
const MOST_LINKS: usize = 40;

/// A path, from a string, `to_path` or `to_str`.
pub struct ToPath {
    /// The path as it was given.
    pub text: Str,
    terminated: CString,
}

impl FromValue for ToPath {
    fn from_value(vm: &Vm, value: Value) -> Result<ToPath> {
        let named = if value.as_string().is_some() { None } else { vm.try_call(value, "to_path", &[])? };
        let text = vm.to_str(named.unwrap_or(value))?;
        check_encoding(vm, text)?;
        let terminated = CString::new(text.bytes()).map_err(|_| vm.argument_error("path name contains null byte"))?;
        Ok(ToPath { text, terminated })
    }
}

impl ToPath {
    /// The bytes.
    pub fn bytes(&self) -> &[u8] {
        self.terminated.as_bytes()
    }

    /// For the C library.
    pub fn c_str(&self) -> &CStr {
        &self.terminated
    }

    /// For the standard library.
    pub fn path(&self) -> &Path {
        as_path(self.bytes())
    }

    /// A new string in the same encoding.
    pub fn alike(&self, vm: &Vm, bytes: impl AsRef<[u8]>) -> Str {
        vm.string_in(bytes, self.text.encoding())
    }
}

impl AsRef<[u8]> for ToPath {
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

pub(crate) fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

fn check_encoding(vm: &Vm, text: Str) -> Result<()> {
    if text.encoding().is_ascii_compatible() {
        return Ok(());
    }
    let message = format!("path name must be ASCII-compatible ({}): {}", text.encoding().name(), vm.inspect(text)?);
    Err(vm.error(vm.classes.compatibility_error, message))
}

fn without_trailing_slashes(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| byte != b'/').map_or(0, |last| last + 1)]
}

/// Where the last name is. It is empty if there are only slashes.
fn last_name(path: &[u8]) -> Span<usize> {
    let trimmed = without_trailing_slashes(path);
    memchr::memrchr(b'/', trimmed).map_or(0, |slash| slash + 1)..trimmed.len()
}

/// Where a name's extension starts. Leading dots start none.
fn extension_start(name: &[u8]) -> usize {
    let dots = name.iter().take_while(|&&byte| byte == b'.').count();
    memchr::memrchr(b'.', &name[dots..]).map_or(name.len(), |dot| dots + dot)
}

fn parent(path: &[u8]) -> &[u8] {
    let start = path.iter().take_while(|&&byte| byte == b'/').count().saturating_sub(1);
    let path = &path[start..];
    match without_trailing_slashes(&path[..last_name(path).start]) {
        [] if path.starts_with(b"/") => b"/",
        [] => b".",
        parent => parent,
    }
}

#[method(File, "path", singleton)]
fn path(vm: &Vm, _: Value, path: ToPath) -> Str {
    path.text.copy(vm)
}

#[method(Kernel, "Pathname", module_function)]
fn to_pathname(vm: &Vm, _: Value, path: Value) -> Result {
    let class: Class = vm.convert(vm.constant_at("Pathname")?)?;
    if vm.class_of(path).real() == class { Ok(path) } else { vm.call(class, "new", &[path]) }
}

#[method(File, "basename", singleton)]
fn basename(vm: &Vm, _: Value, path: ToPath, suffix: Option<ToStr>) -> Result<Str> {
    let name = &path.bytes()[last_name(path.bytes())];
    if name.is_empty() {
        return Ok(path.alike(vm, &path.bytes()[..path.bytes().len().min(1)]));
    }
    let Some(ToStr(suffix)) = suffix else { return Ok(path.alike(vm, name)) };
    check_encoding(vm, suffix)?;
    let stem = match suffix.bytes() {
        _ if path.text.common_encoding(suffix).is_none() => name,
        b".*" => &name[..extension_start(name)],
        &[first, b'*'] => &name[..memchr::memrchr(first, name).unwrap_or(0)],
        suffix => name.strip_suffix(suffix).unwrap_or(name),
    };
    Ok(path.alike(vm, if stem.is_empty() { name } else { stem }))
}

#[method(File, "dirname", singleton)]
fn dirname(vm: &Vm, _: Value, path: ToPath, levels: Option<ToInt>) -> Result<Str> {
    let levels = levels.map_or(1, |levels| levels.0);
    let levels = usize::try_from(levels).map_err(|_| vm.argument_error(format!("negative level: {levels}")))?;
    Ok(path.alike(vm, (0..levels.min(path.bytes().len() + 1)).fold(path.bytes(), |path, _| parent(path))))
}

#[method(File, "extname", singleton)]
fn extname(vm: &Vm, _: Value, path: ToPath) -> Str {
    let name = &path.bytes()[last_name(path.bytes())];
    path.alike(vm, &name[extension_start(name)..])
}

#[method(File, "split", singleton)]
fn split(vm: &Vm, this: Value, path: ToPath) -> Result<Array> {
    Ok(vm.array_from([path.alike(vm, parent(path.bytes())), basename(vm, this, path, None)?]))
}

fn join_all(vm: &Vm, parts: impl Iterator<Item = Value>) -> Result<Str> {
    let mut joined: Option<Str> = None;
    for part in parts {
        let part = match (part.as_string(), part.as_array()) {
            (Some(text), _) if text.encoding().is_ascii_compatible() && text.bytes().contains(&0) => {
                return Err(vm.argument_error("string contains null byte"));
            }
            (Some(text), _) => check_encoding(vm, text).map(|()| text)?,
            (_, Some(inner)) => vm
                .guard_recursion("File.join", [part; 2], || join_all(vm, inner.iter()))?
                .ok_or_else(|| vm.argument_error("recursive array"))?,
            _ => vm.convert::<ToPath>(part)?.text,
        };
        let Some(joined) = joined else {
            joined = Some(part.copy(vm));
            continue;
        };
        if part.bytes().starts_with(b"/") {
            joined.narrow(0..without_trailing_slashes(joined.bytes()).len());
        } else if !joined.bytes().ends_with(b"/") {
            joined.push_bytes(b"/");
        }
        joined.append(vm, part)?;
    }
    Ok(joined.unwrap_or_else(|| vm.string_in("", Encoding::BINARY)))
}

#[method(File, "join", singleton)]
fn join(vm: &Vm, _: Value, parts: Args) -> Result<Str> {
    join_all(vm, parts.iter().copied())
}

/// The working directory.
pub fn working_directory(vm: &Vm) -> Result<Str> {
    let path = std::env::current_dir().or_raise_for(vm, "getcwd")?;
    let encoding = Some(default_external(vm)).filter(|&encoding| encoding != Encoding::US_ASCII);
    Ok(vm.string_in(path.as_os_str().as_bytes(), encoding.unwrap_or(Encoding::BINARY)))
}

/// The home directory of a user, or with no name, of this one.
pub(crate) fn home_directory(vm: &Vm, user: &[u8]) -> Result<Str> {
    let home = match user {
        [] => std::env::var_os("HOME")
            .map(OsStringExt::into_vec)
            .or_else(|| system::process::user(Key::Id(system::process::getuid())).map(|user| user.home))
            .ok_or_else(|| vm.argument_error("couldn't find HOME environment -- expanding '~'"))?,
        name => system::process::user(Key::Name(name))
            .map(|user| user.home)
            .ok_or_else(|| vm.argument_error([b"user ", name, b" doesn't exist"].concat()))?,
    };
    Ok(vm.string_in(home, default_external(vm)))
}

/// An absolute path without `.`, `..` or repeated slashes, except at its start.
fn normalize(path: &[u8]) -> Vec<u8> {
    let root = path.iter().take_while(|&&byte| byte == b'/').count();
    let mut normal = path[..root].to_vec();
    for name in path.split(|&byte| byte == b'/').filter(|name| !matches!(*name, b"" | b".")) {
        if name == b".." {
            normal.truncate(memchr::memrchr(b'/', &normal).unwrap_or(0).max(root));
        } else {
            normal.extend((normal.len() > root).then_some(b'/'));
            normal.extend_from_slice(name);
        }
    }
    normal
}

/// `File.expand_path(path, base)`, or if `~` is not to mean a home, `File.absolute_path(path, base)`.
pub fn expand(vm: &Vm, path: &ToPath, base: Value, expands_home: bool) -> Result<Str> {
    let (start, rest) = match path.bytes() {
        [b'/', ..] => return Ok(path.alike(vm, normalize(path.bytes()))),
        [b'~', rest @ ..] if expands_home => {
            let (user, rest) = rest.split_at(memchr::memchr(b'/', rest).unwrap_or(rest.len()));
            let home = home_directory(vm, user)?;
            if !home.bytes().starts_with(b"/") {
                let whose: &[u8] = if user.is_empty() { b"" } else { b" of " };
                return Err(vm.argument_error([b"non-absolute home", whose, user].concat()));
            }
            (home, rest)
        }
        rest if base.is_nil() => (working_directory(vm)?, rest),
        rest => (expand(vm, &vm.convert(base)?, Value::NIL, expands_home)?, rest),
    };
    let encoding = path.text.common_encoding(start).filter(|_| !start.is_ascii());
    if encoding.is_none() && !start.is_ascii() {
        return Err(vm.incompatible_encodings(path.text.encoding(), start.encoding()));
    }
    let slash: &[u8] = if start.bytes().ends_with(b"/") { b"" } else { b"/" };
    let rest = &rest[rest.iter().take_while(|&&byte| byte == b'/').count()..];
    Ok(vm.string_in(normalize(&[start.bytes(), slash, rest].concat()), encoding.unwrap_or(path.text.encoding())))
}

#[method(File, "expand_path", singleton)]
fn expand_path(vm: &Vm, _: Value, path: ToPath, base: Option<Value>) -> Result<Str> {
    expand(vm, &path, base.unwrap_or_default(), true)
}

#[method(File, "absolute_path", singleton)]
fn absolute_path(vm: &Vm, _: Value, path: ToPath, base: Option<Value>) -> Result<Str> {
    expand(vm, &path, base.unwrap_or_default(), false)
}

#[method(File, "absolute_path?", singleton)]
fn is_absolute(_: &Vm, _: Value, path: ToPath) -> bool {
    path.bytes().starts_with(b"/")
}

/// Follows every link in a path whose last name need not exist.
fn resolve_loosely(path: &Path) -> io::Result<std::path::PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let (Some(directory), Some(name)) = (path.parent(), path.file_name()) else { return path.canonicalize() };
        let directory = Path::new(".").join(directory).canonicalize()?;
        match directory.join(name).read_link() {
            Ok(target) => path = directory.join(target),
            Err(_) => return Ok(directory.join(name)),
        }
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

fn resolve(vm: &Vm, path: ToPath, base: Option<Value>, must_exist: bool) -> Result<Str> {
    let base = base.and_then(Value::non_nil).map(|base| vm.convert::<ToPath>(base)).transpose()?;
    let whole = base.map_or_else(|| path.path().to_owned(), |base| base.path().join(path.path()));
    let real = if must_exist { whole.canonicalize() } else { resolve_loosely(&whole) };
    let real = real.or_raise_at(vm, "rb_realpath_internal", whole.as_os_str().as_bytes())?;
    let real = path.alike(vm, real.as_os_str().as_bytes());
    if real.code_range() == vernacular_vm::CodeRange::Broken {
        real.set_encoding(Encoding::BINARY);
    }
    Ok(real)
}

#[method(File, "realpath", singleton)]
fn realpath(vm: &Vm, _: Value, path: ToPath, base: Option<Value>) -> Result<Str> {
    resolve(vm, path, base, true)
}

#[method(File, "realdirpath", singleton)]
fn realdirpath(vm: &Vm, _: Value, path: ToPath, base: Option<Value>) -> Result<Str> {
    resolve(vm, path, base, false)
}
