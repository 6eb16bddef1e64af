//! What an object is: its identity, its class, and how it shows itself.

use vernacular_numeric::BigInt;
use vernacular_vm::{Missing, Visibility};

use crate::{inspection::Inspection, object::variables::visible_variables, prelude::*};

#[method(BasicObject, "initialize", private)]
fn initialize(_: &Vm, _: Value) {}

#[method(BasicObject, "!")]
fn not(_: &Vm, this: Value) -> bool {
    !this.is_truthy()
}

#[method(BasicObject, "==", "equal?")]
#[method(Kernel, "eql?")]
fn is_same(_: &Vm, this: Value, other: Value) -> bool {
    this == other
}

#[method(BasicObject, "!=")]
fn differs(vm: &Vm, this: Value, other: Value) -> Result<bool> {
    Ok(!vm.call(this, "==", &[other])?.is_truthy())
}

#[method(Kernel, "===")]
fn case_equal(vm: &Vm, this: Value, other: Value) -> Result<bool> {
    vm.equal(this, other)
}

#[method(Kernel, "<=>")]
fn compare(vm: &Vm, this: Value, other: Value) -> Result<Option<i32>> {
    Ok(vm.equal(this, other)?.then_some(0))
}

#[method(Kernel, "!~")]
fn does_not_match(vm: &Vm, this: Value, other: Value) -> Result<bool> {
    Ok(!vm.call(this, "=~", &[other])?.is_truthy())
}

#[method(Kernel, "hash")]
fn hash(vm: &Vm, this: Value) -> Value {
    match vm.builtin_hash_code(this).filter(|_| this.as_string().is_none()) {
        Some(code) => Value::fixnum(code as i64),
        None => vm.hash_of(this),
    }
}

#[derive(Default)]
struct LastObjectId(i64);

impl Native for LastObjectId {
    const NAME: &'static str = "object id";
}

/// `object.object_id`. An address could be used again, so an object on the heap is numbered when first asked.
#[method(BasicObject, "__id__")]
#[method(Kernel, "object_id")]
pub fn object_id(vm: &Vm, this: Value) -> Value {
    match this {
        Value::NIL => Value::fixnum(4),
        Value::FALSE => Value::fixnum(0),
        Value::TRUE => Value::fixnum(20),
        _ if this.is_immediate() => {
            this.as_symbol().inspect(|symbol| symbol.pin(vm));
            immediate_id(vm, this)
        }
        _ => vm.find_ivar(this, "object_id").unwrap_or_else(|| {
            let last = vm.state::<LastObjectId>();
            last.edit().0 += 8;
            vm.init_ivar(this, "object_id", Value::fixnum(last.0));
            Value::fixnum(last.0)
        }),
    }
}

/// The id of a symbol or a small number.
pub(super) fn immediate_id(vm: &Vm, value: Value) -> Value {
    vm.big_integer(BigInt::from(value.bits() as i64))
}

#[method(Kernel, "itself")]
fn itself(_: &Vm, this: Value) -> Value {
    this
}

#[method(Kernel, "nil?")]
fn is_nil(_: &Vm, _: Value) -> bool {
    false
}

#[method(Kernel, "class")]
fn class(vm: &Vm, this: Value) -> Class {
    vm.class_of(this).real()
}

#[method(Kernel, "singleton_class")]
fn singleton_class(vm: &Vm, this: Value) -> Result<Class> {
    vm.singleton_class(this)
}

pub(super) fn expect_module(vm: &Vm, value: Value) -> Result<Class> {
    value.as_class().ok_or_else(|| vm.type_error("class or module required"))
}

#[method(Kernel, "is_a?", "kind_of?")]
fn is_a(vm: &Vm, this: Value, module: Value) -> Result<bool> {
    Ok(vm.is_a(this, expect_module(vm, module)?))
}

#[method(Kernel, "instance_of?")]
fn is_instance_of(vm: &Vm, this: Value, class: Value) -> Result<bool> {
    Ok(vm.class_of(this).real() == expect_module(vm, class)?)
}

#[method(Kernel, "freeze")]
fn freeze(vm: &Vm, this: Value) -> Value {
    vm.freeze(this);
    this
}

#[method(Kernel, "frozen?")]
fn is_frozen(_: &Vm, this: Value) -> bool {
    this.is_frozen()
}

#[method(Kernel, "respond_to?")]
fn responds_to(vm: &Vm, this: Value, ToSymbol(name): ToSymbol, include_all: Option<bool>) -> Result<bool> {
    match vm.refined_for_caller(vm.class_of(this), name) {
        Some(refined) => Ok(include_all == Some(true) || refined.visibility == Visibility::Public),
        None => vm.has_method(this, name, include_all == Some(true)),
    }
}

#[method(Kernel, "respond_to_missing?", private)]
fn responds_to_missing(_: &Vm, _: Value, _name: Value, _include_all: Value) -> bool {
    false
}

#[method(BasicObject, "method_missing", private)]
fn method_missing(vm: &Vm, this: Value, args: Args) -> Result {
    let name = args.first().and_then(|name| name.as_symbol());
    let name = name.ok_or_else(|| vm.argument_error("no method name given"))?;
    // A `super` that finds nothing further out is not the caller's fault.
    let why = Some(vm.last_missing()).filter(|_| name != vm.symbol("method_missing")).unwrap_or(Missing::Method);
    Err(crate::exception::without_own_frame(vm, vm.missing_method(this, name, why, &args[1..])))
}

#[method(Kernel, "to_s")]
fn to_s(vm: &Vm, this: Value) -> String {
    vm.describe(this)
}

#[method(Kernel, "instance_variables_to_inspect", private)]
fn variables_to_inspect(_: &Vm, _: Value) {}

#[method(Kernel, "inspect")]
fn inspect(vm: &Vm, this: Value) -> Result<Str> {
    let mut names: Vec<Symbol> = visible_variables(vm, this).collect();
    if let Some(chosen) = vm.try_call(this, "instance_variables_to_inspect", &[])?.and_then(Value::non_nil) {
        let chosen = chosen.as_array().ok_or_else(|| {
            let class = vm.class_name(chosen);
            vm.type_error(format!(
                "Expected #instance_variables_to_inspect to return an Array or nil, but it returned {class}"
            ))
        })?;
        names.retain(|name| chosen.as_slice().contains(&name.value()));
    }
    let mut text = Inspection::new(vm, "");
    let opening = vm.describe(this);
    text.append(vm.string(&opening[..opening.len() - 1]))?;
    if names.is_empty() {
        return Ok(text.close(">"));
    }
    text.push(" ");
    text.finish(this, ">", |text| {
        text.list(names, |text, name| {
            text.append(name.to_str(vm))?;
            text.push("=");
            text.show(vm.ivar(this, name))
        })
    })
}

#[method(main, "to_s", "inspect")]
fn main_to_s(_: &Vm, _: Value) -> &'static str {
    "main"
}
