//! `Symbol`. Its case methods are with `String`'s, and those that search by pattern are with `Regexp`.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use vernacular_vm::{CodeRange, MethodBody, Visibility};

use crate::{
    encoding,
    prelude::*,
    string::{compare, search, successor},
};

/// The strings that `Symbol#name` has given, each with its symbol's version.
#[derive(Default)]
struct Names(FxHashMap<Symbol, (Str, u32)>);

impl Native for Names {
    const NAME: &'static str = "symbol names";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(self.0.values().map(|(name, _)| name));
    }
}

#[setup]
fn forbid_new(vm: &Vm) -> Result<()> {
    let singleton = vm.singleton_class(vm.classes.symbol)?;
    vm.store_method(singleton, vm.new_method(singleton, vm.symbol("new"), MethodBody::Undefined, Visibility::Public));
    Ok(())
}

#[method(Symbol, "all_symbols", singleton)]
fn all_symbols(vm: &Vm, _: Value) -> Array {
    vm.array_from(vm.all_symbols())
}

/// The name as a new string. A long one shares its bytes with the frozen name.
#[inline]
pub(crate) fn text(vm: &Vm, this: Symbol) -> Str {
    const LONG: usize = 256;
    let text = if this.bytes(vm).len() > LONG { frozen_name(vm, this).copy(vm) } else { this.to_str(vm) };
    text.set_code_range((text.encoding() == Encoding::US_ASCII).then_some(CodeRange::Ascii));
    text
}

#[method(Symbol, "to_s", "id2name")]
fn to_s(vm: &Vm, this: Symbol) -> Str {
    text(vm, this).chilled_as_symbol_name()
}

/// The name as a frozen string: the same one each time.
#[method(Symbol, "name")]
pub fn frozen_name(vm: &Vm, this: Symbol) -> Str {
    let names = vm.state::<Names>();
    // The symbol that an entry was made for may have been collected, and its number used again.
    let current = names.0.get(&this).filter(|&&(_, version)| version == this.version(vm));
    current.map(|&(name, _)| name).unwrap_or_else(|| {
        let name = vm.unique_string(this.bytes(vm), this.encoding(vm));
        names.edit().0.insert(this, (name, this.version(vm)));
        name
    })
}

#[method(Symbol, "to_sym", "intern")]
fn to_sym(_: &Vm, this: Symbol) -> Symbol {
    this
}

#[method(Symbol, "to_proc")]
fn to_proc(vm: &Vm, this: Symbol) -> Proc {
    vm.symbol_proc(this)
}

#[method(Symbol, "==", "===")]
fn equal(_: &Vm, this: Value, other: Value) -> bool {
    this == other
}

#[method(Symbol, "<=>")]
fn order(vm: &Vm, this: Symbol, other: Value) -> Option<Ordering> {
    let key = |symbol: Symbol| (symbol.bytes(vm), symbol.encoding(vm).index());
    Some(key(this).cmp(&key(other.as_symbol()?)))
}

#[method(Symbol, "casecmp")]
fn casecmp(vm: &Vm, this: Symbol, other: Value) -> Option<Ordering> {
    compare::compare_ignoring_case(this.to_str(vm), other.as_symbol()?.to_str(vm))
}

#[method(Symbol, "casecmp?")]
fn is_same_but_for_case(vm: &Vm, this: Symbol, other: Value) -> Result<Option<bool>> {
    other.as_symbol().map_or(Ok(None), |other| compare::equal_ignoring_case(vm, this.to_str(vm), other.to_str(vm)))
}

#[method(Symbol, "length", "size")]
fn length(vm: &Vm, this: Symbol) -> usize {
    match this.encoding(vm) {
        Encoding::US_ASCII => this.bytes(vm).len(),
        encoding => encoding.chars(this.bytes(vm)).count(),
    }
}

#[method(Symbol, "empty?")]
fn is_empty(vm: &Vm, this: Symbol) -> bool {
    this.bytes(vm).is_empty()
}

#[method(Symbol, "encoding")]
fn encoding_object(vm: &Vm, this: Symbol) -> Value {
    encoding::to_value(vm, this.encoding(vm))
}

#[method(Symbol, "end_with?")]
fn end_with(vm: &Vm, this: Symbol, suffixes: Args) -> Result<bool> {
    search::ends_with_any(vm, text(vm, this), &suffixes)
}

#[method(Symbol, "succ", "next")]
fn succ(vm: &Vm, this: Symbol) -> Result<Symbol> {
    vm.to_symbol(successor::successor(vm, this.to_str(vm))?.value())
}
