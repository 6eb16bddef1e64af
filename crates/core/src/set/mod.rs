//! `Set`: a table whose keys are the members.
//!
//! A subclass that defines its own `add` or `delete` sees every member come and go.

mod algebra;

use vernacular_vm::Allocator;

use crate::{
    enumerable::{check_copyable, enumerator::sized_enumerator},
    hash::{each_entry, refuse_if_iterating, retain},
    inspection::Inspection,
    prelude::*,
};

/// The inside of a [`Set`].
pub struct SetData {
    /// Each member is a key, and its value is `true`.
    pub table: Hash,
}

/// A Ruby Set.
pub type Set = Gc<SetData>;

impl Native for SetData {
    const NAME: &'static str = "Set";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.table);
    }
}

#[setup]
fn define_classes(vm: &Vm) -> Result<()> {
    vm.classes.set.edit().allocator = Allocator::Custom(|vm, class| Ok(empty(vm, class).value()));
    let core_set = vm.define_class("Set::CoreSet", vm.classes.set);
    vm.init_ivar(core_set, "shows_as_literal", true);
    Ok(())
}

fn empty(vm: &Vm, class: Class) -> Set {
    vm.wrap(class, SetData { table: vm.hash() })
}

/// An empty set of the same class.
fn empty_like(vm: &Vm, set: Set) -> Set {
    empty(vm, vm.class_of(set).real())
}

fn each_member(set: Set, mut visit: impl FnMut(Value) -> Result<()>) -> Result<()> {
    each_entry(set.table, |_, member, _| visit(member))
}

/// Visits the members of a set, or the entries of anything else that has them.
fn each_of(vm: &Vm, source: Value, visit: impl Fn(Value) -> Result<()>) -> Result<()> {
    if let Some(set) = source.downcast() {
        return each_member(set, visit);
    }
    if let Some(array) = source.as_array() {
        return array.iter().try_for_each(visit);
    }
    let name = if vm.responds_to(source, "each_entry", false)? { "each_entry" } else { "each" };
    if !vm.responds_to(source, name, false)? {
        return Err(vm.argument_error("value must be enumerable"));
    }
    let visit = |values: Args| visit(values.first().copied().into()).into_value(vm);
    vm.with_block(visit, |block| vm.call_with(source, name, Args::default(), block)).map(drop)
}

/// Calls `add` or `delete`, which a subclass may have its own of.
#[inline]
fn change(vm: &Vm, set: Set, name: &'static str, own: fn(&Vm, Set, Value) -> Result<Set>, member: Value) -> Result<()> {
    if vm.class_of(set) == vm.classes.set {
        own(vm, set, member).map(drop)
    } else {
        vm.call(set, name, &[member]).map(drop)
    }
}

fn insert(vm: &Vm, set: Set, member: Value) -> Result<()> {
    change(vm, set, "add", add, member)
}

#[method(Set, "[]", singleton)]
fn of(vm: &Vm, class: Class, members: Args) -> Result {
    vm.instantiate(class, [vm.array(&members).value()][..].into(), Block::NONE)
}

#[method(Set, "initialize", private)]
fn initialize(vm: &Vm, this: Set, source: Option<Value>, block: Block) -> Result<Set> {
    vm.check_frozen(this)?;
    if let Some(source) = source.and_then(Value::non_nil) {
        each_of(vm, source, |member| {
            insert(vm, this, if block.is_given() { block.call(vm, &[member])? } else { member })
        })?;
    }
    Ok(this)
}

#[method(Set, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Set, original: Set) -> Result<Set> {
    check_copyable(vm, this.value(), original.value())?;
    refuse_if_iterating(vm, this.table, "cannot replace set during iteration")?;
    this.edit().table = original.table.copy(vm);
    Ok(this)
}

#[method(Enumerable, "to_set")]
fn enumerable_to_set(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    if !args.is_empty() {
        vm.warn("passing arguments to Enumerable#to_set is deprecated")?;
    }
    to_set(vm, this, args, block)
}

#[method(Set, "to_set")]
fn to_set(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    let (class, rest) = args.split_first().unwrap_or((vm.classes.set.value(), args));
    if class == vm.classes.set.value()
        && vm.class_of(this).real() == vm.classes.set
        && rest.is_empty()
        && !block.is_given()
    {
        return Ok(this);
    }
    rest.with_prefix(vm, &[this], |args| vm.call_with(class, "new", args, block))
}

#[primitive]
fn set_table(_: &Vm, set: Set) -> Hash {
    set.table
}

#[method(Set, "size", "length")]
fn size(_: &Vm, this: Set) -> usize {
    this.table.len()
}

#[method(Set, "empty?")]
fn is_empty(_: &Vm, this: Set) -> bool {
    this.table.is_empty()
}

#[method(Set, "include?", "member?", "===")]
fn includes(vm: &Vm, this: Set, member: Value) -> Result<bool> {
    Ok(this.table.get(vm, member)?.is_some())
}

#[method(Set, "to_a")]
fn to_a(vm: &Vm, this: Set) -> Array {
    this.table.list(vm, |member, _| member)
}

#[method(Set, "add", "<<")]
fn add(vm: &Vm, this: Set, member: Value) -> Result<Set> {
    vm.check_frozen(this)?;
    if this.table.iterating > 0 && !includes(vm, this, member)? {
        return Err(vm.runtime_error("can't add a new item into set during iteration"));
    }
    this.table.insert(vm, member, true).map(|_| this)
}

