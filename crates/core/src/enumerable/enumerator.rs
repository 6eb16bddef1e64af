//! `Enumerator`: a call of an iterating method, kept to be made later with a block.
//!
//! Generators, chains, products and lazy enumerators are written in Ruby. Each is an enumerator of some other object's
//! method, or keeps its parts in a hidden variable.

use vernacular_vm::{Allocator, Code, NativeProc};

use super::{external::Cursor, pack, sequence::Sequence};
use crate::{inspection::Inspection, prelude::*};

/// How an enumerator knows its size without iterating.
#[derive(Clone, Copy)]
pub enum Size {
    /// It is this, or what this returns if it can be called. Nil is unknown.
    Given(Value),
    /// This works it out from the receiver and the arguments.
    Function(fn(&Vm, Value, &[Value]) -> Result),
}

/// A call, less its block.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub receiver: Value,
    pub name: Option<Symbol>,
    pub args: Array,
    pub has_keywords: bool,
}

impl Call {
    pub fn new(vm: &Vm, receiver: Value, name: Option<Symbol>, args: Args) -> Call {
        Call { receiver, name, args: vm.array(&args), has_keywords: args.has_keywords() }
    }

    fn args(&self) -> Args<'_> {
        Args::new(self.args.as_slice(), self.has_keywords)
    }

    /// Adds `:name(arguments)`.
    pub fn show_message(self, vm: &Vm, out: &mut Inspection, separator: &str) -> Result<()> {
        let Some(name) = self.name else { return Ok(()) };
        out.push(separator);
        out.append(name.to_str(vm))?;
        if self.args.is_empty() {
            return Ok(());
        }
        let is_labelled = |hash: &Hash| !hash.is_empty() && hash.iter().all(|(key, _)| key.as_symbol().is_some());
        let labelled = self.args.at(-1).as_hash().filter(is_labelled);
        let plain = self.args.iter().take(self.args.len() - usize::from(labelled.is_some())).map(|value| (None, value));
        let keywords = labelled.into_iter().flat_map(Hash::iter).map(|(key, value)| (key.as_symbol(), value));
        out.push("(");
        out.list(plain.chain(keywords), |out, (label, value)| {
            if let Some(label) = label {
                crate::inspection::show_label(vm, out, label)?;
            }
            out.show(value)
        })?;
        out.push(")");
        Ok(())
    }
}

/// The inside of an Enumerator.
pub struct EnumeratorData {
    /// `None` until it is initialised.
    pub(super) call: Option<Call>,
    /// What `inspect` shows, if not the call.
    pub(super) shown: Option<Call>,
    size: Size,
    pub(super) sequence: Option<Sequence>,
    pub(super) cursor: Cursor,
}

pub(super) type Enumerator = Gc<EnumeratorData>;

impl Native for EnumeratorData {
    const NAME: &'static str = "enumerator";

    fn trace(&self, tracer: &mut Tracer) {
        self.call.iter().chain(&self.shown).for_each(|call| tracer.visit(&(call.receiver, (call.name, call.args))));
        if let Size::Given(size) = self.size {
            tracer.visit(&size);
        }
        tracer.visit(&self.sequence.map(|sequence| ((sequence.begin, sequence.end), sequence.step)));
        self.cursor.trace(tracer);
    }
}

pub(super) fn new_enumerator(vm: &Vm, class: Class, call: Option<Call>, size: Size) -> Enumerator {
    vm.wrap(class, EnumeratorData { call, shown: None, size, sequence: None, cursor: Cursor::default() })
}

/// The classes under Enumerator that Rust code makes instances of.
#[derive(Default)]
pub(super) struct Kin {
    pub lazy: Option<Class>,
    pub sequence: Option<Class>,
}

impl Native for Kin {
    const NAME: &'static str = "enumerator classes";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.lazy, self.sequence));
    }
}

