//! What classes can do that modules cannot.

use crate::prelude::*;

#[setup]
fn setup(vm: &Vm) -> Result<()> {
    let for_modules_only = ["module_function", "refine", "append_features", "prepend_features", "extend_object"];
    for name in for_modules_only {
        vm.undefine_method(vm.classes.class, name)?;
    }
    for name in &for_modules_only[2..] {
        vm.undefine_method(vm.classes.refinement, *name)?;
    }
    Ok(())
}

#[method(Class, "new", singleton)]
fn new(vm: &Vm, this: Class, superclass: Option<Value>, block: Block) -> Result<Class> {
    if this != vm.classes.class {
        // The singleton classes of classes inherit this method.
        return Err(vm.type_error("can't create instance of singleton class"));
    }
    let superclass = chosen_superclass(vm, superclass)?;
    introduce(vm, vm.new_class(superclass), superclass, block)
}

fn chosen_superclass(vm: &Vm, given: Option<Value>) -> Result<Class> {
    given.map_or(Ok(vm.classes.object), |superclass| vm.check_superclass(superclass))
}

/// Tells a superclass of its new subclass, and runs that one's body.
fn introduce(vm: &Vm, class: Class, superclass: Class, block: Block) -> Result<Class> {
    vm.call(superclass, "inherited", &[class.value()])?;
    super::initialize(vm, class, block)?;
    Ok(class)
}

#[method(Class, "initialize", private)]
fn initialize(vm: &Vm, this: Class, superclass: Option<Value>, block: Block) -> Result<Class> {
    if !vm.is_uninitialized(this) {
        return Err(vm.type_error("already initialized class"));
    }
    let superclass = chosen_superclass(vm, superclass)?;
    vm.set_superclass(this, superclass);
    introduce(vm, this, superclass, block)
}

#[method(Class, "allocate")]
fn allocate(vm: &Vm, this: Class) -> Result {
    if vm.find_method(vm.class_of(this), "allocate").is_none() {
        return Err(vm.type_error(format!("calling allocation for {} is prohibited", vm.module_name(this))));
    }
    vm.allocate(this)
}

#[method(Class, "superclass")]
fn superclass(vm: &Vm, this: Class) -> Result<Option<Class>> {
    if vm.is_uninitialized(this) { Err(vm.type_error("uninitialized class")) } else { Ok(this.superclass()) }
}

#[method(Class, "subclasses")]
fn subclasses(vm: &Vm, this: Class) -> Array {
    let is_visible = |class: &Class| class.attached().is_none() && *class != vm.class_of(vm.context());
    vm.array_from(this.subclasses().into_iter().rev().filter(is_visible))
}

#[method(Class, "attached_object")]
fn attached_object(vm: &Vm, this: Class) -> Result {
    this.attached().ok_or_else(|| vm.type_error(format!("'{}' is not a singleton class", vm.module_name(this))))
}
