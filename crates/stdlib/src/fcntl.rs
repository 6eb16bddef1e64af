//! `Fcntl`: the constants of `IO#fcntl` and `IO.sysopen`.

use vernacular_core::prelude::*;

#[setup]
fn define(vm: &Vm) -> Result<()> {
    let module = vm.define_module("Fcntl");
    let constants = constants! {
        F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW F_RDLCK F_WRLCK F_UNLCK
        FD_CLOEXEC O_ACCMODE O_APPEND O_CREAT O_EXCL O_NDELAY O_NOCTTY O_NONBLOCK O_RDONLY O_RDWR O_TRUNC O_WRONLY
        #[cfg(target_os = "linux")] F_GETPIPE_SZ
        #[cfg(target_os = "linux")] F_SETPIPE_SZ
    };
    constants.into_iter().for_each(|(name, number)| vm.define_constant(module, name, Value::fixnum(number)));
    Ok(())
}
