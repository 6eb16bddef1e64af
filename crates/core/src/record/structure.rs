//! `Struct`.

use vernacular_vm::MethodBody;

use super::{Record, finish_class, hosted, install, layout_of, new_class};
use crate::{
    array::{self, dig_further, text::join},
    enumerable::enumerator::sized_enumerator,
    prelude::*,
    support::names::is_constant_name,
};

#[method(Struct, "new", singleton)]
fn define(vm: &Vm, parent: Class, args: Args, keywords: Keywords, block: Block) -> Result<Class> {
    let keyword_init = keywords.only(vm, ["keyword_init"])?[0].and_then(Value::non_nil).map(Value::is_truthy);
    let (name, names) = match args.split_first() {
        Some((name, names)) if name.as_symbol().is_none() => (name.non_nil(), names),
        _ => (None, args),
    };
    let (class, layout) = new_class(vm, parent, &names, keyword_init)?;
    for member in &layout.members {
        let setter = vm.intern_in(&[member.name.bytes(vm), b"="].concat(), member.name.encoding(vm));
        install(vm, class, setter, MethodBody::writer(member.variable));
    }
    let methods = [
        ("new", MethodBody::New),
        ("[]", MethodBody::New),
        ("keyword_init?", hosted(is_keyword_init, 0)),
        ("inspect", hosted(inspect_class, 0)),
    ];
    for (name, body) in methods {
        install(vm, vm.singleton_class(class)?, vm.symbol(name), body);
    }
    if let Some(name) = name {
        name_class(vm, parent, vm.to_str(name)?, class)?;
    }
    finish_class(vm, class, block)
}

fn name_class(vm: &Vm, parent: Class, name: Str, class: Class) -> Result<()> {
    if !is_constant_name(name.bytes(), name.encoding()) {
        return Err(vm.name_error(parent.value(), name, format!("identifier {name} needs to be constant")));
    }
    let name = vm.to_symbol(name.value())?;
    if parent.own_constant(name).is_some() {
        vm.warn(format!("redefining constant {}", vm.constant_path(parent, name)))?;
        vm.remove_constant(parent, name);
    }
    vm.set_constant(parent, name, class.value())
}

fn is_keyword_init(vm: &Vm, class: Value, _: Value, args: Args, _: Block) -> Result {
    vm.check_arity(args.len(), 0, Some(0))?;
    Ok(layout_of(vm, vm.convert(class)?)?.keyword_init.into())
}

fn inspect_class(vm: &Vm, class: Value, data: Value, args: Args, block: Block) -> Result {
    let suffix = if is_keyword_init(vm, class, data, args, block)?.is_truthy() { "(keyword_init: true)" } else { "" };
    (vm.module_name(vm.convert(class)?) + suffix).into_value(vm)
}

#[method(Struct, "initialize", private)]
fn initialize(vm: &Vm, this: Record, args: Args) -> Result<()> {
    vm.check_frozen(this.object)?;
    let is_by_name = this.layout.keyword_init.unwrap_or(args.len() == 1 && args.has_keywords());
    if !is_by_name || args.is_empty() {
        return if args.len() > this.len() {
            Err(vm.argument_error("struct size differs"))
        } else {
            this.fill(vm, &args)
        };
    }
    let Some(named) = args[0].as_hash().filter(|_| args.len() == 1) else {
        return vm.check_arity(args.len(), 0, Some(0));
    };
    let unknown = this.fill_by_name(vm, named)?;
    if unknown.is_empty() {
        return Ok(());
    }
    Err(vm.argument_error(format!("unknown keywords: {}", join(vm, unknown, Some(vm.string(", ").value()))?)))
}

/// The position of the member that a key means.
fn position(vm: &Vm, record: Record, key: Value) -> Result<usize> {
    let is_name = key.as_symbol().is_some() || key.as_string().is_some();
    let key = if is_name { key } else { vm.integer(vm.to_i64(key)?) };
    match record.layout.find(vm, key)? {
        Some(index) => Ok(index),
        None if is_name => Err(vm.name_error(record.object, key, format!("no member '{}' in struct", vm.to_s(key)?))),
        None => {
            let offset = vm.to_i64(key)?;
            let fault = if offset < 0 { "small" } else { "large" };
            Err(vm.index_error(format!("offset {offset} too {fault} for struct(size:{})", record.len())))
        }
    }
}

#[method(Struct, "[]")]
fn element(vm: &Vm, this: Record, key: Value) -> Result {
    this.get(vm, position(vm, this, key)?)
}

#[method(Struct, "[]=")]
fn store(vm: &Vm, this: Record, key: Value, value: Value) -> Result {
    vm.set_ivar(this.object, this.layout.members[position(vm, this, key)?].variable, value).map(|()| value)
}

#[method(Struct, "dig")]
fn dig(vm: &Vm, this: Record, key: Value, rest: Args) -> Result {
    dig_further(vm, this.layout.find(vm, key)?.map_or(Ok(Value::NIL), |index| this.get(vm, index))?, &rest)
}

#[method(Struct, "size", "length")]
fn size(_: &Vm, this: Record) -> usize {
    this.len()
}

#[method(Struct, "values_at")]
fn values_at(vm: &Vm, this: Record, selectors: Args) -> Result<Array> {
    let checked = vm.array(&selectors);
    for (place, selector) in checked.iter().enumerate().filter(|(_, selector)| selector.as_range().is_none()) {
        checked.set(place, position(vm, this, vm.integer(vm.to_i64(selector)?)).into_value(vm)?);
    }
    array::values_at(vm, this.values(vm)?, checked.as_slice().into())
}

/// Visits each member's name and value, or returns an enumerator if there is no block.
fn visit_members(vm: &Vm, record: Record, block: Block, visit: impl Fn(Symbol, Value) -> Result) -> Result {
    if !block.is_given() {
        return sized_enumerator(vm, record.object);
    }
    record.layout.names().enumerate().try_for_each(|(index, name)| visit(name, record.get(vm, index)?).map(drop))?;
    Ok(record.object)
}

#[method(Struct, "each")]
fn each(vm: &Vm, this: Record, block: Block) -> Result {
    visit_members(vm, this, block, |_, value| block.call(vm, &[value]))
}

#[method(Struct, "each_pair")]
fn each_pair(vm: &Vm, this: Record, block: Block) -> Result {
    let spreads = block.arity(vm)? > 1;
    visit_members(vm, this, block, |name, value| match [name.value(), value] {
        pair if spreads => block.call(vm, &pair),
        pair => block.call(vm, &[vm.array(&pair).value()]),
    })
}

#[method(Struct, "select", "filter")]
fn select(vm: &Vm, this: Record, block: Block) -> Result {
    if !block.is_given() {
        return sized_enumerator(vm, this.object);
    }
    vm.call_with(this.values(vm)?, "select", Args::default(), block)
}

#[method(Struct, "inspect", "to_s")]
fn inspect(vm: &Vm, this: Record) -> Result<Str> {
    this.inspect(vm, "struct")
}
