//! `Range`: making one, comparing ranges, and showing them.

mod bisect;
mod cover;
mod elements;
pub mod span;
pub mod step;

use vernacular_vm::RangeData;

use crate::{
    enumerable::recursion::{guarded_hash, is_leaf},
    prelude::*,
    support::Equivalence,
};

fn fill(vm: &Vm, range: Range, data: RangeData) -> Result<()> {
    vm.check_frozen(range)?;
    if vm.ivar(range, "initialized").is_truthy() {
        return Err(vm.name_error(range.value(), vm.symbol("initialize"), "'initialize' called twice"));
    }
    *range.edit() = data;
    vm.init_ivar(range, "initialized", true);
    Ok(())
}

#[method(Range, "initialize", private)]
fn initialize(vm: &Vm, this: Range, begin: Value, end: Value, exclusive: Option<bool>) -> Result<()> {
    vm.check_range_ends(begin, end)?;
    fill(vm, this, RangeData { begin, end, exclusive: exclusive.unwrap_or(false) })?;
    if vm.class_of(this) == vm.classes.range {
        vm.freeze(this);
    }
    Ok(())
}

#[method(Range, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Range, original: Range) -> Result<Range> {
    vm.check_frozen(this)?;
    vm.remove_ivar(this.value(), "initialized");
    fill(vm, this, *original).map(|()| this)
}

#[method(Range, "begin")]
#[primitive]
fn range_begin(_: &Vm, this: Range) -> Value {
    this.begin
}

#[method(Range, "end")]
#[primitive]
fn range_end(_: &Vm, this: Range) -> Value {
    this.end
}

#[method(Range, "exclude_end?")]
#[primitive]
fn range_excludes_end(_: &Vm, this: Range) -> bool {
    this.exclusive
}

fn equivalent(vm: &Vm, this: Range, other: Value, name: &'static str, same: Equivalence) -> Result<bool> {
    let Some(other) = other.as_range().filter(|other| other.exclusive == this.exclusive) else { return Ok(false) };
    let compare = || Ok(same(vm, this.begin, other.begin)? && same(vm, this.end, other.end)?);
    Ok(vm.guard_recursion(name, [this.value(), other.value()], compare)?.unwrap_or(true))
}

#[method(Range, "==")]
fn equal(vm: &Vm, this: Range, other: Value) -> Result<bool> {
    equivalent(vm, this, other, "==", Vm::equal)
}

#[method(Range, "eql?")]
fn eql(vm: &Vm, this: Range, other: Value) -> Result<bool> {
    equivalent(vm, this, other, "eql?", Vm::eql)
}

#[method(Range, "hash")]
fn hash(vm: &Vm, this: Range) -> Result {
    let digest = || Ok(vm.hash_of((vm.hash_code(this.begin)?, vm.hash_code(this.end)?, this.exclusive)).bits());
    if is_leaf(vm, this.begin) && is_leaf(vm, this.end) {
        return Ok(vm.hash_of(digest()?));
    }
    guarded_hash(vm, this.value(), digest)
}

fn joined(vm: &Vm, range: Range, begin: Str, end: Str) -> Result<Str> {
    let text = begin.copy(vm);
    text.append(vm, vm.string_in(if range.exclusive { "..." } else { ".." }, Encoding::US_ASCII))?;
    text.append(vm, end).map(|()| text)
}

#[method(Range, "to_s")]
fn to_s(vm: &Vm, this: Range) -> Result<Str> {
    joined(vm, this, vm.to_s(this.begin)?, vm.to_s(this.end)?)
}

#[method(Range, "inspect")]
fn inspect(vm: &Vm, this: Range) -> Result<Str> {
    let show = |end: Value, other: Value| {
        if end.is_nil() && !other.is_nil() { Ok(vm.string_in("", Encoding::US_ASCII)) } else { vm.inspect(end) }
    };
    let both = || joined(vm, this, show(this.begin, this.end)?, show(this.end, this.begin)?);
    let shown = vm.guard_recursion("inspect", [this.value(); 2], both)?;
    Ok(shown.unwrap_or_else(|| vm.string(if this.exclusive { "(... ... ...)" } else { "(... .. ...)" })))
}
