//! Arrays as sets. Short ones are searched in order, and longer ones through a hash.

use super::{append, copy};
use crate::prelude::*;

/// Up to this many elements, searching costs less than hashing.
const SHORT: usize = 16;

/// Distinct values, by `eql?`.
#[derive(Clone, Copy)]
enum Members {
    Listed(Array),
    Hashed(Hash),
}

impl Members {
    fn empty(vm: &Vm, expected: usize) -> Members {
        if expected <= SHORT { Members::Listed(vm.array(&[])) } else { Members::Hashed(vm.hash()) }
    }

    /// The elements of an array, which will be asked about `queries` values.
    fn of(vm: &Vm, array: Array, queries: usize) -> Result<Members> {
        if array.len().min(queries) <= SHORT {
            return Ok(Members::Listed(array));
        }
        let members = Members::Hashed(vm.hash_with_capacity(array.len()));
        array.iter().try_for_each(|element| members.add(vm, element).map(drop))?;
        Ok(members)
    }

    fn contains(self, vm: &Vm, value: Value) -> Result<bool> {
        match self {
            Members::Hashed(table) => Ok(table.get(vm, value)?.is_some()),
            Members::Listed(list) => {
                for member in list.iter() {
                    if vm.eql(value, member)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    /// Adds a value, and says whether it is new.
    fn add(self, vm: &Vm, value: Value) -> Result<bool> {
        match self {
            Members::Hashed(table) => Ok(table.insert(vm, value, true)?.is_none()),
            Members::Listed(_) if self.contains(vm, value)? => Ok(false),
            Members::Listed(list) => append(vm, list, value).map(|()| true),
        }
    }
}

fn selected(vm: &Vm, array: Array, test: impl Fn(Value) -> Result<bool>) -> Result<Array> {
    let result = vm.array(&[]);
    for element in array.iter() {
        if test(element)? {
            append(vm, result, element)?;
        }
    }
    Ok(result)
}

#[method(Array, "-")]
fn minus(vm: &Vm, this: Array, ToArray(other): ToArray) -> Result<Array> {
    let unwanted = Members::of(vm, other, this.len())?;
    selected(vm, this, |element| Ok(!unwanted.contains(vm, element)?))
}

#[method(Array, "difference")]
fn difference(vm: &Vm, this: Array, others: Args) -> Result<Array> {
    others.iter().try_fold(copy(vm, this), |rest, &other| minus(vm, rest, vm.convert(other)?))
}

#[method(Array, "&")]
fn and(vm: &Vm, this: Array, ToArray(other): ToArray) -> Result<Array> {
    let (wanted, seen) = (Members::of(vm, other, usize::MAX)?, Members::empty(vm, this.len().min(other.len())));
    selected(vm, this, |element| Ok(wanted.contains(vm, element)? && seen.add(vm, element)?))
}

#[method(Array, "intersection")]
fn intersection(vm: &Vm, this: Array, others: Args) -> Result<Array> {
    others.iter().try_fold(copy(vm, this), |rest, &other| and(vm, rest, vm.convert(other)?))
}

#[method(Array, "intersect?")]
fn intersects(vm: &Vm, this: Array, ToArray(other): ToArray) -> Result<bool> {
    let wanted = Members::of(vm, other, this.len())?;
    for element in this.iter() {
        if wanted.contains(vm, element)? {
            return Ok(true);
        }
    }
    Ok(false)
}

#[method(Array, "|")]
fn or(vm: &Vm, this: Array, other: Value) -> Result<Array> {
    union(vm, this, [other][..].into())
}

#[method(Array, "union")]
fn union(vm: &Vm, this: Array, others: Args) -> Result<Array> {
    let all = copy(vm, this);
    super::edit::concat(vm, all, others)?;
    let seen = Members::empty(vm, all.len());
    selected(vm, all, |element| seen.add(vm, element))
}

#[method(Array, "uniq")]
fn uniq(vm: &Vm, this: Array, block: Block) -> Result<Array> {
    if this.len() <= 1 {
        return Ok(copy(vm, this));
    }
    let seen = Members::Hashed(vm.hash());
    selected(vm, this, |element| seen.add(vm, if block.is_given() { block.call(vm, &[element])? } else { element }))
}

#[method(Array, "uniq!")]
fn uniq_in_place(vm: &Vm, this: Array, block: Block) -> Result<Option<Array>> {
    vm.check_frozen(this)?;
    let distinct = uniq(vm, this, block)?;
    (distinct.len() != this.len()).then(|| super::replace(vm, this, distinct.value())).transpose()
}
