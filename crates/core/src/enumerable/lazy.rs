//! The plumbing of `Enumerator::Lazy`. What each of its methods does with the elements is written in Ruby.
//!
//! Each such method adds a *stage*. Between stages, values that were yielded together stay apart; they are packed into
//! one element only for the block at the end.

use vernacular_vm::{NativeProc, NativeProcFn};

use super::{
    each_packed,
    enumerator::{Call, Enumerator, Kin, Size, new_enumerator, size_of},
};
use crate::prelude::*;

fn lazy_class(vm: &Vm) -> Class {
    vm.state::<Kin>().lazy.unwrap_or(vm.classes.enumerator)
}

/// An enumerator of `collection.each`, as long as the collection.
pub(super) fn over(vm: &Vm, class: Class, collection: Value) -> Enumerator {
    let call = Call::new(vm, collection, Some(vm.symbol("each")), Args::default());
    new_enumerator(vm, class, Some(call), Size::Function(size_of))
}

#[method(Enumerable, "lazy")]
fn lazy(vm: &Vm, this: Value) -> Enumerator {
    let lazy = over(vm, lazy_class(vm), this);
    lazy.edit().shown = Some(Call::new(vm, this, None, Args::default()));
    lazy
}

#[method(Enumerator::Lazy, "eager")]
fn eager(vm: &Vm, this: Value) -> Enumerator {
    over(vm, vm.classes.enumerator, this)
}

/// An enumerator that iterates by calling a Rust function.
fn running(vm: &Vm, class: Class, function: NativeProcFn, data: Value, size: Value) -> Enumerator {
    let body = vm.native_proc(NativeProc { function, data, arity: -1 }, false);
    let call = Call::new(vm, body.value(), Some(vm.symbol("call")), Args::default());
    new_enumerator(vm, class, Some(call), Size::Given(size))
}

/// The result of `source.name(*shown)`. For each run, the block gets what to iterate over and a proc to yield to.
#[primitive]
fn lazy_stage(vm: &Vm, source: Value, name: Symbol, size: Value, shown: Args, block: Block) -> Enumerator {
    let run = |vm: &Vm, parts: Value, args: Args, consumer: Block| {
        let parts: Array = vm.convert(parts)?;
        let upstream =
            if args.is_empty() { parts.at(0) } else { vm.call_with(parts.at(0), "each", args, Block::NONE)? };
        vm.convert::<Proc>(parts.at(1))?.call(vm, &[upstream, consumer.to_proc(vm).into()])
    };
    let parts = vm.array(&[vm.find_ivar(source, "stage").unwrap_or(source), block.to_proc(vm).into()]);
    let stage = running(vm, vm.classes.enumerator, run, parts.value(), Value::NIL);
    let lazy = running(vm, lazy_class(vm), each_packed, stage.value(), size);
    lazy.edit().shown = Some(Call::new(vm, source, Some(name), shown));
    vm.init_ivar(lazy, "stage", stage);
    lazy
}

/// `pattern === element`. The `$~` that it sets is passed on to a block that was written elsewhere.
#[primitive]
fn lazy_matches(vm: &Vm, pattern: Value, element: Value, block: Block) -> Result {
    let answer = vm.call(pattern, "===", &[element])?;
    if let Some(env) = block.to_proc(vm).and_then(|proc| proc.env(vm))
        && let Some(specials) = vm.caller_env().and_then(|caller| caller.specials())
    {
        env.ensure_specials(vm).edit().last_match = specials.last_match;
    }
    Ok(answer)
}
