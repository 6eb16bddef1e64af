//! Making classes, and changing what they inherit.

use rustc_hash::FxHashSet;

use super::{Allocator, Class, ClassData, ClassKind};
use crate::{Gc, Liveness, Result, Value, Vm};

impl Vm {
    /// A class or module whose own class is `class`, and which has no singleton class yet.
    pub(super) fn bare_module(&self, class: Option<Class>, kind: ClassKind, superclass: Option<Class>) -> Class {
        let data = ClassData {
            kind,
            name: None,
            has_permanent_name: false,
            has_singleton_instances: false,
            allocator: superclass.map_or(Allocator::Plain, |superclass| superclass.allocator),
            class_variables: Default::default(),
            superclass,
            chain: Vec::new(),
            methods: Default::default(),
            constants: Default::default(),
            resolved: Default::default(),
            dependents: Vec::new(),
            slot_hint: Default::default(),
        };
        let module = Gc::new(self.heap, class.map(Class::value), data);
        module.edit().chain.push(module);
        if let Some(superclass) = superclass {
            superclass.edit().dependents.push(module);
        }
        self.modules.borrow_mut().0.push(module);
        module
    }

    /// A new anonymous class. It calls no hook.
    pub fn new_class(&self, superclass: Class) -> Class {
        let class = self.bare_module(Some(self.classes.class), ClassKind::Class, Some(superclass));
        self.ensure_singleton(class.value());
        class
    }

    /// What `Class.allocate` gives: a class that waits for [`Vm::set_superclass`].
    pub(super) fn uninitialized_class(&self) -> Class {
        let class = self.bare_module(Some(self.classes.class), ClassKind::Class, None);
        class.edit().allocator = Allocator::Custom(|vm, _| Err(vm.type_error("can't instantiate uninitialized class")));
        self.ensure_singleton(class.value());
        class
    }

    /// Whether a class came from `Class.allocate` and has no superclass yet.
    pub fn is_uninitialized(&self, class: Class) -> bool {
        !class.is_module() && class.superclass.is_none() && class != self.classes.basic_object
    }

    /// Puts a class that has no instances and no subclasses under another.
    pub fn set_superclass(&self, class: Class, superclass: Class) {
        class.edit().allocator = superclass.allocator;
        let singletons = [class, superclass].map(|class| self.ensure_singleton(class.value()));
        for [below, above] in [[class, superclass], singletons] {
            if let Some(former) = below.edit().superclass.replace(above) {
                former.edit().dependents.retain(|&dependent| dependent != below);
            }
            above.edit().dependents.push(below);
            let looked_up: Vec<_> = below.resolved.keys().copied().collect();
            looked_up.into_iter().for_each(|name| self.method_changed(below, name));
        }
    }

    /// A new anonymous module, which is an instance of `class`: `Module` or a subclass.
    pub fn new_module(&self, class: Class) -> Class {
        self.bare_module(Some(class), ClassKind::Module, None)
    }

    /// Raises unless a class can inherit from this value.
    pub fn check_superclass(&self, value: Value) -> Result<Class> {
        match value.as_class().filter(|class| !class.is_module()) {
            Some(class) if class.attached().is_some() => Err(self.type_error("can't make subclass of singleton class")),
            Some(class) if class == self.classes.class => Err(self.type_error("can't make subclass of Class")),
            Some(class) if self.is_uninitialized(class) => Err(self.type_error("can't inherit uninitialized class")),
            Some(class) => Ok(class),
            None => {
                let given = self.class_name(value);
                Err(self.type_error(format!("superclass must be an instance of Class (given an instance of {given})")))
            }
        }
    }

    /// The singleton class of an object on the heap, made if need be.
    pub(super) fn ensure_singleton(&self, object: Value) -> Class {
        let current = self.class_of(object);
        let Some(cell) = object.cell().filter(|_| current.attached() != Some(object)) else { return current };
        let superclass = match object.as_class().filter(|class| !class.is_module()) {
            Some(class) => class.superclass.map_or(self.classes.class, |above| self.ensure_singleton(above.value())),
            None => current,
        };
        let meta = if object.as_class().is_some() { self.classes.class } else { self.class_of(superclass) };
        let singleton = self.bare_module(Some(meta), ClassKind::Singleton(object), Some(superclass));
        cell.set_class(singleton);
        if !current.has_singleton_instances {
            current.edit().has_singleton_instances = true;
            self.jit.get().inspect(|jit| jit.first_singleton_made(self, current));
        }
        if object.is_frozen() {
            singleton.value().set_frozen();
        }
        singleton
    }