#[setup]
fn define_classes(vm: &Vm) -> Result<()> {
    let enumerator = vm.classes.enumerator;
    enumerator.edit().allocator =
        Allocator::Custom(|vm, class| Ok(new_enumerator(vm, class, None, Size::Given(Value::NIL)).value()));
    let sequence = vm.define_class("Enumerator::ArithmeticSequence", enumerator);
    sequence.edit().allocator = Allocator::Undefined;
    crate::support::undefine_new(vm, sequence)?;
    let lazy = vm.define_class("Enumerator::Lazy", enumerator);
    *vm.state::<Kin>().edit() = Kin { lazy: Some(lazy), sequence: Some(sequence) };
    vm.define_class("Enumerator::Yielder", vm.classes.object);
    Ok(())
}

/// An enumerator of any method. That of a lazy enumerator's method is lazy too.
pub fn enumerator_for(vm: &Vm, receiver: Value, name: Symbol, args: Args, size: Size) -> Result {
    let lazy = vm.state::<Kin>().lazy.filter(|&lazy| vm.is_a(receiver, lazy));
    let call = Call::new(vm, receiver, Some(name), args);
    let made = new_enumerator(vm, lazy.unwrap_or(vm.classes.enumerator), Some(call), size);
    // Lazy's own `map` and the like would yield nothing, so it is the eager ones that are enumerated.
    if lazy.and_then(|lazy| lazy.own_method(name)).is_some_and(|method| method.is_core) && !returns_enumerator(vm, name)
    {
        let receiver = super::lazy::over(vm, vm.classes.enumerator, receiver).value();
        (made.edit().call, made.edit().shown) = (Some(Call { receiver, ..call }), Some(call));
    }
    Ok(made.value())
}

/// Whether a method gives an enumerator even when it has a block.
fn returns_enumerator(vm: &Vm, name: Symbol) -> bool {
    name == vm.symbol("chunk")
}

/// An enumerator of the builtin that is running, which was given no block.
pub fn enumerator(vm: &Vm, receiver: impl Into<Value>, args: &[Value], size: Size) -> Result {
    let name = vm.running_builtin().map_or_else(|| vm.symbol("each"), |method| method.original_name);
    enumerator_for(vm, receiver.into(), name, args.into(), size)
}

/// An [`enumerator`] that is as long as its receiver.
pub fn sized_enumerator(vm: &Vm, receiver: impl Into<Value>) -> Result {
    enumerator(vm, receiver, &[], Size::Function(size_of))
}

/// An [`enumerator`] whose size is not known.
pub fn unsized_enumerator(vm: &Vm, receiver: impl Into<Value>, args: &[Value]) -> Result {
    enumerator(vm, receiver, args, Size::Given(Value::NIL))
}

/// A collection's `size`, or nil if it has none.
pub fn size_of(vm: &Vm, collection: Value, _: &[Value]) -> Result {
    Ok(vm.try_call(collection, "size", &[])?.into())
}

/// A method's name; or, if it is the one that is running, the name of it that was called.
fn name_as_called(vm: &Vm, name: Symbol) -> Symbol {
    let written_name = |code: Code| code.source.symbol(vm, code.linked().function.name?).ok();
    let running = vm.running_method().filter(|method| method.code().and_then(written_name) == Some(name));
    running.map_or(name, |method| method.original_name)
}

/// An enumerator of a method, as long as its receiver.
#[primitive("sized_enumerator")]
fn sized_enumerator_for(vm: &Vm, receiver: Value, name: Symbol, args: Args) -> Result {
    enumerator_for(vm, receiver, name_as_called(vm, name), args, Size::Function(size_of))
}

/// An enumerator of a method, whose size is not known.
#[primitive("unsized_enumerator")]
fn unsized_enumerator_for(vm: &Vm, receiver: Value, name: Symbol, args: Args) -> Result {
    enumerator_for(vm, receiver, name_as_called(vm, name), args, Size::Given(Value::NIL))
}

