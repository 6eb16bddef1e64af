//! The C library's calls on files and descriptors that the standard library does not offer, made safe.
//!
//! Ruby programs name descriptors by number, so these take plain numbers.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, OsString, c_char, c_int},
    io,
    mem::MaybeUninit,
    os::fd::RawFd,
    ptr::NonNull,
    time::Duration,
};

use libc::{gid_t, mode_t, off_t, uid_t};

/// A safe stand-in for an argument of a C function.
pub(crate) trait Argument {
    type Raw;
    fn raw(self) -> Self::Raw;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Argument for $type {
            type Raw = $type;
            fn raw(self) -> $type {
                self
            }
        }
    )*};
}
numbers!(i32, u16, u32, i64);

impl Argument for &CStr {
    type Raw = *const c_char;
    fn raw(self) -> *const c_char {
        self.as_ptr()
    }
}

impl<T> Argument for &T {
    type Raw = *const T;
    fn raw(self) -> *const T {
        self
    }
}

/// The error in `errno`, if a call returned -1.
pub fn checked<T: From<i8> + PartialEq>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Wraps C functions that take only numbers, and strings or structures that they read.
macro_rules! calls {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("`", stringify!($name), "(2)`")]
        pub fn $name($($argument: $type),*) -> std::io::Result<$result> {
            // SAFETY: each pointer comes from a reference, and is only read during the call.
            $crate::system::files::checked(unsafe { libc::$name($($crate::system::files::Argument::raw($argument)),*) })
        }
    )*};
}
pub(crate) use calls;

calls! {
    open(path: &CStr, flags: c_int, permissions: u32) -> RawFd;
    close(fd: RawFd) -> c_int;
    dup2(from: RawFd, to: RawFd) -> RawFd;
    lseek(fd: RawFd, offset: off_t, whence: c_int) -> off_t;
    fsync(fd: RawFd) -> c_int;
    flock(fd: RawFd, operation: c_int) -> c_int;
    ftruncate(fd: RawFd, length: off_t) -> c_int;
    fchmod(fd: RawFd, mode: mode_t) -> c_int;
    fchown(fd: RawFd, user: uid_t, group: gid_t) -> c_int;
    fchdir(fd: RawFd) -> c_int;
    shutdown(fd: RawFd, how: c_int) -> c_int;
    truncate(path: &CStr, length: off_t) -> c_int;
    fchmodat(base: RawFd, path: &CStr, mode: mode_t, flags: c_int) -> c_int;
    fchownat(base: RawFd, path: &CStr, user: uid_t, group: gid_t, flags: c_int) -> c_int;
    faccessat(base: RawFd, path: &CStr, mode: c_int, flags: c_int) -> c_int;
    chdir(path: &CStr) -> c_int;
    chroot(path: &CStr) -> c_int;
    mkdir(path: &CStr, mode: mode_t) -> c_int;
    mkfifo(path: &CStr, mode: mode_t) -> c_int;
    rmdir(path: &CStr) -> c_int;
    unlink(path: &CStr) -> c_int;
    rename(from: &CStr, to: &CStr) -> c_int;
    link(from: &CStr, to: &CStr) -> c_int;
    symlink(from: &CStr, to: &CStr) -> c_int;
}

/// Has a C function fill in a structure.
///
/// # Safety
/// All zeros is a valid `T`.
pub unsafe fn filled<T>(call: impl FnOnce(*mut T) -> c_int) -> io::Result<T> {
    let mut out = MaybeUninit::zeroed();
    checked(call(out.as_mut_ptr()))?;
    // SAFETY: the caller's promise.
    Ok(unsafe { out.assume_init() })
}

/// The status of a file, or with `follow` false, of a link itself. The path is relative to the directory `base`.
pub fn stat_at(base: RawFd, path: &CStr, follow: bool) -> io::Result<libc::stat> {
    let flags = if follow { 0 } else { libc::AT_SYMLINK_NOFOLLOW };
    // SAFETY: the structure is plain numbers.
    unsafe { filled(|out| libc::fstatat(base, path.as_ptr(), out, flags)) }
}

