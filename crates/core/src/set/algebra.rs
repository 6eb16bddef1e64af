//! Combining, comparing and partitioning sets.

use rustc_hash::FxHashMap;

use super::{Set, SetData, each_member, each_of, empty, empty_like, includes, insert, merge, replace, subtract, to_a};
use crate::{
    enumerable::enumerator::sized_enumerator,
    hash::{find_entry, unordered_hash},
    prelude::*,
    support::copying::Copying,
};

fn duplicate(vm: &Vm, set: Set) -> Result<Set> {
    vm.convert(Copying::Dup.apply(vm, set.value())?)
}

#[method(Set, "|", "+", "union")]
fn union(vm: &Vm, this: Set, other: Value) -> Result<Set> {
    merge(vm, duplicate(vm, this)?, [other][..].into())
}

#[method(Set, "-", "difference")]
fn difference(vm: &Vm, this: Set, other: Value) -> Result<Set> {
    subtract(vm, duplicate(vm, this)?, other)
}

#[method(Set, "&", "intersection")]
fn intersection(vm: &Vm, this: Set, other: Value) -> Result<Set> {
    let common = empty_like(vm, this);
    let (walked, asked) = match other.downcast::<SetData>() {
        Some(other) if other.table.len() >= this.table.len() => (this.value(), other),
        _ => (other, this),
    };
    each_of(vm, walked, |member| if includes(vm, asked, member)? { insert(vm, common, member) } else { Ok(()) })?;
    Ok(common)
}

#[method(Set, "^")]
fn exclusion(vm: &Vm, this: Set, other: Value) -> Result<Set> {
    let result = duplicate(vm, this)?;
    each_member(merge(vm, empty(vm, vm.classes.set), [other][..].into())?, |member| {
        if result.table.remove(vm, member)?.is_none() { insert(vm, result, member) } else { Ok(()) }
    })?;
    Ok(result)
}

/// Whether some member of `walked` is in `asked`, or is not, as `wanted` says.
fn any_membership(vm: &Vm, walked: Set, asked: Set, wanted: bool) -> Result<bool> {
    Ok(find_entry(walked.table, |_, member, _| Ok((includes(vm, asked, member)? == wanted).then_some(())))?.is_some())
}

/// An argument that has to be a set.
struct Operand(Set);

impl vernacular_vm::FromValue for Operand {
    fn from_value(vm: &Vm, value: Value) -> Result<Operand> {
        value.downcast().map(Operand).ok_or_else(|| vm.argument_error("value must be a set"))
    }
}

#[method(Set, "subset?", "<=")]
fn is_subset(vm: &Vm, this: Set, Operand(other): Operand) -> Result<bool> {
    Ok(this.table.len() <= other.table.len() && !any_membership(vm, this, other, false)?)
}

#[method(Set, "proper_subset?", "<")]
fn is_proper_subset(vm: &Vm, this: Set, other: Operand) -> Result<bool> {
    Ok(this.table.len() < other.0.table.len() && is_subset(vm, this, other)?)
}

#[method(Set, "superset?", ">=")]
fn is_superset(vm: &Vm, this: Set, Operand(other): Operand) -> Result<bool> {
    is_subset(vm, other, Operand(this))
}

#[method(Set, "proper_superset?", ">")]
fn is_proper_superset(vm: &Vm, this: Set, Operand(other): Operand) -> Result<bool> {
    is_proper_subset(vm, other, Operand(this))
}

#[method(Set, "<=>")]
fn order(vm: &Vm, this: Set, other: Value) -> Result<Option<std::cmp::Ordering>> {
    let Some(other) = other.downcast::<SetData>() else { return Ok(None) };
    let order = this.table.len().cmp(&other.table.len());
    let (smaller, larger) = if order.is_gt() { (other, this) } else { (this, other) };
    Ok(is_subset(vm, smaller, Operand(larger))?.then_some(order))
}

#[method(Set, "==", "eql?")]
fn equal(vm: &Vm, this: Set, other: Value) -> Result<bool> {
    let is_alike =
        |other: &Set| (other.table.len(), other.table.by_identity) == (this.table.len(), this.table.by_identity);
    let Some(other) = other.downcast().filter(is_alike) else { return Ok(false) };
    let compare = || is_subset(vm, this, Operand(other));
    Ok(this == other || vm.guard_recursion("==", [this.value(), other.value()], compare)?.unwrap_or(true))
}

