//! Constants, and autoloading them.

use crate::{Class, Encoding, Name, Result, Scope, Str, Symbol, Trace, Tracer, Value, Vm};

/// An entry in a module's table of constants.
#[derive(Clone, Copy)]
pub struct Constant {
    /// Unset while it waits to be autoloaded.
    pub value: Value,
    /// The feature that defines it, until that has finished loading.
    pub autoload: Option<Str>,
    /// `private_constant`
    pub private: bool,
    /// `deprecate_constant`
    pub deprecated: bool,
    /// The file and line of its definition.
    pub defined_at: Option<(Str, i32)>,
}

impl Constant {
    /// A public constant from nowhere in particular.
    pub fn new(value: Value) -> Constant {
        Constant { value, autoload: None, private: false, deprecated: false, defined_at: None }
    }
}

impl Trace for Constant {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.value, (self.autoload, self.defined_at.map(|(path, _)| path))));
    }
}

/// Says whether a feature is loaded, or is being loaded by this thread.
pub(crate) type FeatureTest = fn(&Vm, Str) -> bool;

/// Where to look for a constant.
#[derive(Clone, Copy, PartialEq)]
pub enum ConstantSearch {
    /// In this module alone.
    Own(Class),
    /// As `module::Name` does: in its ancestors, but not in `Object` unless it is `Object`.
    Scoped(Class),
    /// As `const_get` does: in its ancestors, and for a module in `Object`'s too.
    Inherited(Class),
    /// As a bare name does.
    Lexical(Scope),
}

impl Class {
    /// The entry in this module's own table.
    pub fn own_constant(self, name: Symbol) -> Option<Constant> {
        self.constants.get(&name).copied()
    }

    /// The entries in this module's own table.
    pub fn own_constants(self) -> Vec<(Symbol, Constant)> {
        self.constants.iter().map(|(&name, &constant)| (name, constant)).collect()
    }
}

impl Vm {
    /// Puts an entry in a module's table, with no check, warning, naming or hook.
    pub fn store_constant(&self, module: Class, name: Symbol, constant: Constant) {
        module.edit().constants.insert(name, constant);
        self.constant_changed(name);
    }

    /// Takes an entry out of a module's table.
    pub fn remove_constant(&self, module: Class, name: Symbol) -> Option<Constant> {
        let removed = module.edit().constants.shift_remove(&name);
        self.constant_changed(name);
        removed
    }

    pub(crate) fn constant_changed(&self, name: Symbol) {
        let version = &self.symbols.state(name).constant_version;
        version.set(version.get().wrapping_add(1));
        if let Some(jit) = self.jit.get() {
            jit.constant_changed(self, name);
        }
    }

    /// Defines a constant of a library.
    pub fn define_constant(&self, module: Class, name: impl Name, value: impl Into<Value>) {
        let (name, value) = (name.symbol(self), value.into());
        self.store_constant(module, name, Constant::new(value));
        self.name_after_constant(module, name, value);
    }

    /// `module::Name = value`, up to but not including `const_added`.
    pub fn assign_constant(&self, module: Class, name: Symbol, value: Value) -> Result<()> {
        self.check_frozen(module)?;
        let old = module.own_constant(name);
        let defined_at = self.caller_location().map(|at| (at.path(), at.line));
        let flags = old.unwrap_or(Constant::new(value));
        let autoload =
            flags.autoload.filter(|_| self.autoloads.borrow().iter().any(|at| (at.0, at.1) == (module, name)));
        self.store_constant(module, name, Constant { value, autoload, defined_at, ..flags });
        self.name_after_constant(module, name, value);
        if let Some(old) = old.filter(|old| old.value != Value::UNSET) {
            self.warn(format!("already initialized constant {}", self.constant_path(module, name)))?;
            if let Some((path, line)) = old.defined_at {
                self.warn_at(path, line, format!("previous definition of {} was here", name.text(self)))?;
            }
        }
        Ok(())
    }

