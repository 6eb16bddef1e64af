//! `Marshal`: objects as bytes, in version 4.8 of CRuby's format.
//!
//! Each value starts with a [`tag`]. Symbols and other objects are numbered as they first appear, and a repeat is
//! written as a link to that number.

mod dump;
mod load;

use crate::{prelude::*, record::is_record};

const VERSION: [u8; 2] = [4, 8];

/// The bytes that say what follows.
mod tag {
    pub const NIL: u8 = b'0';
    pub const TRUE: u8 = b'T';
    pub const FALSE: u8 = b'F';
    pub const FIXNUM: u8 = b'i';
    pub const BIGNUM: u8 = b'l';
    pub const FLOAT: u8 = b'f';
    pub const SYMBOL: u8 = b':';
    pub const SYMBOL_LINK: u8 = b';';
    pub const LINK: u8 = b'@';
    pub const STRING: u8 = b'"';
    pub const REGEXP: u8 = b'/';
    pub const ARRAY: u8 = b'[';
    pub const HASH: u8 = b'{';
    pub const HASH_WITH_DEFAULT: u8 = b'}';
    pub const STRUCT: u8 = b'S';
    pub const OBJECT: u8 = b'o';
    pub const CLASS: u8 = b'c';
    pub const MODULE: u8 = b'm';
    pub const CLASS_OR_MODULE: u8 = b'M';
    /// What `_dump` gave.
    pub const USER_BYTES: u8 = b'u';
    /// What `marshal_dump` gave.
    pub const USER_VALUE: u8 = b'U';
    /// What `_dump_data` gave.
    pub const USER_DATA: u8 = b'd';
    /// A value, and then its variables.
    pub const WITH_VARIABLES: u8 = b'I';
    /// A module, and then a value that it extends.
    pub const EXTENDED: u8 = b'e';
    /// A subclass of a built-in class, and then a value of that kind.
    pub const SUBCLASS: u8 = b'C';
}

/// The hidden variables of exceptions that are dumped under their own names, after the message and the backtrace.
const EXCEPTION_DETAILS: [&str; 8] = ["cause", "name", "receiver", "key", "status", "errno", "signo", "result"];

#[setup]
fn define_marshal(vm: &Vm) -> Result<()> {
    let module = vm.define_module("Marshal");
    vm.define_constant(module, "MAJOR_VERSION", Value::fixnum(VERSION[0].into()));
    vm.define_constant(module, "MINOR_VERSION", Value::fixnum(VERSION[1].into()));
    Ok(())
}

/// The class or module with a name such as `A::B`.
fn module_at(vm: &Vm, path: &[u8], encoding: Encoding) -> Result<Class> {
    let shown = String::from_utf8_lossy(path);
    if path.is_empty() || path.starts_with(b"#") {
        return Err(vm.argument_error(format!("can't retrieve anonymous class {shown}")));
    }
    let (mut module, mut start) = (vm.classes.object, 0);
    for end in memchr::memmem::find_iter(path, "::").chain([path.len()]) {
        let search = vernacular_vm::ConstantSearch::Scoped(module);
        let Some((_, constant)) = vm.find_constant(search, vm.intern_in(&path[start..end], encoding))? else {
            let known = String::from_utf8_lossy(&path[..path.len().min(end + 2)]);
            return Err(vm.argument_error(format!("undefined class/module {known}")));
        };
        let refuse = || vm.type_error(format!("{shown} does not refer to class/module"));
        (module, start) = (constant.value.as_class().ok_or_else(refuse)?, end + 2);
    }
    Ok(module)
}

/// Checks that an object can stand for an IO, and switches it to bytes.
fn prepare_io(vm: &Vm, io: Value, needed: &[&'static str]) -> Result<()> {
    for &name in needed {
        if !vm.responds_to(io, name, false)? {
            return Err(vm.type_error("instance of IO needed"));
        }
    }
    vm.try_call(io, "binmode", &[]).map(drop)
}