    /// `object.singleton_class`
    pub fn singleton_class(&self, object: impl Into<Value>) -> Result<Class> {
        let object = object.into();
        let is_unique_string = |text: crate::Str| {
            use std::hash::BuildHasher;
            self.unique_strings.borrow().find(self.hasher.hash_one(text.bytes()), |&known| known == text).is_some()
        };
        if object.is_integer()
            || object.as_float().is_some()
            || object.as_symbol().is_some()
            || object.is_frozen() && object.as_string().is_some_and(is_unique_string)
        {
            return Err(self.type_error("can't define singleton"));
        } else if object.as_string().is_some_and(crate::Str::is_chilled) {
            self.check_frozen(object)?;
        }
        let singleton = self.ensure_singleton(object);
        if object.as_class().is_some() && !self.booting.get() {
            // The program can now call methods on it, so it needs its own place in the hierarchy of singletons.
            self.ensure_singleton(singleton.value());
        }
        Ok(singleton)
    }

    /// Includes a module, with no hook.
    pub fn include(&self, target: Class, module: Class) -> Result<()> {
        self.mix_in(target, module, false)
    }

    /// Prepends a module, with no hook.
    pub fn prepend(&self, target: Class, module: Class) -> Result<()> {
        self.mix_in(target, module, true)
    }

    fn mix_in(&self, target: Class, module: Class, prepend: bool) -> Result<()> {
        self.check_modifiable(target)?;
        if module.chain.contains(&target) {
            return Err(self.argument_error(format!("cyclic {} detected", if prepend { "prepend" } else { "include" })));
        }
        let mut hosts = vec![target];
        if target.is_module() {
            hosts.extend(&target.dependents);
        }
        let before = target.chain.clone();
        for host in hosts {
            for added in insert_chain(host, &before, target, module, prepend) {
                added.edit().dependents.push(host);
                let names: Vec<_> = added.methods.keys().copied().collect();
                names.into_iter().for_each(|name| self.method_changed(host, name));
                let names: Vec<_> = added.constants.keys().copied().collect();
                names.into_iter().for_each(|name| self.constant_changed(name));
            }
        }
        if let Some(jit) = self.jit.get() {
            jit.ancestors_changed(self, module);
        }
        Ok(())
    }

    /// Raises if the class, or the object that it is the singleton class of, is frozen.
    pub fn check_modifiable(&self, class: Class) -> Result<()> {
        if !class.value().is_frozen() {
            return Ok(());
        }
        let object = class.attached().unwrap_or(class.value());
        let (what, shown) = (self.class_name(object), self.inspect(object)?);
        Err(self.frozen_error(object, format!("can't modify frozen {what}: {shown}")))
    }

    /// Gives `copy` the methods, constants, class variables and mixins of `original`, as `dup` and `clone` do.
    pub fn copy_module(&self, copy: Class, original: Class) {
        copy.edit().chain = original.chain().map(|module| if module == original { copy } else { module }).collect();
        copy.chain().filter(|&module| module != copy).for_each(|module| module.edit().dependents.push(copy));
        copy.edit().constants = original.constants.clone();
        copy.edit().class_variables = original.class_variables.clone();
        copy.edit().allocator = original.allocator;
        for method in original.own_methods() {
            self.store_method(copy, self.rehomed(method, original, copy));
        }
        copy.ancestors().flat_map(Class::own_methods).for_each(|method| self.method_changed(copy, method.name));
    }

    pub(crate) fn forget_dead_modules(&self, liveness: &Liveness) {
        let (modules, old) = &mut *self.modules.borrow_mut();
        let dead = modules.extract_if(if liveness.full { 0 } else { *old }.., |&mut module| !liveness.is_live(module));
        let bereaved: FxHashSet<Class> = dead.flat_map(|module| module.chain().chain(module.superclass)).collect();
        for module in bereaved.into_iter().filter(|&module| liveness.is_live(module)) {
            module.edit().dependents.retain(|&dependent| liveness.is_live(dependent));
        }
        *old = modules.len();
    }
}

/// Puts a module's chain beside `target` in the chain of `host`, and returns the modules that were new there.
/// `target_chain` is the target's chain before this change.
fn insert_chain(host: Class, target_chain: &[Class], target: Class, module: Class, prepend: bool) -> Vec<Class> {
    let position = |wanted: Class| host.chain.iter().position(|&known| known == wanted);
    let Some(origin) = position(target) else { return Vec::new() };
    let mut at = if prepend { position(target_chain[0]).unwrap_or(origin).min(origin) } else { origin + 1 };
    let mut added = Vec::new();
    for module in module.chain() {
        let origin = position(target).unwrap_or(origin);
        match position(module) {
            Some(known) if !prepend || known < origin => at = at.max(known + 1),
            _ if !prepend && host.superclass.is_some_and(|above| above.inherits(module)) => {}
            _ => {
                host.edit().chain.insert(at, module);
                added.push(module);
                at += 1;
            }
        }
    }
    added
}
