//! `StringIO`: opening, closing, and moving about.

mod read;
mod write;

use vernacular_core::{
    encoding::{self, ToEncoding},
    io::{Opening, marked_encoding},
    prelude::*,
    system::errno,
};
use vernacular_vm::Allocator;

/// What a `StringIO` shares with its copies.
struct Tape {
    string: Str,
    /// It was opened on nil, and keeps nothing that is written.
    is_null: bool,
    position: usize,
    lineno: i64,
    /// Without one, it follows the string's.
    encoding: Option<Encoding>,
    may_read: bool,
    may_write: bool,
    appends: bool,
}

impl Native for Tape {
    const NAME: &'static str = "string stream";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.string);
    }
}

impl Tape {
    fn encoding(&self) -> Encoding {
        self.encoding.unwrap_or(self.string.encoding())
    }

    fn rest(&self) -> &[u8] {
        self.string.bytes().get(self.position..).unwrap_or_default()
    }
}

#[derive(Default)]
struct Handle {
    tape: Option<Gc<Tape>>,
    is_read_closed: bool,
    is_write_closed: bool,
}

impl Native for Handle {
    const NAME: &'static str = "StringIO";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.tape);
    }
}

type StringIo = Gc<Handle>;

impl Handle {
    #[inline]
    fn tape(&self, vm: &Vm) -> Result<Gc<Tape>> {
        self.tape.ok_or_else(|| vm.io_error("uninitialized stream"))
    }

    #[inline]
    fn for_reading(&self, vm: &Vm) -> Result<Gc<Tape>> {
        let tape = self.tape(vm)?;
        if tape.may_read && !self.is_read_closed { Ok(tape) } else { Err(vm.io_error("not opened for reading")) }
    }

    #[inline]
    fn for_writing(&self, vm: &Vm) -> Result<Gc<Tape>> {
        let tape = self.tape(vm)?;
        if tape.may_write && !self.is_write_closed { Ok(tape) } else { Err(vm.io_error("not opened for writing")) }
    }
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    let class = vm.define_class("StringIO", vm.classes.object);
    class.edit().allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, Handle::default()).value()));
    vm.define_constant(class, "MAX_LENGTH", Value::fixnum(Str::MAX_LENGTH as i64));
    vm.include(class, vm.classes.enumerable)
}

fn invalid_argument(vm: &Vm, detail: &str) -> Raised {
    errno::raise(vm, libc::EINVAL, if detail.is_empty() { String::new() } else { format!(" - {detail}") }.as_bytes())
}

#[method(StringIO, "initialize", private)]
fn initialize(
    vm: &Vm,
    this: StringIo,
    text: Option<Value>,
    mode: Option<Value>,
    keywords: Keywords,
) -> Result<StringIo> {
    let opening = Opening::parse(vm, mode, None, keywords)?;
    let given = text.and_then(Value::non_nil).map(|text| vm.to_str(text)).transpose()?;
    let string = given.unwrap_or_else(|| vm.string_in("", encoding::default_external(vm)));
    let (is_frozen, is_mode_given) = (string.value().is_frozen(), opening.is_mode_given);
    if is_frozen && opening.mode.write {
        return Err(errno::raise(vm, libc::EACCES, b""));
    } else if opening.flags & libc::O_TRUNC != 0 {
        vm.check_frozen(string)?;
        string.narrow(0..0);
    }
    let tape = Tape {
        string,
        is_null: text == Some(Value::NIL),
        position: 0,
        lineno: 0,
        encoding: opening.named_encoding(),
        may_read: opening.mode.read,
        may_write: if is_mode_given { opening.mode.write } else { !is_frozen },
        appends: opening.mode.append,
    };
    let tape = match this.tape {
        Some(shared) => {
            *shared.edit() = tape;
            shared
        }
        None => vm.hidden(tape),
    };
    *this.edit() = Handle { tape: Some(tape), ..Handle::default() };
    if opening.expects_mark {
        set_encoding_by_bom(vm, this)?;
    }
    Ok(this)
}

#[method(StringIO, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: StringIo, original: Value) -> Result<StringIo> {
    let original: StringIo = vm.coerce(original, "StringIO", "to_strio", Value::downcast)?;
    *this.edit() = Handle { tape: Some(original.tape(vm)?), ..*original };
    Ok(this)
}

#[method(StringIO, "reopen")]
fn reopen(vm: &Vm, this: StringIo, source: Option<Value>, mode: Option<Value>, keywords: Keywords) -> Result<StringIo> {
    vm.check_frozen(this)?;
    match (source, mode) {
        (Some(other), None) if other.as_string().is_none() => initialize_copy(vm, this, other),
        (Some(_), _) => initialize(vm, this, source, mode, keywords),
        (None, _) => {
            let tape = this.tape(vm)?;
            (tape.edit().may_read, tape.edit().may_write) = (true, true);
            *this.edit() = Handle { tape: Some(tape), ..Handle::default() };
            rewind(vm, this).map(|_| this)
        }
    }
}

/// What `StringIO.open` does when its block ends.
#[primitive]
fn stringio_release(vm: &Vm, this: StringIo) -> Result<()> {
    set_string(vm, this, Value::NIL)?;
    close(vm, this)
}

#[method(StringIO, "string")]
fn string(vm: &Vm, this: StringIo) -> Result<Option<Str>> {
    this.tape(vm).map(|tape| (!tape.is_null).then_some(tape.string))
}

