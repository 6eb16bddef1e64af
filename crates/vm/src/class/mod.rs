//! Classes and modules.
//!
//! Each has a *chain*: the modules prepended to it, itself, and the modules that it includes. Its ancestors are its
//! chain and then its superclass's ancestors.

pub mod builtin;
pub mod constants;
mod hierarchy;
pub mod lookup;
pub mod method;
pub mod scope;

use std::cell::Cell;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use vernacular_bytecode::Op;

use crate::{Constant, Gc, Method, MethodBody, Native, Result, Str, Symbol, Tracer, Value, Vm, heap::Kind};

/// A Ruby class or module.
pub type Class = Gc<ClassData>;

/// Makes an instance of a class, before `initialize`.
#[derive(Clone, Copy)]
pub enum Allocator {
    /// Instances are plain objects.
    Plain,
    /// This function makes them.
    Custom(fn(&Vm, Class) -> Result),
    /// They cannot be made with `new` or `allocate`.
    Undefined,
}

/// What sort of class or module this is.
#[derive(Clone, Copy, PartialEq)]
pub enum ClassKind {
    /// An ordinary class.
    Class,
    /// An ordinary module.
    Module,
    /// The singleton class of this object.
    Singleton(Value),
    /// A module that refines this class.
    Refinement(Class),
}

/// A table of names that keeps their order.
pub type NameTable<T> = IndexMap<Symbol, T, FxBuildHasher>;

/// The inside of a [`Class`].
pub struct ClassData {
    /// What sort it is.
    pub kind: ClassKind,
    /// As `Module#name` gives it.
    pub name: Option<Str>,
    /// The name is a path of constants from `Object`, and will not change.
    pub has_permanent_name: bool,
    /// How instances are made. A subclass starts with its superclass's.
    pub allocator: Allocator,
    /// Some instance has been given a singleton class.
    pub has_singleton_instances: bool,
    /// Its own class variables.
    pub class_variables: NameTable<Value>,
    superclass: Option<Class>,
    chain: Vec<Class>,
    methods: NameTable<Method>,
    constants: NameTable<Constant>,
    /// Every lookup that has reached this class. A change to a name that is not here can make no cache stale.
    resolved: FxHashMap<Symbol, Option<Method>>,
    /// Weak: a class's subclasses, or all that have this module in their chain.
    dependents: Vec<Class>,
    /// How many instance variables to make room for.
    pub(crate) slot_hint: Cell<Option<u8>>,
}

impl Native for ClassData {
    const NAME: &'static str = "Module";
    const KIND: Kind = Kind::Class;

    fn trace(&self, tracer: &mut Tracer) {
        match self.kind {
            ClassKind::Singleton(attached) => tracer.visit(&attached),
            ClassKind::Refinement(target) => tracer.visit(&target),
            ClassKind::Class | ClassKind::Module => {}
        }
        tracer.visit(&(self.name, self.superclass));
        tracer.visit(&self.chain);
        tracer.visit_all(self.class_variables.keys().chain(self.constants.keys()));
        tracer.visit_all(self.class_variables.values());
        tracer.visit_all(self.methods.values());
        tracer.visit_all(self.constants.values());
        tracer.visit_all(self.resolved.values());
    }
}

impl Class {
    /// The superclass, never a module.
    #[inline]
    pub fn superclass(self) -> Option<Class> {
        self.superclass
    }

    /// Whether this is a module rather than a class.
    #[inline]
    pub fn is_module(self) -> bool {
        matches!(self.kind, ClassKind::Module | ClassKind::Refinement(_))
    }

    /// The object whose singleton class this is.
    #[inline]
    pub fn attached(self) -> Option<Value> {
        if let ClassKind::Singleton(attached) = self.kind { Some(attached) } else { None }
    }

    /// This class, or the nearest above it that is not a singleton class.
    #[inline]
    pub fn real(mut self) -> Class {
        while let (ClassKind::Singleton(_), Some(superclass)) = (self.kind, self.superclass) {
            self = superclass;
        }
        self
    }

    /// This and its superclasses.
    #[inline]
    pub fn lineage(self) -> impl Iterator<Item = Class> {
        std::iter::successors(Some(self), |class| class.superclass)
    }

    /// The prepended modules, this, and the included modules.
    pub fn chain(self) -> impl Iterator<Item = Class> {
        (0..).map_while(move |index| self.chain.get(index).copied())
    }

    /// As `Module#ancestors` gives them.
    pub fn ancestors(self) -> impl Iterator<Item = Class> {
        self.lineage().flat_map(Class::chain)
    }

    /// Whether `other` is one of the ancestors.
    #[inline]
    pub fn inherits(self, other: Class) -> bool {
        if other.is_module() {
            self.lineage().any(|class| class.chain.contains(&other))
        } else {
            self.lineage().any(|class| class == other)
        }
    }

