//! The C library's calls on processes, signals, users and the environment, made safe.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, OsStr, c_char, c_int},
    io,
    os::unix::process::CommandExt,
    process::Command,
};

use libc::{gid_t, pid_t, uid_t};

use crate::system::files::{calls, checked, filled};

calls! {
    kill(pid: pid_t, signal: c_int) -> c_int;
    getpgid(pid: pid_t) -> pid_t;
    setpgid(pid: pid_t, group: pid_t) -> c_int;
    getsid(pid: pid_t) -> pid_t;
    setsid() -> pid_t;
    setuid(user: uid_t) -> c_int;
    setgid(group: gid_t) -> c_int;
    seteuid(user: uid_t) -> c_int;
    setegid(group: gid_t) -> c_int;
    setreuid(real: uid_t, effective: uid_t) -> c_int;
    setregid(real: gid_t, effective: gid_t) -> c_int;
}

#[cfg(target_os = "linux")]
calls! {
    setresuid(real: uid_t, effective: uid_t, saved: uid_t) -> c_int;
    setresgid(real: gid_t, effective: gid_t, saved: gid_t) -> c_int;
}

macro_rules! identities {
    ($($name:ident)*) => {$(
        #[doc = concat!("`", stringify!($name), "(2)`")]
        pub fn $name() -> u32 {
            // SAFETY: it takes nothing and cannot fail.
            unsafe { libc::$name() }
        }
    )*};
}
identities!(getuid geteuid getgid getegid);

/// `fork(2)`. The caller has stopped the other threads of the system that could hold a lock.
pub(crate) fn fork() -> io::Result<pid_t> {
    // SAFETY: the child needs nothing of the threads that are not copied.
    checked(unsafe { libc::fork() })
}

/// Ends the process at once.
pub fn exit_now(status: c_int) -> ! {
    // SAFETY: it takes any number.
    unsafe { libc::_exit(status) }
}

/// Has a command run `prepare` just before it replaces its process. That neither allocates nor locks.
pub(crate) fn before_exec(command: &mut Command, prepare: impl FnMut() -> io::Result<()> + Send + Sync + 'static) {
    // SAFETY: the only caller's closure makes nothing but system calls.
    unsafe { command.pre_exec(prepare) };
}

/// `waitpid(2)`: the process and its status.
pub fn wait(pid: pid_t, flags: c_int) -> io::Result<(pid_t, c_int)> {
    let mut status = 0;
    // SAFETY: the call writes only the status.
    checked(unsafe { libc::waitpid(pid, &mut status, flags) }).map(|pid| (pid, status))
}

/// `clock_gettime(2)`, or else `clock_getres(2)`.
pub fn clock(id: i32, resolution: bool) -> io::Result<libc::timespec> {
    let call = if resolution { libc::clock_getres } else { libc::clock_gettime };
    // SAFETY: the structure is plain numbers.
    unsafe { filled(|out| call(id as _, out)) }
}

/// `getrusage(2)`
pub fn usage(who: c_int) -> io::Result<libc::rusage> {
    // SAFETY: the structure is plain numbers.
    unsafe { filled(|out| libc::getrusage(who, out)) }
}

/// `getrlimit(2)`
pub fn limit(resource: c_int) -> io::Result<libc::rlimit> {
    // SAFETY: the structure is plain numbers.
    unsafe { filled(|out| libc::getrlimit(resource as _, out)) }
}

/// `setrlimit(2)`
pub fn set_limit(resource: c_int, limit: &libc::rlimit) -> io::Result<c_int> {
    // SAFETY: the call only reads the structure.
    checked(unsafe { libc::setrlimit(resource as _, limit) })
}

/// `getpriority(2)`
pub fn priority(kind: c_int, id: u32) -> io::Result<c_int> {
    // SAFETY: they take any numbers. Closing no descriptor sets `errno` to a value that `getpriority` never does.
    let found = unsafe { (libc::close(-1), libc::getpriority(kind as _, id)).1 };
    checked(found).or_else(|error| if error.raw_os_error() == Some(libc::EBADF) { Ok(found) } else { Err(error) })
}