    /// `module::Name = value`
    pub fn set_constant(&self, module: Class, name: Symbol, value: Value) -> Result<()> {
        self.assign_constant(module, name, value)?;
        self.announce_constant(module, name)
    }

    /// Calls `const_added`.
    pub fn announce_constant(&self, module: Class, name: Symbol) -> Result<()> {
        if !self.booting.get() {
            self.call(module, "const_added", &[name.value()])?;
        }
        Ok(())
    }

    /// `Outer::Name`, for a message.
    pub fn constant_path(&self, module: Class, name: Symbol) -> String {
        let name = name.text(self);
        if module == self.classes.object { name.into() } else { format!("{}::{name}", self.module_name(module)) }
    }

    /// Names a module after the constant that it was assigned to, and then those inside it.
    fn name_after_constant(&self, outer: Class, name: Symbol, value: Value) {
        let mut pending = vec![(outer, name, value)];
        while let Some((outer, name, value)) = pending.pop() {
            let Some(module) = value.as_class().filter(|module| !module.has_permanent_name) else { continue };
            if module.name.is_some() && !outer.has_permanent_name {
                continue;
            }
            let path = self.string_in("", Encoding::US_ASCII);
            if outer != self.classes.object {
                path.push_bytes(self.module_name(outer).as_bytes());
                path.push_bytes(b"::");
            }
            path.push_bytes(name.bytes(self));
            if !path.bytes().is_ascii() {
                path.set_encoding(if name.bytes(self).is_ascii() { Encoding::UTF_8 } else { name.encoding(self) });
            }
            (module.edit().name, module.edit().has_permanent_name) = (Some(path.frozen()), outer.has_permanent_name);
            if outer.has_permanent_name {
                pending.extend(module.constants.iter().map(|(&name, constant)| (module, name, constant.value)));
            }
        }
    }

    /// Finds a constant and its module without loading anything. It may be one that waits to be autoloaded.
    pub fn peek_constant(&self, search: ConstantSearch, name: Symbol) -> Option<(Class, Constant)> {
        let own = |module: Class| {
            let constant = module.own_constant(name)?;
            let autoload = constant.autoload.filter(|_| self.can_autoload(module, name, constant));
            (constant.value != Value::UNSET || autoload.is_some())
                .then_some((module, Constant { autoload, ..constant }))
        };
        let inherited =
            |module: Class| module.lineage().find_map(|class| own(class).or_else(|| class.chain().find_map(own)));
        let object = self.classes.object;
        match search {
            ConstantSearch::Own(module) => own(module),
            ConstantSearch::Scoped(module) => {
                inherited(module).filter(|&(owner, _)| owner != object || module == object)
            }
            ConstantSearch::Inherited(module) => {
                inherited(module).or_else(|| inherited(object).filter(|_| module.is_module()))
            }
            ConstantSearch::Lexical(scope) => scope.nesting().find_map(own).or_else(|| {
                let attached = scope.module.attached().and_then(Value::as_class);
                let through = |module| self.peek_constant(ConstantSearch::Inherited(module), name);
                let in_singleton = through(scope.module);
                let is_own = |&(owner, _): &(Class, Constant)| !object.inherits(owner);
                in_singleton.filter(is_own).or_else(|| through(attached?)).or(in_singleton)
            }),
        }
    }

    fn can_autoload(&self, module: Class, name: Symbol, constant: Constant) -> bool {
        let Some(feature) = constant.autoload else { return false };
        !self.autoloads.borrow().contains(&(module, name, self.context()))
            && self.is_feature_taken.get().is_none_or(|is_taken| !is_taken(self, feature))
    }

    /// Whether a constant of this name is being autoloaded, so that threads may disagree on it.
    pub fn is_autoloading(&self, name: Symbol) -> bool {
        self.autoloads.borrow().iter().any(|&(_, loading, _)| loading == name)
    }

