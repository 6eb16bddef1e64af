//! What compiled code takes for granted without a guard. When the VM reports a change, the assumptions about that
//! name are checked again, and only code whose answer differs is thrown away.

use vernacular_vm::{Class, ConstantSearch, Method, Scope, Symbol, Trace, Tracer, Value, Vm};

/// One fact that a unit relies on.
#[derive(Clone, Copy, PartialEq)]
pub enum Assumption {
    /// A call written in this scope reaches this method.
    Method {
        scope: Scope,
        class: Class,
        name: Symbol,
        method: Option<Method>,
    },
    /// `super` from `caller` reaches this method.
    Super {
        caller: Method,
        method: Method,
    },
    Constant {
        search: ConstantSearch,
        name: Symbol,
        value: Value,
    },
    /// Reading or writing this global is just a load or store at this address.
    Global {
        name: Symbol,
        writing: bool,
        address: usize,
    },
    /// No instance of this class gets a singleton class.
    NoSingletons(Class),
    /// The class does not come to include the module.
    Unrelated {
        class: Class,
        module: Class,
    },
}

/// What the VM reports changes to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    Method(Symbol),
    Constant(Symbol),
    Globals,
    Singletons(Class),
    Ancestors(Class),
}

/// A constant's value, if reading it does nothing else.
pub fn plain_constant(vm: &Vm, search: ConstantSearch, name: Symbol) -> Option<Value> {
    let (_, constant) = vm.peek_constant(search, name)?;
    let is_hidden = constant.private && !matches!(search, ConstantSearch::Lexical(_));
    constant.value.if_set().filter(|_| !constant.deprecated && !is_hidden && !vm.is_autoloading(name))
}

fn same(found: Option<Method>, assumed: Option<Method>) -> bool {
    found == assumed || found.zip(assumed).is_some_and(|(found, assumed)| found.is_interchangeable_with(&assumed))
}

impl Assumption {
    pub fn topic(self) -> Topic {
        match self {
            Assumption::Method { name, .. } => Topic::Method(name),
            Assumption::Super { caller, .. } => Topic::Method(caller.original_name),
            Assumption::Constant { name, .. } => Topic::Constant(name),
            Assumption::Global { .. } => Topic::Globals,
            Assumption::NoSingletons(class) => Topic::Singletons(class),
            Assumption::Unrelated { module, .. } => Topic::Ancestors(module),
        }
    }

    pub fn holds(self, vm: &Vm) -> bool {
        match self {
            Assumption::Method { scope, class, name, method } => {
                same(vm.find_refined_method(scope, class, name), method)
            }
            Assumption::Super { caller, method } => same(vm.find_super_method(caller.owner, caller), Some(method)),
            Assumption::Constant { search, name, value } => plain_constant(vm, search, name) == Some(value),
            Assumption::Global { name, writing, address } => {
                vm.plain_global(name, writing) == Some(address as *const _)
            }
            Assumption::NoSingletons(class) => !class.has_singleton_instances,
            Assumption::Unrelated { class, module } => !class.inherits(module),
        }
    }
}

impl Trace for Assumption {
    fn trace(&self, tracer: &mut Tracer) {
        if let Topic::Method(name) | Topic::Constant(name) = self.topic() {
            tracer.visit(&name);
        }
        match *self {
            Assumption::Method { scope, class, method, .. } => tracer.visit(&((scope, class), method)),
            Assumption::Super { caller, method } => tracer.visit(&(caller, method)),
            Assumption::Constant { search: ConstantSearch::Lexical(scope), value, .. } => tracer.visit(&(scope, value)),
            Assumption::Constant {
                search: ConstantSearch::Own(module) | ConstantSearch::Scoped(module) | ConstantSearch::Inherited(module),
                value,
                ..
            } => tracer.visit(&(module, value)),
            Assumption::Global { .. } => {}
            Assumption::NoSingletons(class) => tracer.visit(&class),
            Assumption::Unrelated { class, module } => tracer.visit(&(class, module)),
        }
    }
}
