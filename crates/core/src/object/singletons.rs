//! `nil`, `true` and `false`.

use crate::prelude::*;

#[setup]
fn setup(vm: &Vm) -> Result<()> {
    let classes = &vm.classes;
    for class in [classes.nil_class, classes.true_class, classes.false_class] {
        crate::support::undefine_new(vm, class)?;
    }
    Ok(())
}

#[method(NilClass, "&")]
#[method(FalseClass, "&")]
fn never(_: &Vm, _: Value, _: Value) -> bool {
    false
}

#[method(NilClass, "|", "^")]
#[method(FalseClass, "|", "^")]
#[method(TrueClass, "&")]
fn truth_of_other(_: &Vm, _: Value, other: bool) -> bool {
    other
}

#[method(TrueClass, "|")]
fn always(_: &Vm, _: Value, _: Value) -> bool {
    true
}

#[method(TrueClass, "^")]
fn falsehood_of_other(_: &Vm, _: Value, other: bool) -> bool {
    !other
}

#[method(NilClass, "===")]
#[method(TrueClass, "===")]
#[method(FalseClass, "===")]
fn case_equal(vm: &Vm, this: Value, other: Value) -> Result<bool> {
    vm.equal(this, other)
}

#[method(TrueClass, "to_s", "inspect")]
#[method(FalseClass, "to_s", "inspect")]
fn boolean_to_s(vm: &Vm, this: bool) -> Str {
    vm.unique_string(if this { b"true" } else { b"false" }, Encoding::US_ASCII)
}

#[method(NilClass, "to_s")]
fn nil_to_s(vm: &Vm, _: Value) -> Str {
    vm.unique_string(b"", Encoding::US_ASCII)
}

#[method(NilClass, "inspect")]
fn nil_inspect(vm: &Vm, _: Value) -> Str {
    vm.string_in("nil", Encoding::US_ASCII)
}

#[method(NilClass, "nil?")]
fn is_nil(_: &Vm, _: Value) -> bool {
    true
}

#[method(NilClass, "=~")]
fn matches(_: &Vm, _: Value, _: Value) {}

#[method(NilClass, "to_a")]
fn to_a(vm: &Vm, _: Value) -> Array {
    vm.array(&[])
}

#[method(NilClass, "to_h")]
fn to_h(vm: &Vm, _: Value) -> Hash {
    vm.hash()
}

#[method(NilClass, "to_i")]
fn to_i(_: &Vm, _: Value) -> i32 {
    0
}

#[method(NilClass, "to_f")]
fn to_f(_: &Vm, _: Value) -> f64 {
    0.0
}

#[method(NilClass, "to_r")]
fn to_r(vm: &Vm, _: Value) -> Result {
    vm.call(Value::fixnum(0), "to_r", &[])
}

#[method(NilClass, "rationalize")]
fn rationalize(vm: &Vm, this: Value, _tolerance: Option<Value>) -> Result {
    to_r(vm, this)
}

#[method(NilClass, "to_c")]
fn to_c(vm: &Vm, _: Value) -> Result {
    vm.call(Value::fixnum(0), "to_c", &[])
}
