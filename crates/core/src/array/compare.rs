//! Comparing and hashing whole arrays, which may contain themselves.

use std::hash::Hasher;

use crate::{
    enumerable::recursion::{Digest, guarded_hash, is_leaf},
    prelude::*,
    support::Equivalence,
};

/// Whether slices of one length hold the same objects. Each chunk is compared without branching, in vector registers.
fn are_identical(left: &[Value], right: &[Value]) -> bool {
    let difference = |left: &[Value], right: &[Value]| {
        left.iter().zip(right).fold(0, |bits, (mine, theirs)| bits | (mine.bits() ^ theirs.bits()))
    };
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<32>(), right.as_chunks::<32>());
    left.iter().zip(right).all(|(left, right)| difference(left, right) == 0) && difference(left_rest, right_rest) == 0
}

/// Whether two arrays have the same length, and `same` holds of each pair of elements.
fn pairwise(vm: &Vm, name: &'static str, arrays: [Array; 2], same: Equivalence) -> Result<bool> {
    let [left, right] = arrays;
    if left.len() != right.len() {
        return Ok(false);
    } else if left == right || are_identical(left.as_slice(), right.as_slice()) {
        return Ok(true);
    }
    let compare = || {
        for (mine, theirs) in left.iter().zip(right.iter()) {
            if !same(vm, mine, theirs)? {
                return Ok(false);
            }
        }
        Ok(left.len() == right.len())
    };
    if left.iter().all(|element| is_leaf(vm, element)) {
        return compare();
    }
    Ok(vm.guard_recursion(name, arrays.map(Array::value), compare)?.unwrap_or(true))
}

#[method(Array, "==")]
fn equal(vm: &Vm, this: Array, other: Value) -> Result<bool> {
    match other.as_array() {
        Some(other) => pairwise(vm, "==", [this, other], Vm::equal),
        None => Ok(vm.responds_to(other, "to_ary", false)? && vm.equal(other, this.value())?),
    }
}

#[method(Array, "eql?")]
fn eql(vm: &Vm, this: Array, other: Value) -> Result<bool> {
    other.as_array().map_or(Ok(false), |other| pairwise(vm, "eql?", [this, other], Vm::eql))
}

#[method(Array, "<=>")]
fn order(vm: &Vm, this: Array, other: Value) -> Result {
    let Some(other) = vm.try_array(other)? else { return Ok(Value::NIL) };
    let first_difference = || {
        for (mine, theirs) in this.iter().zip(other.iter()) {
            let answer = match (mine.as_fixnum(), theirs.as_fixnum()) {
                (Some(mine), Some(theirs)) => Value::fixnum(mine.cmp(&theirs) as i64),
                _ => vm.call(mine, "<=>", &[theirs])?,
            };
            if answer != Value::fixnum(0) {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    };
    let difference = match () {
        () if this == other => None,
        () if this.iter().all(|element| is_leaf(vm, element)) => first_difference()?,
        () => vm.guard_recursion("<=>", [this.value(), other.value()], first_difference)?.flatten(),
    };
    Ok(difference.unwrap_or(Value::fixnum(this.len().cmp(&other.len()) as i64)))
}

#[method(Array, "hash")]
fn hash(vm: &Vm, this: Array) -> Result {
    let digest = || {
        let mut digest = Digest::default();
        digest.write_usize(this.len());
        for element in this.iter() {
            digest.write_u64(vm.hash_code(element)?);
        }
        Ok(digest.finish())
    };
    if this.iter().all(|element| is_leaf(vm, element)) {
        return Ok(vm.hash_of(digest()?));
    }
    guarded_hash(vm, this.value(), digest)
}
