//! Where code was written, which decides what its constants mean and where its `def`s go.

use crate::{Class, Gc, Native, Result, Tracer, Value, Visibility, Vm};

/// A lexical scope: one of the `class` and `module` bodies around some code, or the top level.
pub type Scope = Gc<ScopeData>;

/// The inside of a [`Scope`].
#[derive(Clone)]
pub struct ScopeData {
    /// The class or module; `Object` at the top level.
    pub module: Class,
    /// `None` at the top level.
    pub parent: Option<Scope>,
    /// The refinements in force, oldest first.
    pub refinements: Vec<Class>,
}

impl Native for ScopeData {
    const NAME: &'static str = "scope";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.module, self.parent));
        tracer.visit(&self.refinements);
    }
}

impl Scope {
    /// As `Module.nesting` gives them.
    pub fn nesting(self) -> impl Iterator<Item = Class> {
        let scopes = std::iter::successors(Some(self), |scope| scope.parent);
        scopes.filter(|scope| scope.parent.is_some()).map(|scope| scope.module)
    }
}

/// What a bare `private` and its kin set.
#[derive(Clone, Copy, PartialEq)]
pub enum DefaultVisibility {
    /// `public`, `protected` or `private`.
    Plain(Visibility),
    /// `module_function`
    ModuleFunction,
}

/// Where `def` puts a method. A body, `class_eval` and `instance_eval` each start a new one.
pub type Definee = Gc<DefineeData>;

/// The inside of a [`Definee`].
pub struct DefineeData {
    /// A class, or with `singleton` any object.
    pub target: Value,
    /// Methods go in the target's singleton class, which is not made until then.
    pub singleton: bool,
    /// For `def`s that are not inside a method.
    pub visibility: DefaultVisibility,
}

impl Native for DefineeData {
    const NAME: &'static str = "definee";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.target);
    }
}

impl Definee {
    /// The class that gets the methods.
    pub fn class(self, vm: &Vm) -> Result<Class> {
        match self.target.as_class() {
            Some(class) if !self.singleton => Ok(class),
            _ => vm.singleton_class(self.target),
        }
    }
}

impl Vm {
    /// A scope inside `parent`, with its refinements.
    pub fn new_scope(&self, module: Class, parent: Option<Scope>) -> Scope {
        let refinements = parent.map(|parent| parent.refinements.clone()).unwrap_or_default();
        self.hidden(ScopeData { module, parent, refinements })
    }

    /// The definee of a class body or `class_eval`.
    pub fn class_definee(&self, class: Class) -> Definee {
        let visibility = DefaultVisibility::Plain(Visibility::Public);
        self.hidden(DefineeData { target: class.value(), singleton: false, visibility })
    }

    /// The definee of `instance_eval`.
    pub fn singleton_definee(&self, target: Value) -> Definee {
        self.hidden(DefineeData { target, singleton: true, visibility: DefaultVisibility::Plain(Visibility::Public) })
    }
}