    /// The direct subclasses, singleton classes among them, oldest first.
    pub fn subclasses(self) -> Vec<Class> {
        if self.is_module() { Vec::new() } else { self.dependents.clone() }
    }
}

impl Value {
    /// The class or module, if this is one.
    #[inline(always)]
    pub fn as_class(self) -> Option<Class> {
        self.downcast()
    }
}

impl Vm {
    /// The class in which a value's methods are looked up: its singleton class, if it has one.
    #[inline(always)]
    pub fn class_of(&self, value: impl Into<Value>) -> Class {
        let value = value.into();
        match value.cell() {
            Some(cell) => cell.class(),
            None if value.as_fixnum().is_some() => self.classes.integer,
            None if value.as_flonum().is_some() => self.classes.float,
            None if value.as_symbol().is_some() => self.classes.symbol,
            None if value == Value::TRUE => self.classes.true_class,
            None if value == Value::FALSE => self.classes.false_class,
            None => self.classes.nil_class,
        }
    }

    /// `value.is_a?(class)`
    #[inline]
    pub fn is_a(&self, value: impl Into<Value>, class: Class) -> bool {
        self.class_of(value).inherits(class)
    }

    /// A class or module as `Module#to_s` shows it.
    pub fn module_name(&self, class: Class) -> String {
        match (class.name, class.kind) {
            (Some(name), _) => name.to_string(),
            (_, ClassKind::Singleton(attached)) => {
                let attached =
                    attached.as_class().map_or_else(|| self.describe(attached), |class| self.module_name(class));
                format!("#<Class:{attached}>")
            }
            _ => self.describe(class.value()),
        }
    }

    /// The name of a value's class.
    pub fn class_name(&self, value: impl Into<Value>) -> String {
        self.module_name(self.class_of(value).real())
    }

    /// A value as `Kernel#to_s` shows it.
    pub fn describe(&self, value: Value) -> String {
        // What a limited VM computes must not depend on where its heap lies.
        let address = if self.limits().is_some() { 0 } else { value.bits() };
        format!("#<{}:0x{address:016x}>", self.class_name(value))
    }

    /// `class.allocate`
    #[inline]
    pub fn allocate(&self, class: Class) -> Result {
        match class.allocator {
            _ if class.attached().is_some() => Err(self.type_error("can't create instance of singleton class")),
            Allocator::Plain => Ok(self.object(class)),
            Allocator::Custom(allocate) => allocate(self, class),
            Allocator::Undefined => {
                Err(self.type_error(format!("allocator undefined for {}", self.module_name(class))))
            }
        }
    }

    /// Freezes an object, and its singleton class.
    pub fn freeze(&self, object: impl Into<Value>) {
        let object = object.into();
        object.set_frozen();
        if self.class_of(object).attached() == Some(object) {
            self.class_of(object).value().set_frozen();
        }
    }

    /// How many instance variables a new instance gets room for. It starts as what the class's methods can set, and
    /// grows when an instance needs more.
    #[inline]
    pub fn slots_for(&self, class: Class) -> usize {
        class.slot_hint.get().map_or_else(|| self.estimate_slots(class), usize::from)
    }

    #[cold]
    fn estimate_slots(&self, class: Class) -> usize {
        /// Enough for any class that is written by hand. Past it, the hint is left to grow.
        const METHODS_READ: usize = 200;
        let mut names = rustc_hash::FxHashSet::default();
        let owners = class.ancestors().take_while(|owner| !self.classes.object.chain.contains(owner));
        for method in owners.flat_map(Class::own_methods).filter(|method| !method.is_core).take(METHODS_READ) {
            if let MethodBody::Writer(attribute) = &method.body {
                names.insert(attribute.name);
            }
            // Linking each would keep much that is never called.
            let Some((code, Ok(function))) = method.code().map(|code| (code, code.source.image.function(code.id)))
            else {
                continue;
            };
            let written =
                function.ops.iter().filter_map(|op| if let Op::SetIvar { name, .. } = *op { Some(name) } else { None });
            names.extend(
                written
                    .filter_map(|name| code.source.symbol(self, name).map_err(|raised| self.take_unwind(raised)).ok()),
            );
        }
        let slots = names.len().min(crate::object::shape::MAX_INLINE_SLOTS);
        class.slot_hint.set(Some(slots as u8));
        slots
    }

    /// Gives the instances of a class room for this many instance variables.
    pub fn expect_slots(&self, class: Class, slots: usize) {
        class.slot_hint.set(Some(slots.min(crate::object::shape::MAX_INLINE_SLOTS) as u8));
    }
}
