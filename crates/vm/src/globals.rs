//! Global variables.

use std::cell::RefCell;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::{Name, Result, Symbol, Trace, Tracer, Value, Vm};

/// A global variable, under all its names.
#[derive(Clone, Copy, Default)]
pub struct Global {
    /// `None` until it is assigned.
    pub value: Option<Value>,
    /// Computes the value instead.
    pub getter: Option<fn(&Vm) -> Result>,
    /// Sees the name and each new value, and returns what to store.
    pub setter: Option<fn(&Vm, Symbol, Value) -> Result>,
    /// Assigning it is a `NameError`.
    pub read_only: bool,
}

#[derive(Default)]
pub(crate) struct Globals {
    names: RefCell<IndexMap<Symbol, usize, FxBuildHasher>>,
    /// `$VERBOSE` is the first.
    #[allow(clippy::vec_box, reason = "compiled code has each one's address")]
    variables: RefCell<Vec<Box<Global>>>,
}

impl Trace for Globals {
    fn trace(&self, tracer: &mut Tracer) {
        self.variables.borrow().iter().for_each(|global| tracer.visit(&global.value));
        if tracer.is_full() {
            tracer.visit_all(self.names.borrow().keys());
        }
    }
}

impl Vm {
    fn global_index(&self, name: Symbol) -> usize {
        if let Some(&index) = self.globals.names.borrow().get(&name) {
            return index;
        }
        *self.globals.names.borrow_mut().entry(name).or_insert_with(|| {
            let mut variables = self.globals.variables.borrow_mut();
            variables.push(Box::default());
            variables.len() - 1
        })
    }

    /// A global's definition and stored value.
    pub fn global_entry(&self, name: impl Name) -> Global {
        let index = self.global_index(name.symbol(self));
        *self.globals.variables.borrow()[index]
    }

    /// Replaces a global's definition and stored value.
    pub fn define_global(&self, name: impl Name, global: Global) {
        let index = self.global_index(name.symbol(self));
        *self.globals.variables.borrow_mut()[index] = global;
        self.globals_changed();
    }

    fn globals_changed(&self) {
        self.jit.get().inspect(|jit| jit.globals_changed(self));
    }

    /// Where a global's value is, if it has one and nothing happens when it is read, or with `writing` written.
    pub fn plain_global(&self, name: Symbol, writing: bool) -> Option<*const Option<Value>> {
        let index = self.global_index(name);
        let global = &self.globals.variables.borrow()[index];
        let is_plain = if writing { global.setter.is_none() && !global.read_only } else { global.getter.is_none() };
        (is_plain && global.value.is_some()).then_some(&raw const global.value)
    }

    /// `$name`
    pub fn global(&self, name: impl Name) -> Result {
        match self.global_entry(name) {
            Global { getter: Some(getter), .. } => getter(self),
            Global { value: Some(value), .. } => Ok(value),
            _ if self.is_verbose() => {
                self.warn(format!("global variable '{}' not initialized", name.symbol(self).text(self)))?;
                Ok(Value::NIL)
            }
            _ => Ok(Value::NIL),
        }
    }

    /// `$name = value`
    pub fn set_global(&self, name: impl Name, value: Value) -> Result<()> {
        let name = name.symbol(self);
        let index = self.global_index(name);
        let global = *self.globals.variables.borrow()[index];
        if global.read_only {
            return Err(self.name_error(Value::NIL, name, format!("{} is a read-only variable", name.text(self))));
        }
        let value = global.setter.map_or(Ok(value), |setter| setter(self, name, value))?;
        self.globals.variables.borrow_mut()[index].value = Some(value);
        Ok(())
    }

    /// `alias $new_name $old_name`
    pub fn alias_global(&self, new_name: impl Name, old_name: impl Name) {
        let index = self.global_index(old_name.symbol(self));
        self.globals.names.borrow_mut().insert(new_name.symbol(self), index);
        self.globals_changed();
    }

    /// The names of all globals.
    pub fn global_names(&self) -> Vec<Symbol> {
        self.globals.names.borrow().keys().copied().collect()
    }

    /// `$VERBOSE`
    pub fn verbosity(&self) -> Value {
        self.globals.variables.borrow()[0].value.unwrap_or_default()
    }

    /// Whether `$VERBOSE` is true.
    pub fn is_verbose(&self) -> bool {
        self.verbosity().is_truthy()
    }

    pub(crate) fn define_builtin_globals(&self) {
        let setter: fn(&Vm, Symbol, Value) -> Result =
            |_, _, value| Ok(if value.is_truthy() { Value::TRUE } else { value });
        self.define_global("$VERBOSE", Global { value: Some(Value::FALSE), setter: Some(setter), ..Global::default() });
        self.alias_global("$-v", "$VERBOSE");
        self.alias_global("$-w", "$VERBOSE");
        self.define_global(
            "$!",
            Global { getter: Some(|vm| Ok(vm.current_error())), read_only: true, ..Global::default() },
        );
    }
}