#[method(Kernel, "to_enum", "enum_for")]
#[method(Enumerator::Lazy, "to_enum", "enum_for")]
fn to_enum(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    let (name, args) = args.split_first().unwrap_or((vm.symbol("each").value(), args));
    enumerator_for(vm, this, vm.to_symbol(name)?, args, Size::Given(block.to_proc(vm).into()))
}

/// Makes this an enumerator of `source.each`, with a size that may be something to call.
#[primitive]
fn enumerator_initialize(vm: &Vm, this: Enumerator, source: Value, size: Value) -> Result<Enumerator> {
    vm.check_frozen(this)?;
    let is_final = size.is_nil() || size.as_float() == Some(f64::INFINITY) || vm.responds_to(size, "call", false)?;
    let size = Size::Given(if is_final { size } else { vm.to_integer(size)? });
    let call = Call::new(vm, source, Some(vm.symbol("each")), Args::default());
    (this.edit().call, this.edit().size) = (Some(call), size);
    Ok(this)
}

/// Has `inspect` show a receiver, and a method and its arguments unless the name is nil.
#[primitive]
fn enumerator_show_as(vm: &Vm, this: Enumerator, receiver: Value, name: Value, args: Args) -> Enumerator {
    this.edit().shown = Some(Call::new(vm, receiver, name.as_symbol(), args));
    this
}

impl EnumeratorData {
    pub(super) fn call(&self, vm: &Vm) -> Result<Call> {
        self.call.ok_or_else(|| vm.argument_error("uninitialized enumerator"))
    }
}

#[method(Enumerator, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Enumerator, original: Value) -> Result<Enumerator> {
    if this.value() == original {
        return Ok(this);
    }
    let original: Enumerator = super::check_copyable(vm, this.value(), original).and_then(|it| vm.convert(it))?;
    let call = Some(original.call(vm)?);
    if original.cursor.has_started() {
        return Err(vm.type_error("can't copy execution context"));
    }
    *this.edit() = EnumeratorData { call, cursor: Cursor::default(), ..*original };
    Ok(this)
}

#[method(Enumerator, "each")]
fn each(vm: &Vm, this: Enumerator, more: Args, block: Block) -> Result {
    let mut call = this.call(vm)?;
    if !more.is_empty() {
        call = more.with_prefix(vm, call.args.as_slice(), |all| Call::new(vm, call.receiver, call.name, all));
    }
    match call.name {
        Some(name) if block.is_given() => vm.call_with(call.receiver, name, call.args(), block),
        _ if more.is_empty() => Ok(this.value()),
        _ => Ok(new_enumerator(vm, vm.class_of(this).real(), Some(call), Size::Given(Value::NIL)).value()),
    }
}

/// Iterates. A chain or a product has no call, but an `each` of its own.
fn run(vm: &Vm, this: Enumerator, block: Block) -> Result {
    if this.call.is_some() {
        each(vm, this, Args::default(), block)
    } else {
        vm.call_with(this, "each", &[][..], block)
    }
}

#[method(Enumerator, "size")]
fn size(vm: &Vm, this: Enumerator) -> Result {
    let call = this.call(vm)?;
    match this.size {
        Size::Function(function) => function(vm, call.receiver, call.args.as_slice()),
        Size::Given(size) if vm.responds_to(size, "call", false)? => {
            vm.call_with(size, "call", call.args(), Block::NONE)
        }
        Size::Given(size) => Ok(size),
    }
}

#[method(Enumerator, "inspect")]
fn inspect(vm: &Vm, this: Enumerator) -> Result<Str> {
    let mut out = Inspection::new(vm, "#<");
    out.append(vm.string(vm.class_name(this) + ": "))?;
    out.finish(this.value(), ">", |out| match this.shown.or(this.call) {
        Some(call) => out.show(call.receiver).and_then(|()| call.show_message(vm, out, ":")),
        None => out.append(vm.string("uninitialized")),
    })
}