#[method(Set, "add?")]
fn add_if_new(vm: &Vm, this: Set, member: Value) -> Result<Option<Set>> {
    let before = this.table.len();
    if vm.class_of(this) == vm.classes.set || !includes(vm, this, member)? {
        insert(vm, this, member)?;
    }
    Ok((this.table.len() != before).then_some(this))
}

#[method(Set, "delete")]
fn delete(vm: &Vm, this: Set, member: Value) -> Result<Set> {
    vm.check_frozen(this)?;
    this.table.remove(vm, member).map(|_| this)
}

#[method(Set, "delete?")]
fn delete_if_present(vm: &Vm, this: Set, member: Value) -> Result<Option<Set>> {
    vm.check_frozen(this)?;
    includes(vm, this, member)?.then(|| change(vm, this, "delete", delete, member).map(|()| this)).transpose()
}

#[method(Set, "clear")]
fn clear(vm: &Vm, this: Set) -> Result<Set> {
    vm.check_frozen(this)?;
    this.table.clear();
    Ok(this)
}

#[method(Set, "merge")]
fn merge(vm: &Vm, this: Set, sources: Args) -> Result<Set> {
    if sources.has_keywords() {
        return Err(vm.argument_error("no keywords accepted"));
    }
    refuse_if_iterating(vm, this.table, "cannot add to set during iteration")?;
    vm.check_frozen(this)?;
    sources.iter().try_for_each(|&source| each_of(vm, source, |member| insert(vm, this, member)))?;
    Ok(this)
}

#[method(Set, "subtract")]
fn subtract(vm: &Vm, this: Set, source: Value) -> Result<Set> {
    vm.check_frozen(this)?;
    each_of(vm, source, |member| change(vm, this, "delete", delete, member)).map(|()| this)
}

#[method(Set, "replace")]
fn replace(vm: &Vm, this: Set, source: Value) -> Result<Set> {
    vm.check_frozen(this)?;
    refuse_if_iterating(vm, this.table, "cannot replace set during iteration")?;
    if let Some(other) = source.downcast::<SetData>() {
        this.edit().table = other.table.copy(vm);
        return Ok(this);
    }
    let members = vm.array(&[]);
    each_of(vm, source, |member| crate::support::append(vm, members, member))?;
    merge(vm, clear(vm, this)?, [members.value()][..].into())
}

#[method(Set, "reset")]
fn reset(vm: &Vm, this: Set) -> Result<Set> {
    vm.check_frozen(this)?;
    refuse_if_iterating(vm, this.table, "reset during iteration")?;
    this.table.rehash(vm).map(|()| this)
}

#[method(Set, "compare_by_identity")]
fn compare_by_identity(vm: &Vm, this: Set) -> Result<Set> {
    if this.table.by_identity {
        return Ok(this);
    }
    vm.check_frozen(this)?;
    refuse_if_iterating(vm, this.table, "compare_by_identity during iteration")?;
    this.table.edit().by_identity = true;
    reset(vm, this)
}

#[method(Set, "compare_by_identity?")]
fn is_by_identity(_: &Vm, this: Set) -> bool {
    this.table.by_identity
}

/// Keeps the members for which the block's truth is `wanted`. The result is `unchanged` if all are kept.
fn filter(vm: &Vm, set: Set, block: Block, wanted: bool, unchanged: Value) -> Result {
    if !block.is_given() {
        return sized_enumerator(vm, set);
    }
    let keeps = |member, _| Ok(block.call(vm, &[member])?.is_truthy() == wanted);
    Ok(if retain(vm, set.value(), set.table, keeps)? { set.value() } else { unchanged })
}

#[method(Set, "select!", "filter!")]
fn select_in_place(vm: &Vm, this: Set, block: Block) -> Result {
    filter(vm, this, block, true, Value::NIL)
}

#[method(Set, "keep_if")]
fn keep_if(vm: &Vm, this: Set, block: Block) -> Result {
    filter(vm, this, block, true, this.value())
}

#[method(Set, "reject!")]
fn reject_in_place(vm: &Vm, this: Set, block: Block) -> Result {
    filter(vm, this, block, false, Value::NIL)
}

#[method(Set, "delete_if")]
fn delete_if(vm: &Vm, this: Set, block: Block) -> Result {
    filter(vm, this, block, false, this.value())
}

#[method(Set, "collect!", "map!")]
fn map_in_place(vm: &Vm, this: Set, block: Block) -> Result {
    if !block.is_given() {
        return sized_enumerator(vm, this);
    }
    vm.check_frozen(this)?;
    let mapped = empty_like(vm, this);
    each_member(this, |member| insert(vm, mapped, block.call(vm, &[member])?))?;
    replace(vm, this, mapped.value()).into_value(vm)
}

#[method(Set, "join")]
fn join(vm: &Vm, this: Set, separator: Option<Value>) -> Result<Str> {
    let joined = || crate::array::text::join(vm, to_a(vm, this), separator);
    vm.guard_recursion("Set#join", [this.value(); 2], joined)?.ok_or_else(|| vm.argument_error("recursive array join"))
}

#[method(Set, "inspect", "to_s")]
fn inspect(vm: &Vm, this: Set) -> Result<Str> {
    // Subclasses from before Set was in the core keep the form that they had.
    let class = vm.class_of(this).real();
    let is_literal =
        class == vm.classes.set || class.lineage().any(|class| vm.ivar(class, "shows_as_literal").is_truthy());
    let (prefix, opening, closing) = if is_literal { ("", "[", "]") } else { ("#<", ": {", "}>") };
    let mut out = Inspection::new(vm, prefix);
    out.append(vm.string(vm.module_name(class) + opening))?;
    out.finish(this.value(), closing, |out| out.list(to_a(vm, this).iter(), Inspection::show))
}