    /// Sets how to tell that a feature is loaded, or is being loaded by this thread, so that it cannot be autoloaded.
    pub fn on_autoload_check(&self, is_feature_taken: FeatureTest) {
        self.is_feature_taken.set(Some(is_feature_taken));
    }

    /// Finds a constant and its module, autoloading it if need be, or waiting for the thread that is doing so.
    pub fn find_constant(&self, search: ConstantSearch, name: Symbol) -> Result<Option<(Class, Constant)>> {
        loop {
            let found = self.peek_constant(search, name);
            let Some((module, Constant { autoload: Some(feature), .. })) = found else {
                return Ok(found);
            };
            let loading = (module, name, self.context());
            self.autoloads.borrow_mut().push(loading);
            let loaded = self.call(self.main, "require", &[feature.value()]);
            self.autoloads.borrow_mut().retain(|other| *other != loading);
            if let Some(assigned) = module.own_constant(name).filter(|constant| constant.value != Value::UNSET) {
                self.store_constant(module, name, Constant { autoload: None, ..assigned });
            }
            loaded?;
            if module.own_constant(name).is_some_and(|constant| constant.value == Value::UNSET) {
                self.remove_constant(module, name);
            }
        }
    }

    /// A constant's value, by way of `const_missing` if need be, and whether the answer may be cached.
    pub fn read_constant(&self, search: ConstantSearch, name: Symbol) -> Result<(Value, bool)> {
        let base = match search {
            ConstantSearch::Own(module) | ConstantSearch::Scoped(module) | ConstantSearch::Inherited(module) => module,
            ConstantSearch::Lexical(scope) => scope.module,
        };
        match self.find_constant(search, name)? {
            Some((owner, constant)) if constant.private && !matches!(search, ConstantSearch::Lexical(_)) => {
                let has_own_handler = !self.has_core_method(self.class_of(base), "const_missing");
                if !has_own_handler {
                    let message =
                        format!("private constant {}::{} referenced", self.module_name(owner), name.text(self));
                    return Err(self.name_error(owner.value(), name, message));
                }
            }
            Some((owner, constant)) => {
                if constant.deprecated {
                    self.warn_deprecated(format!(
                        "constant {}::{} is deprecated",
                        self.module_name(owner),
                        name.text(self)
                    ))?;
                }
                return Ok((constant.value, !constant.deprecated && !self.is_autoloading(name)));
            }
            None => {}
        }
        if self.find_method(self.class_of(base), "const_missing").is_none_or(|method| method.is_core) {
            return Err(self.uninitialized_constant(base, name));
        }
        Ok((self.call(base, "const_missing", &[name.value()])?, false))
    }

    /// Raises the `NameError` for a constant that a module does not have.
    pub fn uninitialized_constant(&self, module: Class, name: Symbol) -> crate::Raised {
        let scope = if module == self.classes.object { String::new() } else { self.name_for_message(module) + "::" };
        // These stay undefined because libraries test for them with `defined?`.
        let is_absent =
            matches!(name.bytes(self), b"TracePoint" | b"RubyVM") || scope == "Ruby::" && name.bytes(self) == b"Box";
        let advice = if is_absent { " (only CRuby has it: use `vernacular exec`)" } else { "" };
        self.name_error(module.value(), name, format!("uninitialized constant {scope}{}{advice}", name.text(self)))
    }

    /// The module on the left of `::`.
    pub fn expect_module(&self, value: Value) -> Result<Class> {
        match value.as_class() {
            Some(module) => Ok(module),
            None => Err(self.type_error(format!("{} is not a class/module", self.inspect(value)?))),
        }
    }

    /// `module::Name`
    pub fn scoped_constant(&self, module: Value, name: Symbol) -> Result {
        Ok(self.read_constant(ConstantSearch::Scoped(self.expect_module(module)?), name)?.0)
    }
}