#[method(Enumerator, "with_index")]
fn with_index(vm: &Vm, this: Enumerator, offset: Option<Value>, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, offset.as_slice(), Size::Function(size_of));
    }
    let state = vm.array(&[first_index(vm, offset.into())?]);
    if this.call.and_then(|call| call.name).is_some_and(|name| returns_enumerator(vm, name)) {
        // The block will be called after this has returned.
        let function = |vm: &Vm, state: Value, values: Args, _| {
            let state: Array = vm.convert(state)?;
            yield_with_index(vm, state, &values, state.at(1).as_proc().into())
        };
        state.push(block.to_proc(vm));
        return run(vm, this, vm.native_proc(NativeProc { function, data: state.value(), arity: -1 }, false).into());
    }
    vm.with_block(|values| yield_with_index(vm, state, &values, block), |block| run(vm, this, block))
}

/// Yields an element with the index at the start of `state`, and advances that.
fn yield_with_index(vm: &Vm, state: Array, values: &[Value], block: Block) -> Result {
    let index = state.at(0);
    state.set(0, index.as_fixnum().map_or_else(|| vm.call(index, "succ", &[]), |index| Ok(vm.integer(index + 1)))?);
    block.call(vm, &[pack(vm, values), index])
}

/// The offset of `with_index`, as an Integer.
#[primitive]
fn first_index(vm: &Vm, offset: Value) -> Result {
    offset.non_nil().map_or(Ok(Value::fixnum(0)), |offset| vm.to_integer(offset))
}

#[method(Enumerator, "each_with_index")]
fn each_with_index(vm: &Vm, this: Enumerator, block: Block) -> Result {
    with_index(vm, this, None, block)
}

#[method(Enumerator, "with_object", "each_with_object")]
fn with_object(vm: &Vm, this: Enumerator, memo: Value, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, &[memo], Size::Function(size_of));
    }
    let visit = |values: Args| block.call(vm, &[pack(vm, &values), memo]);
    vm.with_block(visit, |block| run(vm, this, block)).map(|_| memo)
}

/// What a generator, yielder, chain or the like was initialised with. `what` names it if it was not.
#[primitive]
fn parts_of(vm: &Vm, this: Value, what: Str) -> Result {
    vm.find_ivar(this, "parts").ok_or_else(|| vm.argument_error(format!("uninitialized {what}")))
}

#[primitive]
fn set_parts(vm: &Vm, this: Value, parts: Value) -> Result {
    vm.set_ivar(this, "parts", parts).map(|()| this)
}

/// Records the last part of a chain that has been started, and returns the one before. None has at -1.
#[primitive]
fn chain_reach(vm: &Vm, this: Value, index: Value) -> Value {
    let before = vm.find_ivar(this, "reached").unwrap_or(Value::fixnum(-1));
    vm.init_ivar(this, "reached", index);
    before
}

/// Shows a chain or a product.
#[primitive]
fn inspect_parts(vm: &Vm, this: Value) -> Result<Str> {
    let mut out = Inspection::new(vm, "#<");
    out.append(vm.string(vm.class_name(this) + ": "))?;
    out.finish(this, ">", |out| match vm.find_ivar(this, "parts") {
        Some(parts) => out.show(parts),
        None => out.append(vm.string("uninitialized")),
    })
}

#[method(Enumerator::Yielder, "yield")]
fn yield_values(vm: &Vm, this: Value, values: Args) -> Result {
    let block = vm.ivar(this, "parts").as_proc().ok_or_else(|| vm.argument_error("uninitialized yielder"))?;
    vm.call_proc(block, values, Block::NONE)
}

#[method(Enumerator::Yielder, "<<")]
fn yield_one(vm: &Vm, this: Value, value: Value) -> Result {
    yield_values(vm, this, [value][..].into()).map(|_| this)
}