/// `setpriority(2)`
pub fn set_priority(kind: c_int, id: u32, priority: c_int) -> io::Result<c_int> {
    // SAFETY: it takes any numbers.
    checked(unsafe { libc::setpriority(kind as _, id, priority) })
}

/// The supplementary groups.
pub fn groups() -> Vec<gid_t> {
    // SAFETY: the first call only counts, and the second writes no more than there is room for.
    unsafe {
        let mut groups = vec![0; libc::getgroups(0, std::ptr::null_mut()).max(0) as usize];
        let count = libc::getgroups(groups.len() as c_int, groups.as_mut_ptr());
        groups.truncate(count.max(0) as usize);
        groups
    }
}

/// `setgroups(2)`
pub fn set_groups(groups: &[gid_t]) -> io::Result<c_int> {
    // SAFETY: the call reads only the slice.
    checked(unsafe { libc::setgroups(groups.len() as _, groups.as_ptr()) })
}

/// `initgroups(3)`
pub fn init_groups(user: &CStr, group: gid_t) -> io::Result<c_int> {
    // SAFETY: the call only reads the name.
    checked(unsafe { libc::initgroups(user.as_ptr(), group as _) })
}

/// `sysconf(3)`, which is `None` where there is no limit.
pub fn configuration(name: c_int) -> io::Result<Option<i64>> {
    // SAFETY: they take any numbers. Closing no descriptor sets `errno` to a value that `sysconf` never does.
    match checked(unsafe { (libc::close(-1), libc::sysconf(name)).1 }) {
        Err(error) if error.raw_os_error() == Some(libc::EBADF) => Ok(None),
        result => result.map(Some),
    }
}

/// `confstr(3)`
pub fn text_configuration(name: c_int) -> io::Result<Vec<u8>> {
    let mut buffer = [0; 1 << 12];
    // SAFETY: the call writes a terminated string no longer than the buffer.
    unsafe {
        let is_known = libc::confstr(name, buffer.as_mut_ptr(), buffer.len()) > 0;
        if is_known { Ok(text(buffer.as_ptr())) } else { Err(io::Error::from_raw_os_error(libc::EINVAL)) }
    }
}

/// The system's name, node, release, version and machine.
pub fn system_names() -> io::Result<[Vec<u8>; 5]> {
    // SAFETY: the structure is arrays of bytes, each of which is terminated.
    unsafe {
        let names = filled(|out| libc::uname(out))?;
        Ok([names.sysname, names.nodename, names.release, names.version, names.machine].map(|name| text(name.as_ptr())))
    }
}

/// Sets or removes a variable of the environment. The name is not empty and has no `=`, and neither has a NUL.
pub(crate) fn set_variable(name: &OsStr, value: Option<&OsStr>) {
    // SAFETY: the VM's other threads of the system never read the environment.
    unsafe { value.map_or_else(|| std::env::remove_var(name), |value| std::env::set_var(name, value)) }
}

/// What the process does when it gets a signal.
#[derive(Clone, Copy)]
pub enum Disposition {
    /// What the system does.
    Default,
    /// Nothing.
    Ignore,
    /// The function does only what is safe in a handler.
    Call(extern "C" fn(c_int)),
}

/// Sets what a signal does, and says whether it was ignored. A handler interrupts system calls.
pub fn set_disposition(signal: c_int, disposition: Disposition) -> io::Result<bool> {
    // SAFETY: the structures are plain numbers, and a handler is as `Disposition::Call` says.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = match disposition {
            Disposition::Default => libc::SIG_DFL,
            Disposition::Ignore => libc::SIG_IGN,
            Disposition::Call(handler) => handler as usize,
        };
        filled(|old| libc::sigaction(signal, &action, old)).map(|old| old.sa_sigaction == libc::SIG_IGN)
    }
}