/// `fstat(2)`
pub fn fstat(fd: RawFd) -> io::Result<libc::stat> {
    // SAFETY: the structure is plain numbers.
    unsafe { filled(|out| libc::fstat(fd, out)) }
}

/// Sets a file's times of access and modification.
pub fn set_times(path: &CStr, times: &[libc::timespec; 2], flags: c_int) -> io::Result<c_int> {
    // SAFETY: the call reads two times.
    checked(unsafe { libc::utimensat(libc::AT_FDCWD, path.as_ptr(), times.as_ptr(), flags) })
}

/// `read(2)`, or at an offset, `pread(2)`. Up to `most` bytes go on the end of `buffer`.
pub fn read(fd: RawFd, buffer: &mut Vec<u8>, most: usize, offset: Option<off_t>) -> io::Result<usize> {
    buffer.reserve(most);
    let room = buffer.spare_capacity_mut().as_mut_ptr().cast();
    // SAFETY: there is room for `most` bytes, and the call says how many of them it has written.
    unsafe {
        let count = offset.map_or_else(|| libc::read(fd, room, most), |at| libc::pread(fd, room, most, at));
        let count = checked(count)? as usize;
        buffer.set_len(buffer.len() + count);
        Ok(count)
    }
}

/// `write(2)`, or at an offset, `pwrite(2)`.
pub fn write(fd: RawFd, bytes: &[u8], offset: Option<off_t>) -> io::Result<usize> {
    let (start, length) = (bytes.as_ptr().cast(), bytes.len());
    // SAFETY: the call reads only the slice.
    let count =
        unsafe { offset.map_or_else(|| libc::write(fd, start, length), |at| libc::pwrite(fd, start, length, at)) };
    checked(count).map(|count| count as usize)
}

/// `fcntl(2)` with a number. A command that expects an address gets one that Ruby code chose, as in CRuby.
pub fn fcntl(fd: RawFd, command: c_int, argument: c_int) -> io::Result<c_int> {
    // SAFETY: the kernel checks the argument, and no address that fits a C `int` is mapped.
    checked(unsafe { libc::fcntl(fd, command, argument) })
}

/// The argument of `fcntl` or `ioctl`.
pub enum Control<'a> {
    /// A number.
    Number(c_int),
    /// A structure, which the call may change.
    Buffer(&'a mut [u8; 1 << 14]),
}

/// `fcntl(2)` or `ioctl(2)`, with any command.
pub fn control(fd: RawFd, is_ioctl: bool, command: i64, argument: Control) -> io::Result<c_int> {
    let argument = match argument {
        Control::Number(number) => number as usize,
        Control::Buffer(buffer) => buffer.as_mut_ptr() as usize,
    };
    // SAFETY: a command's structure has a size of 14 bits, and no address that fits a C `int` is mapped.
    checked(unsafe {
        if is_ioctl { libc::ioctl(fd, command as _, argument) } else { libc::fcntl(fd, command as _, argument) }
    })
}

/// Another descriptor for the same file, which is not a standard one and is closed by `exec`.
pub fn duplicate(fd: RawFd) -> io::Result<RawFd> {
    fcntl(fd, libc::F_DUPFD_CLOEXEC, 3)
}

/// A copy of a descriptor, which closes when it is dropped.
pub fn own_copy(fd: RawFd) -> io::Result<std::os::fd::OwnedFd> {
    // SAFETY: the copy is new, so nothing else owns it.
    duplicate(fd).map(|copy| unsafe { std::os::fd::FromRawFd::from_raw_fd(copy) })
}

/// Turns `O_NONBLOCK` on or off.
pub fn set_nonblocking(fd: RawFd, on: bool) -> io::Result<c_int> {
    let flags = fcntl(fd, libc::F_GETFL, 0)? & !libc::O_NONBLOCK;
    fcntl(fd, libc::F_SETFL, if on { flags | libc::O_NONBLOCK } else { flags })
}

/// Turns `FD_CLOEXEC` on or off.
pub fn set_close_on_exec(fd: RawFd, on: bool) -> io::Result<c_int> {
    fcntl(fd, libc::F_SETFD, if on { libc::FD_CLOEXEC } else { 0 })
}

