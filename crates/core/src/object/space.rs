//! `ObjectSpace`: walking the heap.

use super::identity::immediate_id;
use crate::prelude::*;

#[method(ObjectSpace, "each_object", module_function)]
fn each_object(vm: &Vm, this: Value, module: Option<Value>, block: Block) -> Result {
    if !block.is_given() {
        return vm.call(this, "to_enum", &[vm.symbol("each_object").value(), module.unwrap_or_default()]);
    }
    let module =
        module.and_then(Value::non_nil).map_or(Ok(vm.classes.basic_object), |it| super::expect_module(vm, it))?;
    // A class's singleton class counts only once a program has asked for it, which is when it gets its own.
    let is_implicit = |class: Class| {
        class.attached().is_some_and(|owner| owner.as_class().is_some())
            && vm.class_of(class).attached() != Some(class.value())
    };
    let is_wanted = |&object: &Value| vm.is_a(object, module) && !object.as_class().is_some_and(is_implicit);
    let objects = vm.array_from(vm.live_objects().iter().filter(is_wanted));
    objects.iter().try_for_each(|object| block.call(vm, &[object]).map(drop))?;
    objects.len().into_value(vm)
}

#[method(ObjectSpace, "count_objects", module_function)]
fn count_objects(vm: &Vm, _: Value, into: Option<Hash>) -> Result<Hash> {
    let (counts, objects, classes) = (into.unwrap_or_else(|| vm.hash()), vm.live_objects(), &vm.classes);
    vm.check_frozen(counts)?;
    let count = |class| objects.iter().filter(|&object| vm.is_a(object, class)).count();
    let typed = [
        ("T_CLASS", count(classes.class)),
        ("T_MODULE", count(classes.module) - count(classes.class)),
        ("T_STRING", count(classes.string)),
        ("T_REGEXP", count(classes.regexp)),
        ("T_ARRAY", count(classes.array)),
        ("T_HASH", count(classes.hash)),
    ];
    let others = objects.len() - typed.iter().map(|(_, count)| count).sum::<usize>();
    for (name, count) in [("TOTAL", objects.len()), ("FREE", 0), ("T_OBJECT", others)].into_iter().chain(typed) {
        counts.insert(vm, vm.symbol(name), count.into_value(vm)?)?;
    }
    Ok(counts)
}

#[method(ObjectSpace, "_id2ref", module_function)]
fn object_with_id(vm: &Vm, _: Value, id: Value) -> Result {
    vm.warn_deprecated("ObjectSpace._id2ref is deprecated")?;
    let id = vm.to_integer(id)?;
    if let Some(odd) = id.as_fixnum().filter(|number| number & 1 == 1) {
        return Ok(Value::fixnum(odd >> 1));
    }
    let constant = [Value::NIL, Value::TRUE, Value::FALSE].into_iter().find(|&value| super::object_id(vm, value) == id);
    let found = constant.or_else(|| vm.all_symbols().map(Symbol::value).find(|&symbol| immediate_id(vm, symbol) == id));
    match found.or_else(|| vm.live_objects().iter().find(|&object| vm.ivar(object, "object_id") == id)) {
        Some(object) => Ok(object),
        None => Err(vm.range_error(format!("{} is not id value", vm.inspect(id)?))),
    }
}