/// Has a signal call a handler, and says whether it will. What the parent ignores, as `nohup` does, stays ignored.
pub fn handle_unless_ignored(signal: c_int, handler: extern "C" fn(c_int)) -> bool {
    let was_ignored = set_disposition(signal, Disposition::Call(handler)).unwrap_or(false);
    if was_ignored {
        set_disposition(signal, Disposition::Ignore).ok();
    }
    !was_ignored
}

/// Ends the process as a signal does by default, if it does. A handler may call this.
pub fn die_of(signal: c_int) {
    set_disposition(signal, Disposition::Default).ok();
    kill(std::process::id() as pid_t, signal).ok();
}

/// An entry of the user database.
pub struct User {
    /// The name to log in with.
    pub name: Vec<u8>,
    /// Usually a placeholder.
    pub password: Vec<u8>,
    /// The number.
    pub id: uid_t,
    /// The primary group.
    pub group: gid_t,
    /// The full name, or a comment.
    pub description: Vec<u8>,
    /// The home folder.
    pub home: Vec<u8>,
    /// The login shell.
    pub shell: Vec<u8>,
}

/// An entry of the group database.
pub struct Group {
    /// The name.
    pub name: Vec<u8>,
    /// Usually a placeholder.
    pub password: Vec<u8>,
    /// The number.
    pub id: gid_t,
    /// The names of its users.
    pub members: Vec<Vec<u8>>,
}

/// Which entry of a database is wanted.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// The one with this name.
    Name(&'a [u8]),
    /// The one with this number.
    Id(u32),
    /// The next in a listing.
    Next,
    /// None: the listing is to start again.
    Rewind,
}

/// The C library returns entries in storage that the whole process shares.
static DATABASES: std::sync::Mutex<()> = std::sync::Mutex::new(());

/// # Safety
/// The pointer is null, or to a terminated string.
unsafe fn text(pointer: *const c_char) -> Vec<u8> {
    // SAFETY: the caller's promise.
    if pointer.is_null() { Vec::new() } else { unsafe { CStr::from_ptr(pointer) }.to_bytes().into() }
}

/// Looks up a user.
pub fn user(key: Key) -> Option<User> {
    let _guard = DATABASES.lock();
    // SAFETY: an entry and its strings last until the next lookup, which the lock holds back.
    unsafe {
        let entry = match key {
            Key::Name(name) => libc::getpwnam(std::ffi::CString::new(name).ok()?.as_ptr()),
            Key::Id(id) => libc::getpwuid(id),
            Key::Next => libc::getpwent(),
            Key::Rewind => (libc::endpwent(), std::ptr::null_mut()).1,
        };
        let entry = entry.as_ref()?;
        let [name, password, description, home, shell] =
            [entry.pw_name, entry.pw_passwd, entry.pw_gecos, entry.pw_dir, entry.pw_shell].map(|field| text(field));
        Some(User { name, password, id: entry.pw_uid, group: entry.pw_gid, description, home, shell })
    }
}

/// Looks up a group.
pub fn group(key: Key) -> Option<Group> {
    let _guard = DATABASES.lock();
    // SAFETY: as for users. The list of members ends with a null.
    unsafe {
        let entry = match key {
            Key::Name(name) => libc::getgrnam(std::ffi::CString::new(name).ok()?.as_ptr()),
            Key::Id(id) => libc::getgrgid(id),
            Key::Next => libc::getgrent(),
            Key::Rewind => (libc::endgrent(), std::ptr::null_mut()).1,
        };
        let entry = entry.as_ref()?;
        let members = (0..).map(|index| entry.gr_mem.add(index).read_unaligned()).take_while(|name| !name.is_null());
        let members = members.map(|name| text(name)).collect();
        Some(Group { name: text(entry.gr_name), password: text(entry.gr_passwd), id: entry.gr_gid, members })
    }
}
