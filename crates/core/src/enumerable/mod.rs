//! `Enumerable`, and `Enumerator` and its kin.
//!
//! An `each` may yield several values at once. Most methods pack those into one array, which is the *element*.

mod collect;
pub mod enumerator;
mod external;
pub mod extremes;
mod lazy;
pub mod order;
pub mod recursion;
pub mod sequence;
pub mod sum;

use std::cell::Cell;

pub(crate) use collect::{check_iterable, cycle_count, cycle_enumerator, includes, repeat};
pub use collect::{leading, to_a};
use vernacular_vm::{MethodBody, Unwind, Visibility};

use crate::prelude::*;

/// The element that some yielded values stand for.
#[inline]
pub fn pack(vm: &Vm, values: &[Value]) -> Value {
    if values.len() > 1 { vm.array(values).value() } else { values.first().copied().into() }
}

#[primitive]
fn pack_values(_: &Vm, values: Array) -> Value {
    if values.len() > 1 { values.value() } else { values.at(0) }
}

/// The collection as an array, if its `each` is Array's own.
#[primitive]
#[inline]
fn plain_array(vm: &Vm, collection: Value) -> Option<Array> {
    collection.as_array().filter(|_| yields_singly(vm, collection))
}

/// Whether the collection's `each` is known to yield exactly one value each time. It depends on the class alone.
#[primitive]
#[inline]
fn yields_singly(vm: &Vm, collection: Value) -> bool {
    let classes = &vm.classes;
    vm.find_method(vm.class_of(collection), "each").is_some_and(|each| {
        each.is_core
            && [classes.array, classes.range, classes.hash, classes.set, classes.structure].contains(&each.owner)
    })
}

/// Calls `each` with some arguments, until `visit` has an answer for what it yields.
pub fn find_values<T: Copy>(
    vm: &Vm,
    collection: Value,
    args: Args,
    visit: impl Fn(&[Value]) -> Result<Option<T>>,
) -> Result<Option<T>> {
    if let Some(array) = plain_array(vm, collection).filter(|_| args.is_empty()) {
        return array.iter().find_map(|element| visit(&[element]).transpose()).transpose();
    }
    let (found, tag) = (Cell::new(None), Cell::new(Value::NIL));
    let body = |values: Args| {
        found.set(visit(&values)?);
        found.get().map_or(Ok(Value::NIL), |_| Err(vm.unwind(Unwind::Throw { tag: tag.get(), value: Value::NIL })))
    };
    let outcome = vm.with_block(body, |block| {
        tag.set(block.to_proc(vm).into());
        vm.call_with(collection, "each", args, block)
    });
    match outcome.map_err(|raised| vm.take_unwind(raised)) {
        Ok(_) => Ok(None),
        Err(Unwind::Throw { tag: thrown, .. }) if thrown == tag.get() => Ok(found.get()),
        Err(other) => Err(vm.unwind(other)),
    }
}

/// Visits what a collection yields each time.
pub fn each_values(vm: &Vm, collection: Value, args: Args, visit: impl Fn(&[Value]) -> Result<()>) -> Result<()> {
    find_values(vm, collection, args, |values| visit(values).map(|()| None::<()>)).map(drop)
}

/// Visits each element of a collection.
pub fn each_element(vm: &Vm, collection: Value, visit: impl Fn(Value) -> Result<()>) -> Result<()> {
    each_values(vm, collection, Args::default(), |values| visit(pack(vm, values)))
}

/// Calls `each`, and yields each element as one value.
#[primitive]
fn each_packed(vm: &Vm, collection: Value, args: Args, block: Block) -> Result {
    let packed = |values: Args| block.call(vm, &[pack(vm, &values)]);
    vm.with_block(packed, |block| vm.call_with(collection, "each", args, block))
}

