//! `dup` and `clone`.

use crate::prelude::*;

/// How much of an object to copy.
#[derive(Clone, Copy)]
pub enum Copying {
    /// Its state alone.
    Dup,
    /// Its singleton class too. It is frozen as the original is, unless `freeze` says.
    Clone {
        /// The `freeze:` keyword.
        freeze: Option<bool>,
    },
}

impl Copying {
    /// What `clone` does with these keywords.
    pub fn of_clone(vm: &Vm, keywords: Keywords) -> Result<Copying> {
        match keywords.only(vm, ["freeze"])?[0].unwrap_or_default() {
            Value::NIL => Ok(Copying::Clone { freeze: None }),
            freeze @ (Value::TRUE | Value::FALSE) => Ok(Copying::Clone { freeze: Some(freeze.is_truthy()) }),
            other => Err(vm.argument_error(format!("unexpected value for freeze: {}", vm.class_name(other)))),
        }
    }

    /// Makes a newly allocated object a copy of another, by way of `initialize_dup` or `initialize_clone`.
    pub fn fill(self, vm: &Vm, copy: impl Into<Value>, original: impl Into<Value>) -> Result {
        let (copy, original) = (copy.into(), original.into());
        copy_variables(vm, copy, original);
        let Copying::Clone { freeze } = self else {
            // The built-in `initialize_dup` only passes the call on.
            let is_plain = vm
                .find_method(vm.class_of(copy), "initialize_dup")
                .is_some_and(|it| it.is_core && it.owner == vm.classes.kernel);
            return vm
                .call(copy, if is_plain { "initialize_copy" } else { "initialize_dup" }, &[original])
                .map(|_| copy);
        };
        copy_singleton_class(vm, copy, original)?;
        let keywords = vm.hash();
        if let Some(freeze) = freeze {
            keywords.insert(vm, vm.symbol("freeze"), freeze)?;
        }
        vm.call_with(copy, "initialize_clone", Args::new(&[original, keywords.value()], true), Block::NONE)?;
        if freeze.unwrap_or(original.is_frozen()) {
            vm.freeze(copy);
        } else if let (None, Some(copy), Some(original)) = (freeze, copy.as_string(), original.as_string()) {
            copy.chill_like(original);
        }
        Ok(copy)
    }

    /// A copy of any object.
    pub fn apply(self, vm: &Vm, original: Value) -> Result {
        if is_unique(vm, original) {
            return match self {
                Copying::Clone { freeze: Some(false) } => {
                    Err(vm.argument_error(format!("can't unfreeze {}", vm.class_name(original))))
                }
                _ => Ok(original),
            };
        }
        let copy = match original.as_class().filter(|class| !class.is_module()) {
            Some(class) if class.attached().is_some() => return Err(vm.type_error("can't copy singleton class")),
            Some(class) => {
                vm.new_class(class.superclass().ok_or_else(|| vm.type_error("can't copy the root class"))?).value()
            }
            None => vm.allocate(vm.class_of(original).real())?,
        };
        self.fill(vm, copy, original)
    }
}

/// Whether an object is its own copy.
fn is_unique(vm: &Vm, object: Value) -> bool {
    let classes = &vm.classes;
    object.is_immediate()
        || [classes.integer, classes.float, classes.rational, classes.complex].contains(&vm.class_of(object))
}

/// Gives `copy` the instance variables of `original`, hidden ones too.
pub fn copy_variables(vm: &Vm, copy: Value, original: Value) {
    vm.copy_ivars(copy, original);
    // Only an object that has an id can have finalizers.
    if vm.remove_ivar(copy, "object_id").is_some()
        && let Some(share) = vm.state::<super::hooks::Hooks>().share_finalizers
    {
        share(vm, copy, original);
    }
}

pub(crate) fn copy_singleton_class(vm: &Vm, copy: Value, original: Value) -> Result<()> {
    let singleton = vm.class_of(original);
    if singleton.attached() == Some(original) {
        let own = vm.singleton_class(copy)?;
        vm.copy_module(own, singleton);
        copy_variables(vm, own.value(), singleton.value());
    }
    Ok(())
}

#[method(Kernel, "dup")]
fn dup(vm: &Vm, this: Value) -> Result {
    let has_core_hooks =
        |class| ["initialize_dup", "initialize_copy"].iter().all(|&hook| vm.has_core_method(class, hook));
    if let Some(array) =
        this.as_array().filter(|_| vm.class_of(this) == vm.classes.array && has_core_hooks(vm.classes.array))
    {
        let copy = crate::support::copy(vm, array).value();
        copy_variables(vm, copy, this);
        return Ok(copy);
    }
    Copying::Dup.apply(vm, this)
}

#[method(Kernel, "clone")]
fn clone(vm: &Vm, this: Value, keywords: Keywords) -> Result {
    Copying::of_clone(vm, keywords)?.apply(vm, this)
}

#[method(Kernel, "initialize_copy", private)]
pub(crate) fn initialize_copy(vm: &Vm, this: Value, original: Value) -> Result {
    if this != original {
        vm.check_frozen(this)?;
        if vm.class_of(this).real() != vm.class_of(original).real() {
            return Err(vm.type_error("initialize_copy should take same class object"));
        }
    }
    Ok(this)
}

#[method(Kernel, "initialize_dup", private)]
fn initialize_dup(vm: &Vm, this: Value, original: Value) -> Result {
    vm.call(this, "initialize_copy", &[original]).map(|_| this)
}

#[method(Kernel, "initialize_clone", private)]
fn initialize_clone(vm: &Vm, this: Value, original: Value, keywords: Keywords) -> Result {
    Copying::of_clone(vm, keywords)?;
    initialize_dup(vm, this, original)
}
