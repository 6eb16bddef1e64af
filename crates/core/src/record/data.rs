//! `Data`: records that are frozen once they are initialised.

use vernacular_vm::Visibility;

use super::{Record, finish_class, hosted, install, new_class, to_h};
use crate::prelude::*;

#[setup]
fn hide_new(vm: &Vm) -> Result<()> {
    crate::support::undefine_new(vm, vm.classes.data)
}

#[method(Data, "define", singleton)]
fn define(vm: &Vm, parent: Class, names: Args, block: Block) -> Result<Class> {
    let (class, layout) = new_class(vm, parent, &names, None)?;
    if let Some(name) = layout.names().find(|name| name.bytes(vm).ends_with(b"=")) {
        return Err(vm.argument_error(format!("invalid data member: {}", name.text(vm))));
    }
    let singleton = vm.singleton_class(class)?;
    ["new", "[]"].iter().for_each(|name| install(vm, singleton, vm.symbol(name), hosted(new, -1)));
    let undefined =
        vm.new_method(singleton, vm.symbol("define"), vernacular_vm::MethodBody::Undefined, Visibility::Public);
    vm.store_method(singleton, undefined);
    finish_class(vm, class, block)
}

/// `initialize` always gets keywords, so positional arguments are first given their members' names.
fn new(vm: &Vm, class: Value, _: Value, args: Args, block: Block) -> Result {
    let class: Class = vm.convert(class)?;
    let record: Record = vm.convert(vm.allocate(class)?)?;
    if args.has_keywords() {
        vm.check_arity(if args.len() > 1 { args.len() } else { 0 }, 0, Some(0))?;
        return vm.call_with(record.object, "initialize", args, block).map(|_| record.object);
    }
    if args.len() > record.len() {
        vm.check_arity(args.len(), 0, Some(record.len()))?;
    }
    if args.len() == record.len() && vm.has_core_method(class, "initialize") {
        record.fill(vm, &args)?;
        vm.freeze(record.object);
        return Ok(record.object);
    }
    let named = vm.hash_with_capacity(args.len());
    record.layout.names().zip(args.iter()).try_for_each(|(name, &value)| named.insert(vm, name, value).map(drop))?;
    vm.call_with(record.object, "initialize", Args::new(&[named.value()], true), block).map(|_| record.object)
}

/// A key as a symbol or a string. Unlike a Struct's, the members have no numbers.
pub(super) fn member_key(vm: &Vm, key: Value) -> Result {
    if key.as_symbol().is_some() {
        return Ok(key);
    }
    vm.try_str(key)?.map_or_else(|| vm.to_symbol(key).map(Symbol::value), |text| Ok(text.value()))
}

fn refuse_keywords(vm: &Vm, fault: &str, keys: Array) -> Result<()> {
    if keys.is_empty() { Ok(()) } else { Err(vm.argument_error(vm.keyword_complaint(fault, keys.as_slice())?)) }
}

#[method(Data, "initialize", private)]
fn initialize(vm: &Vm, this: Record, args: Args) -> Result<()> {
    vm.check_frozen(this.object)?;
    let named = match (args.len(), args.first().and_then(|named| named.as_hash())) {
        (1, Some(named)) => named,
        (given, _) => vm.check_arity(given, 0, Some(0)).map(|()| vm.hash())?,
    };
    let (given, named) = (named, vm.hash_with_capacity(named.len()));
    for (key, value) in given.iter() {
        let key = member_key(vm, key)?;
        let known = this.layout.find(vm, key)?.map(|index| this.layout.members[index].name.value());
        named.insert(vm, known.unwrap_or(key), value)?;
    }
    if named.len() < this.len() {
        let is_missing = |name: &Symbol| named.iter().all(|(key, _)| key != name.value());
        refuse_keywords(vm, "missing", vm.array_from(this.layout.names().filter(is_missing)))?;
    }
    let unknown = this.fill_by_name(vm, named)?;
    vm.freeze(this.object);
    refuse_keywords(vm, "unknown", unknown)
}

#[method(Data, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Record, original: Value) -> Result {
    super::initialize_copy(vm, this, original).inspect(|&copy| vm.freeze(copy))
}

#[method(Data, "with")]
fn with(vm: &Vm, this: Record, Keywords(changes): Keywords) -> Result {
    let Some(changes) = changes else { return Ok(this.object) };
    let named = to_h(vm, this, Block::NONE)?;
    changes.iter().try_for_each(|(key, value)| named.insert(vm, key, value).map(drop))?;
    vm.instantiate(vm.class_of(this.object).real(), Args::new(&[named.value()], true), Block::NONE)
}

#[method(Data, "inspect", "to_s")]
fn inspect(vm: &Vm, this: Record) -> Result<Str> {
    this.inspect(vm, "data")
}