/// Calls `each`, and passes on what it yields. An `each` that keeps its block as a Proc gets a stand-in, so that the
/// locals of the method that called this never move to the heap, which would stop the JIT from inlining it anywhere.
#[primitive]
fn each_yield(vm: &Vm, collection: Value, block: Block) -> Result<()> {
    each_values(vm, collection, Args::default(), |values| block.call(vm, values).map(drop))
}

/// `map`, for an `each` that may look at its block's arity to decide how many values to yield.
#[primitive]
fn map_values(vm: &Vm, collection: Value, result: Array, block: Block) -> Result {
    let arity = block.arity(vm)?;
    let visit =
        |values: Args| crate::support::append(vm, result, vm.call_block(block, values, Block::NONE)?).into_value(vm);
    vm.with_block(visit, |block| {
        if let Some(native) = block.to_proc(vm).and_then(|proc| proc.edit().native.as_mut()) {
            native.arity = arity;
        }
        vm.call_with(collection, "each", Args::default(), block)
    })
}

/// The hidden class of the objects that [`elements`] makes.
#[derive(Default)]
struct Packers(Option<Class>);

impl Native for Packers {
    const NAME: &'static str = "packers";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.0);
    }
}

/// Something whose `each` yields the collection's elements, one value each time: the collection itself, if it
/// [`yields_singly`]. So a method's block needs no `*values`.
#[primitive]
fn elements(vm: &Vm, collection: Value) -> Value {
    if yields_singly(vm, collection) {
        return collection;
    }
    let class = *vm.state::<Packers>().edit().0.get_or_insert_with(|| {
        let function =
            |vm: &Vm, packer, _, args: Args, block| each_packed(vm, vm.ivar(packer, "collection"), args, block);
        let class = vm.new_class(vm.class_of(vm.state::<Packers>()));
        let body = MethodBody::Hosted { function, data: Value::NIL, arity: -1 };
        vm.store_method(class, vm.new_method(class, vm.symbol("each"), body, Visibility::Public));
        class
    });
    let packer = vm.object(class);
    vm.init_ivar(packer, "collection", collection);
    packer
}

/// Whether the block is a lambda that needs a pair as two arguments.
#[primitive]
fn needs_pair_spread(vm: &Vm, _: Value, block: Block) -> Result<bool> {
    Ok(block.closure().is_some_and(|closure| closure.lambda) && block.arity(vm)? > 1)
}

/// `left.equal?(right) || left == right`
#[primitive]
fn is_same_element(vm: &Vm, left: Value, right: Value) -> Result<bool> {
    vm.equal(left, right)
}

/// The value as an array, by way of `to_ary`, or nil.
#[primitive]
fn try_array(vm: &Vm, value: Value) -> Result<Option<Array>> {
    vm.try_array(value)
}

/// Appends the elements of a value that converts to an array, or else the value.
#[primitive]
fn array_push_flat(vm: &Vm, array: Array, value: Value) -> Result<()> {
    let Some(more) = vm.try_array(value)? else { return crate::support::append(vm, array, value) };
    crate::support::check_length(vm, array.len() + more.len()).map(|_| array.extend(more.as_slice()))
}

/// A count as an Integer, or an `ArgumentError` with this complaint if it is below `least`.
#[primitive]
fn count_at_least(vm: &Vm, ToInt(count): ToInt, ToInt(least): ToInt, complaint: Str) -> Result<i64> {
    if count < least { Err(vm.argument_error(complaint.bytes())) } else { Ok(count) }
}

/// Raises unless `initialize_copy` may fill `copy` from `original`, which it returns.
#[primitive]
pub(crate) fn check_copyable(vm: &Vm, copy: Value, original: Value) -> Result {
    crate::support::copying::initialize_copy(vm, copy, original).map(|_| original)
}

/// Calls a method if the object has it.
#[primitive]
fn call_if_present(vm: &Vm, receiver: Value, name: Symbol) -> Result<Option<Value>> {
    vm.try_call(receiver, name, &[])
}
