//! Hashing collections that may contain themselves.

use vernacular_vm::Unwind;

use crate::prelude::*;

/// Combines the codes of a collection's parts.
pub type Digest = rustc_hash::FxHasher;

/// Whether a value cannot lead back to a collection that holds it, so that no guard is needed.
#[inline]
pub fn is_leaf(vm: &Vm, value: Value) -> bool {
    value.is_immediate() || vm.class_of(value) == vm.classes.string
}

/// The `hash` of a collection, from a digest of its parts. All that reach a cycle have the same one, since two such
/// can be `eql?` though their cycles start at different depths.
pub fn guarded_hash(vm: &Vm, collection: Value, digest: impl Fn() -> Result<u64>) -> Result {
    // No `catch` can wait for this tag, since programs never see it.
    let tag = Value::UNSET;
    let guarded = || {
        let code = vm.guard_recursion("hash", [collection; 2], &digest)?;
        code.ok_or_else(|| vm.unwind(Unwind::Throw { tag, value: Value::NIL }))
    };
    let outermost = || {
        guarded().or_else(|raised| match vm.take_unwind(raised) {
            Unwind::Throw { tag: thrown, .. } if thrown == tag => Ok(0),
            other => Err(vm.unwind(other)),
        })
    };
    Ok(vm.hash_of(vm.guard_recursion("hash", [tag; 2], outermost)?.map_or_else(guarded, Ok)?))
}