#[method(StringIO, "string=")]
fn set_string(vm: &Vm, this: StringIo, text: Value) -> Result {
    vm.check_frozen(this)?;
    let string = text.non_nil().map_or_else(|| Ok(vm.string("")), |text| vm.to_str(text))?;
    let (tape, may_write) = (this.tape(vm)?.edit(), !string.value().is_frozen());
    *tape = Tape { string, is_null: text.is_nil(), position: 0, lineno: 0, may_read: true, may_write, ..*tape };
    Ok(text)
}

#[method(StringIO, "close")]
fn close(vm: &Vm, this: StringIo) -> Result<()> {
    *this.edit() = Handle { tape: Some(this.tape(vm)?), is_read_closed: true, is_write_closed: true };
    Ok(())
}

#[method(StringIO, "close_read")]
fn close_read(vm: &Vm, this: StringIo) -> Result<()> {
    if !this.tape(vm)?.may_read {
        return Err(vm.io_error("closing non-duplex IO for reading"));
    }
    this.edit().is_read_closed = true;
    Ok(())
}

#[method(StringIO, "close_write")]
fn close_write(vm: &Vm, this: StringIo) -> Result<()> {
    if !this.tape(vm)?.may_write {
        return Err(vm.io_error("closing non-duplex IO for writing"));
    }
    this.edit().is_write_closed = true;
    Ok(())
}

#[method(StringIO, "closed_read?")]
fn is_read_closed(vm: &Vm, this: StringIo) -> Result<bool> {
    Ok(!this.tape(vm)?.may_read || this.is_read_closed)
}

#[method(StringIO, "closed_write?")]
fn is_write_closed(vm: &Vm, this: StringIo) -> Result<bool> {
    Ok(!this.tape(vm)?.may_write || this.is_write_closed)
}

#[method(StringIO, "size", "length")]
fn size(vm: &Vm, this: StringIo) -> Result<usize> {
    Ok(this.tape(vm)?.string.len())
}

#[method(StringIO, "pos", "tell")]
fn position(vm: &Vm, this: StringIo) -> Result<usize> {
    Ok(this.tape(vm)?.position)
}

fn move_to(vm: &Vm, tape: Gc<Tape>, position: Option<i64>) -> Result<()> {
    let position = position.and_then(|position| usize::try_from(position).ok());
    tape.edit().position = position.ok_or_else(|| invalid_argument(vm, ""))?;
    Ok(())
}

#[method(StringIO, "pos=")]
fn set_position(vm: &Vm, this: StringIo, position: Value) -> Result {
    move_to(vm, this.tape(vm)?, Some(vm.to_i64(position)?)).map(|()| position)
}

#[method(StringIO, "seek")]
fn seek(vm: &Vm, this: StringIo, ToInt(amount): ToInt, whence: Option<Value>) -> Result<i32> {
    let tape = this.tape(vm)?;
    if is_read_closed(vm, this)? && is_write_closed(vm, this)? {
        return Err(vm.io_error("closed stream"));
    }
    let base = match whence.and_then(Value::non_nil).map_or(Ok(0), |whence| vm.to_i64(whence))? {
        0 => 0,
        1 => tape.position,
        2 => tape.string.len(),
        _ => return Err(invalid_argument(vm, "Invalid whence")),
    };
    move_to(vm, tape, amount.checked_add(base as i64)).map(|()| 0)
}

#[method(StringIO, "rewind")]
fn rewind(vm: &Vm, this: StringIo) -> Result<i32> {
    let tape = this.tape(vm)?.edit();
    (tape.position, tape.lineno) = (0, 0);
    Ok(0)
}

#[method(StringIO, "lineno")]
fn lineno(vm: &Vm, this: StringIo) -> Result<i64> {
    Ok(this.tape(vm)?.lineno)
}

#[method(StringIO, "lineno=")]
fn set_lineno(vm: &Vm, this: StringIo, number: Value) -> Result {
    this.tape(vm)?.edit().lineno = vm.to_i64(number)?;
    Ok(number)
}

#[method(StringIO, "external_encoding")]
fn external_encoding(vm: &Vm, this: StringIo) -> Result<Option<Value>> {
    let tape = this.tape(vm)?;
    Ok((tape.encoding.is_some() || !tape.is_null).then(|| encoding::to_value(vm, tape.encoding())))
}

#[method(StringIO, "set_encoding")]
fn set_encoding(
    vm: &Vm,
    this: StringIo,
    external: Value,
    _internal: Option<Value>,
    _: Option<Value>,
) -> Result<StringIo> {
    let ToEncoding(encoding) = match vm.try_str(external)? {
        Some(names) => {
            vm.convert(names.slice(vm, 0..memchr::memchr(b':', names.bytes()).unwrap_or(names.len())).value())?
        }
        None if external.is_nil() => ToEncoding(encoding::default_external(vm)),
        None => vm.convert(external)?,
    };
    let tape = this.tape(vm)?;
    tape.edit().encoding = Some(encoding);
    if !is_write_closed(vm, this)? && !tape.string.value().is_frozen() && !tape.string.is_chilled() {
        tape.string.set_encoding(encoding);
    }
    Ok(this)
}

#[method(StringIO, "set_encoding_by_bom")]
fn set_encoding_by_bom(vm: &Vm, this: StringIo) -> Result<Option<Value>> {
    vm.check_frozen(this)?;
    let tape = this.tape(vm)?;
    let Some((encoding, length)) = marked_encoding(tape.string.bytes()).filter(|_| tape.may_read) else {
        return Ok(None);
    };
    (tape.edit().encoding, tape.edit().position) = (Some(encoding), length);
    Ok(Some(encoding::to_value(vm, encoding)))
}
