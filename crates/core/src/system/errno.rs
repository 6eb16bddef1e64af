//! `SystemCallError` and the classes in `Errno`, and raising them for failed calls.

use std::io;

use rustc_hash::FxHashMap;
use vernacular_vm::Constant;

use super::files as sys;
use crate::prelude::*;
use vernacular_vm::Unwind;

/// Lists names with their numbers. Those that this system lacks have the number zero.
macro_rules! errors {
    (all { $($all:ident)* } linux { $($linux:ident)* } apple { $($apple:ident)* } neither { $($other:ident)* }) => {
        const ERRORS: &[(&str, i32)] = &[
            ("NOERROR", 0),
            $((stringify!($all), libc::$all),)*
            $((stringify!($linux), cfg_select! { target_os = "linux" => { libc::$linux } _ => { 0 } }),)*
            $((stringify!($apple), cfg_select! { target_vendor = "apple" => { libc::$apple } _ => { 0 } }),)*
            $((stringify!($other), 0),)*
        ];
    };
}

errors! {
    all {
        EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN EWOULDBLOCK ENOMEM EACCES EFAULT ENOTBLK
        EBUSY EEXIST EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK
        EPIPE EDOM ERANGE EDEADLK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP ENOMSG EIDRM ENOSTR ENODATA ETIME ENOSR
        EREMOTE ENOLINK EPROTO EMULTIHOP EBADMSG EOVERFLOW EILSEQ EUSERS ENOTSOCK EDESTADDRREQ EMSGSIZE EPROTOTYPE
        ENOPROTOOPT EPROTONOSUPPORT ESOCKTNOSUPPORT EOPNOTSUPP ENOTSUP EPFNOSUPPORT EAFNOSUPPORT EADDRINUSE
        EADDRNOTAVAIL ENETDOWN ENETUNREACH ENETRESET ECONNABORTED ECONNRESET ENOBUFS EISCONN ENOTCONN ESHUTDOWN
        ETOOMANYREFS ETIMEDOUT ECONNREFUSED EHOSTDOWN EHOSTUNREACH EALREADY EINPROGRESS ESTALE EDQUOT ECANCELED
        EOWNERDEAD ENOTRECOVERABLE
    }
    linux {
        EDEADLOCK ECHRNG EL2NSYNC EL3HLT EL3RST ELNRNG EUNATCH ENOCSI EL2HLT EBADE EBADR EXFULL ENOANO EBADRQC EBADSLT
        EBFONT ENONET ENOPKG EADV ESRMNT ECOMM EDOTDOT ENOTUNIQ EBADFD EREMCHG ELIBACC ELIBBAD ELIBSCN ELIBMAX ELIBEXEC
        ERESTART ESTRPIPE EUCLEAN ENOTNAM ENAVAIL EISNAM EREMOTEIO ENOMEDIUM EMEDIUMTYPE ENOKEY EKEYEXPIRED EKEYREVOKED
        EKEYREJECTED ERFKILL EHWPOISON
    }
    apple {
        ENOPOLICY EPROCLIM EPROCUNAVAIL EPROGMISMATCH EPROGUNAVAIL EPWROFF EQFULL ERPCMISMATCH ESHLIBVERS EAUTH EBADARCH
        EBADEXEC EBADMACHO EBADRPC EDEVERR EFTYPE ENEEDAUTH ENOATTR
    }
    neither { ELAST ENOTCAPABLE ECAPMODE EDOOFUS EIPSEC }
}

/// The class for each number.
#[derive(Default)]
struct ErrorClasses(FxHashMap<i32, Class>);

impl Native for ErrorClasses {
    const NAME: &'static str = "error classes";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(self.0.values());
    }
}

pub(crate) fn define_classes(vm: &Vm) {
    let (classes, number_name) = (&mut vm.state::<ErrorClasses>().edit().0, vm.symbol("Errno"));
    classes.reserve(ERRORS.len());
    for &(name, number) in ERRORS {
        let class = *classes.entry(number).or_insert_with(|| {
            let (class, path) =
                (vm.new_class(vm.classes.system_call_error), vm.string_in("Errno::", Encoding::US_ASCII));
            path.push_bytes(name.as_bytes());
            (class.edit().name, class.edit().has_permanent_name) = (Some(path.frozen()), true);
            vm.store_constant(class, number_name, Constant::new(Value::fixnum(number.into())));
            class
        });
        vm.store_constant(vm.classes.errno, vm.symbol(name), Constant::new(class.value()));
    }
}

/// The class in `Errno` for a number.
pub fn class_for(vm: &Vm, errno: i32) -> Option<Class> {
    vm.state::<ErrorClasses>().0.get(&errno).copied()
}

/// Raises the error for a number. `detail` follows the system's description, as in ` - path`.
#[cold]
pub fn raise(vm: &Vm, errno: i32, detail: &[u8]) -> Raised {
    raise_as(vm, class_for(vm, errno).unwrap_or(vm.classes.system_call_error), errno, detail)
}

