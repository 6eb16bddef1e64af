//! The native half of Psych, on a port of libyaml. The installed Ruby has the rest.
#![allow(unsafe_code)]

mod emitter;
mod parser;

use vernacular_core::prelude::*;

/// The bytes of one of the library's strings.
///
/// # Safety
/// It is null, or ends in a zero and stays alive.
unsafe fn c_bytes<'a, T>(text: *const T) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { std::ffi::CStr::from_ptr(text.cast()) }.to_bytes())
}

#[setup]
fn define_classes(vm: &Vm) -> Result<()> {
    vm.define_module("Psych");
    vm.define_class("Psych::Parser", vm.classes.object);
    let emitter = vm.define_class("Psych::Emitter", vm.define_class("Psych::Handler", vm.classes.object));
    emitter.edit().allocator =
        vernacular_vm::Allocator::Custom(|vm, class| Ok(vm.wrap(class, emitter::Writer::new()).value()));
    Ok(())
}

/// An exception with a message, whose `initialize` has not run.
#[primitive]
fn psych_exception(vm: &Vm, class: Class, message: Value) -> Result {
    let exception = vm.allocate(class)?;
    vm.set_ivar(exception, "message", message).map(|()| exception)
}