/// The reading and writing ends of a pipe, which never block and are closed by `exec`.
pub fn pipe() -> io::Result<[RawFd; 2]> {
    use std::os::fd::{AsRawFd, IntoRawFd};
    let (reader, writer) = io::pipe()?;
    set_nonblocking(reader.as_raw_fd(), true)?;
    set_nonblocking(writer.as_raw_fd(), true)?;
    Ok([reader.into_raw_fd(), writer.into_raw_fd()])
}

/// `poll(2)`. The time is rounded up to a millisecond.
pub fn poll(watched: &mut [libc::pollfd], timeout: Option<Duration>) -> io::Result<c_int> {
    let milliseconds = timeout.map_or(-1, |time| time.as_nanos().div_ceil(1_000_000).min(i32::MAX as u128) as c_int);
    // SAFETY: the call reads and writes only the slice.
    checked(unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as _, milliseconds) })
}

/// `isatty(3)`
pub fn is_terminal(fd: RawFd) -> bool {
    // SAFETY: it takes any number.
    unsafe { libc::isatty(fd) == 1 }
}

/// `umask(2)`
pub fn umask(mask: mode_t) -> mode_t {
    // SAFETY: it takes any number.
    unsafe { libc::umask(mask) }
}

/// `strerror(3)`
pub fn describe_error(errno: c_int) -> String {
    let text = io::Error::from_raw_os_error(errno).to_string();
    text.rsplit_once(" (os error").map_or(&text[..], |(description, _)| description).into()
}

/// An open directory.
pub struct Directory(NonNull<libc::DIR>);

/// One name in a [`Directory`].
pub struct Entry {
    /// The name.
    pub name: OsString,
    /// One of the `DT_` constants.
    pub kind: u8,
}

impl Directory {
    /// Opens a path, relative to the directory `base`.
    pub fn open(base: RawFd, path: &CStr) -> io::Result<Directory> {
        let flags = libc::O_RDONLY | libc::O_DIRECTORY | libc::O_CLOEXEC;
        // SAFETY: the path is only read.
        Directory::from_fd(checked(unsafe { libc::openat(base, path.as_ptr(), flags) })?)
    }

    /// Takes over a descriptor.
    pub fn from_fd(fd: RawFd) -> io::Result<Directory> {
        // SAFETY: it takes any number.
        NonNull::new(unsafe { libc::fdopendir(fd) }).map(Directory).ok_or_else(io::Error::last_os_error)
    }

    /// The descriptor.
    pub fn fd(&self) -> RawFd {
        // SAFETY: the directory is open.
        unsafe { libc::dirfd(self.0.as_ptr()) }
    }

    /// Where the next entry is.
    pub fn tell(&self) -> i64 {
        // SAFETY: the directory is open.
        unsafe { libc::telldir(self.0.as_ptr()) }
    }

    /// Goes to a position, or back to the start.
    pub fn seek(&mut self, position: Option<i64>) {
        // SAFETY: the directory is open.
        unsafe { position.map_or_else(|| libc::rewinddir(self.0.as_ptr()), |at| libc::seekdir(self.0.as_ptr(), at)) }
    }

    /// Closes it, and reports any failure.
    pub fn close(self) -> io::Result<c_int> {
        // SAFETY: the directory is open, and is not dropped afterwards.
        checked(unsafe { libc::closedir(std::mem::ManuallyDrop::new(self).0.as_ptr()) })
    }
}

impl Iterator for Directory {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        use std::os::unix::ffi::OsStringExt;
        // SAFETY: the directory is open, and an entry with its terminated name lasts until the next call.
        unsafe {
            let entry = NonNull::new(libc::readdir(self.0.as_ptr()))?.as_ptr();
            let name = CStr::from_ptr((&raw const (*entry).d_name).cast()).to_bytes().to_vec();
            Some(Entry { name: OsString::from_vec(name), kind: (*entry).d_type })
        }
    }
}

impl Drop for Directory {
    fn drop(&mut self) {
        // SAFETY: the directory is open, and is not used again.
        unsafe { libc::closedir(self.0.as_ptr()) };
    }
}