#[method(Set, "hash")]
fn hash(vm: &Vm, this: Set) -> Result {
    unordered_hash(vm, this.value(), this.table)
}

#[method(Set, "intersect?")]
fn intersects(vm: &Vm, this: Set, other: Value) -> Result<bool> {
    match other.downcast::<SetData>() {
        Some(other) if other.table.len() < this.table.len() => any_membership(vm, other, this, true),
        Some(other) => any_membership(vm, this, other, true),
        None if vm.is_a(other, vm.classes.enumerable) => Ok(vm.call(other, "any?", &[this.value()])?.is_truthy()),
        None => Err(vm.argument_error("value must be enumerable")),
    }
}

#[method(Set, "disjoint?")]
fn is_disjoint(vm: &Vm, this: Set, other: Value) -> Result<bool> {
    Ok(!intersects(vm, this, other)?)
}

fn add_flattened(vm: &Vm, flat: Set, nested: Set) -> Result<()> {
    let add =
        |member: Value| member.downcast().map_or_else(|| insert(vm, flat, member), |set| add_flattened(vm, flat, set));
    let outcome = vm.guard_recursion("flatten", [nested.value(); 2], || each_member(nested, add))?;
    outcome.ok_or_else(|| vm.argument_error("tried to flatten recursive Set"))
}

#[method(Set, "flatten")]
fn flatten(vm: &Vm, this: Set) -> Result<Set> {
    let flat = empty_like(vm, this);
    add_flattened(vm, flat, this).map(|()| flat)
}

#[method(Set, "flatten!")]
fn flatten_in_place(vm: &Vm, this: Set) -> Result<Option<Set>> {
    let is_nested = this.table.iter().any(|(member, _)| member.downcast::<SetData>().is_some());
    is_nested.then(|| replace(vm, this, flatten(vm, this)?.value())).transpose()
}

fn grouped(vm: &Vm, set: Set, key_of: impl Fn(Value) -> Result) -> Result<Hash> {
    let groups = vm.hash();
    each_member(set, |member| {
        let key = key_of(member)?;
        let known = groups.get(vm, key)?.and_then(Value::downcast);
        let group = known.unwrap_or_else(|| empty_like(vm, set));
        if known.is_none() {
            groups.insert(vm, key, group)?;
        }
        insert(vm, group, member)
    })?;
    Ok(groups)
}

#[method(Set, "classify")]
fn classify(vm: &Vm, this: Set, block: Block) -> Result {
    if !block.is_given() {
        return sized_enumerator(vm, this);
    }
    grouped(vm, this, |member| block.call(vm, &[member])).into_value(vm)
}

/// Groups the members that a chain of mutual relations joins.
fn connected(vm: &Vm, set: Set, block: Block) -> Result<Hash> {
    let members = to_a(vm, set);
    let mut labels: Vec<usize> = (0..members.len()).collect();
    for (first, left) in members.iter().enumerate() {
        for (second, right) in members.iter().enumerate().skip(first + 1) {
            let answers = [block.call(vm, &[left, right])?, block.call(vm, &[right, left])?];
            let (kept, merged) = (labels[first], labels[second]);
            if kept != merged && answers.iter().all(|answer| answer.is_truthy()) {
                labels.iter_mut().filter(|label| **label == merged).for_each(|label| *label = kept);
            }
        }
    }
    let labels: FxHashMap<Value, usize> = members.iter().zip(labels).collect();
    grouped(vm, set, |member| labels.get(&member).copied().into_value(vm))
}

#[method(Set, "divide")]
fn divide(vm: &Vm, this: Set, block: Block) -> Result {
    let groups = match block.arity(vm)? {
        _ if !block.is_given() => return sized_enumerator(vm, this),
        2 => connected(vm, this, block)?,
        _ => grouped(vm, this, |member| block.call(vm, &[member]))?,
    };
    let parts = empty(vm, vm.classes.set);
    groups.iter().try_for_each(|(_, group)| insert(vm, parts, group))?;
    Ok(parts.value())
}