/// Like [`raise`], with a subclass.
#[cold]
pub fn raise_as(vm: &Vm, class: Class, errno: i32, detail: &[u8]) -> Raised {
    let message = [sys::describe_error(errno).as_bytes(), detail].concat();
    let error = vm.new_exception(class, &message);
    if str::from_utf8(&message).is_err() {
        vm.init_ivar(error, "message", vm.string_in(&message, Encoding::BINARY));
    }
    vm.init_ivar(error, "errno", Value::fixnum(errno.into()));
    vm.raise(error)
}

/// The number of an error from the system, or the nearest to one of the standard library's own.
pub fn number(error: &io::Error) -> i32 {
    error.raw_os_error().unwrap_or(libc::EINVAL)
}

/// Turns the failure of a system call into a Ruby exception.
pub trait OrRaise<T> {
    /// With a detail that is made only on failure.
    fn or_raise_with(self, vm: &Vm, detail: impl FnOnce() -> Vec<u8>) -> Result<T>;

    /// `No such file or directory`
    fn or_raise(self, vm: &Vm) -> Result<T>
    where
        Self: Sized,
    {
        self.or_raise_with(vm, Vec::new)
    }

    /// `No such file or directory - subject`
    fn or_raise_for(self, vm: &Vm, subject: impl AsRef<[u8]>) -> Result<T>
    where
        Self: Sized,
    {
        self.or_raise_with(vm, || [b" - ", subject.as_ref()].concat())
    }

    /// `No such file or directory @ function - path`, with the name of CRuby's function, which programs match.
    fn or_raise_at(self, vm: &Vm, function: &str, path: impl AsRef<[u8]>) -> Result<T>
    where
        Self: Sized,
    {
        self.or_raise_with(vm, || [b" @ ", function.as_bytes(), b" - ", path.as_ref()].concat())
    }
}

impl<T> OrRaise<T> for io::Result<T> {
    #[inline]
    fn or_raise_with(self, vm: &Vm, detail: impl FnOnce() -> Vec<u8>) -> Result<T> {
        self.map_err(|error| raise(vm, number(&error), &detail()))
    }
}

fn own_number(vm: &Vm, class: Value) -> Result {
    vm.call(class, "const_get", &[vm.symbol("Errno").value()])
}

#[method(SystemCallError, "initialize", private)]
fn initialize(vm: &Vm, this: Value, args: Args) -> Result<()> {
    let (class, argument) =
        (vm.class_of(this).real(), |index: usize| args.get(index).and_then(|value| value.non_nil()));
    let (message, errno, place) = if class == vm.classes.system_call_error {
        vm.check_arity(args.len(), 1, Some(3))?;
        let is_number_alone = args.len() == 1 && args[0].as_fixnum().is_some();
        if is_number_alone { (None, argument(0), None) } else { (argument(0), argument(1), argument(2)) }
    } else {
        vm.check_arity(args.len(), 0, Some(2))?;
        (argument(0), own_number(vm, class.value())?.non_nil(), argument(1))
    };
    let number = errno.map(|errno| crate::support::to_i32(vm, errno)).transpose()?;
    let specific = number.and_then(|number| class_for(vm, number)).filter(|_| class == vm.classes.system_call_error);
    if let (Some(specific), Some(cell)) = (specific, this.cell()) {
        cell.set_class(specific);
    }
    let text = vm.string(number.map_or("unknown error".into(), sys::describe_error));
    if let Some(message) = message {
        let message = vm.to_str(message)?;
        if let Some(place) = place {
            text.push_bytes(b" @ ");
            text.append(vm, vm.to_s(place)?)?;
        }
        text.push_bytes(b" - ");
        text.append(vm, message)?;
    }
    vm.set_ivar(this, "message", text)?;
    vm.set_ivar(this, "errno", errno)
}

#[method(SystemCallError, "errno")]
fn errno(vm: &Vm, this: Value) -> Value {
    vm.ivar(this, "errno")
}

#[method(SystemCallError, "===", singleton)]
fn matches(vm: &Vm, this: Class, error: Value) -> Result<bool> {
    if vm.is_a(error, this) || this == vm.classes.system_call_error {
        return Ok(vm.is_a(error, this));
    }
    let number =
        vm.ivar(error, "errno").non_nil().map_or_else(|| vm.try_call(error, "errno", &[]), |own| Ok(Some(own)))?;
    number.map_or(Ok(false), |number| vm.equal(number, own_number(vm, this.value())?))
}

/// Raises the `Errno::EPIPE` of a standard stream, which ends the program quietly if nothing rescues it.
pub fn broken_pipe(vm: &Vm) -> Raised {
    let unwind = vm.take_unwind(raise(vm, libc::EPIPE, b""));
    if let Unwind::Exception(error) = unwind {
        vm.init_ivar(error, "signo", Value::fixnum(libc::SIGPIPE.into()));
    }
    vm.unwind(unwind)
}
