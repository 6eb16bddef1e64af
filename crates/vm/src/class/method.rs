//! Methods, and defining and removing them.

use std::cell::Cell;

use crate::{
    Args, Block, Builtin, Class, ClassKind, Closure, Code, Gc, Name, Native, Proc, Result, Symbol, Tracer, Value, Vm,
    object::variables::Access,
};

/// A method. It never changes: a new visibility or an alias is another method with the same [`MethodData::serial`].
pub type Method = Gc<MethodData>;

/// Who may call a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Any code.
    Public,
    /// Code whose `self` is an instance of its owner.
    Protected,
    /// Only a call with no receiver, or on `self`.
    Private,
}

/// The body of a method that is made at run time in Rust. It gets the receiver, then its own data.
pub type HostedFn = fn(&Vm, Value, Value, Args, Block) -> Result;

/// The instance variable behind a reader or writer.
#[derive(Clone)]
pub struct Attribute {
    /// The variable.
    pub name: Symbol,
    /// How it was last reached.
    pub access: Cell<Access>,
}

/// What a method does.
#[derive(Clone)]
pub enum MethodBody {
    /// Runs a `def`, or the block given to `define_method`.
    Bytecode(Closure),
    /// Calls a Rust function.
    Builtin(&'static Builtin),
    /// Calls a Rust function with some data.
    Hosted {
        /// The function.
        function: HostedFn,
        /// Its data.
        data: Value,
        /// As `Method#arity` gives it.
        arity: i32,
    },
    /// `attr_reader`
    Reader(Attribute),
    /// `attr_writer`
    Writer(Attribute),
    /// `Class#new`
    New,
    /// `send`, or `public_send`.
    Send {
        /// It may call private methods.
        private: bool,
    },
    /// `Proc#call`
    CallProc,
    /// Changes the visibility of an inherited method. Lookups never return one.
    Inherited,
    /// Hides an inherited method. Lookups never return one.
    Undefined,
}

impl MethodBody {
    /// A reader of an instance variable, which may be hidden.
    pub fn reader(name: Symbol) -> MethodBody {
        MethodBody::Reader(Attribute { name, access: Cell::new(Access::NONE) })
    }

    /// A writer of an instance variable, which may be hidden.
    pub fn writer(name: Symbol) -> MethodBody {
        MethodBody::Writer(Attribute { name, access: Cell::new(Access::NONE) })
    }

    /// The body that `define_method` makes of a proc.
    pub fn of_proc(vm: &Vm, proc: Proc) -> Result<MethodBody> {
        Ok(match proc.closure.code {
            Some(_) => MethodBody::Bytecode(Closure { lambda: true, proc: None, ..proc.closure }),
            None => MethodBody::Hosted {
                function: |vm, _, proc, args, block| vm.call_proc(vm.convert(proc)?, args, block),
                data: proc.value(),
                arity: proc.arity(vm)?,
            },
        })
    }
}

/// Where among a class's ancestors a method was found, which is where `super` goes on from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Place {
    /// The class or module in whose chain it is.
    pub host: Class,
    pub module: Class,
    /// The module comes before the host, as it may come after it too.
    pub prepended: bool,
}

/// The inside of a [`Method`].
#[derive(Clone)]
pub struct MethodData {
    /// What it does.
    pub body: MethodBody,
    /// What it is called here.
    pub name: Symbol,
    /// What it was called before any alias.
    pub original_name: Symbol,
    /// The class or module whose table has it.
    pub owner: Class,
    /// Who may call it.
    pub visibility: Visibility,
    /// The same for all the methods that come from one definition.
    pub serial: u32,
    /// It is part of the core library, under the name that the library gave it.
    pub is_core: bool,
    /// Its definition has been aliased or copied, so replacing this discards nothing.
    pub(crate) is_shared: bool,
    /// Where an attribute was defined: the code and the line.
    pub defined_at: Option<(Code, i32)>,
    pub(crate) place: Option<Place>,
}

impl Native for MethodData {
    const NAME: &'static str = "method";

    fn trace(&self, tracer: &mut Tracer) {
        match &self.body {
            MethodBody::Bytecode(closure) => closure.trace_captured(tracer),
            MethodBody::Hosted { data, .. } => tracer.visit(data),
            MethodBody::Reader(attribute) | MethodBody::Writer(attribute) => tracer.visit(&attribute.name),
            _ => {}
        }
        tracer.visit(&(self.name, self.original_name));
        tracer.visit(&(self.owner, self.defined_at.map(|(code, _)| code)));
        tracer.visit(&self.place.map(|place| (place.host, place.module)));
    }
}

impl MethodData {
    /// Its bytecode.
    #[inline]
    pub fn code(&self) -> Option<Code> {
        if let MethodBody::Bytecode(closure) = &self.body { closure.code } else { None }
    }

    /// The module whose `def` this came from, which backtraces name.
    pub fn definer(&self) -> Class {
        self.place.map_or(self.owner, |place| place.module)
    }

    /// Whether `super` from here goes to the same method whatever the receiver's class.
    pub fn has_fixed_super(&self) -> bool {
        self.place.is_some_and(|place| !place.host.is_module())
    }

    /// Whether calling either does the same.
    pub fn is_interchangeable_with(&self, other: &MethodData) -> bool {
        (self.serial, self.visibility, self.name) == (other.serial, other.visibility, other.name)
            && self.place == other.place
    }
}

impl Method {
    /// As `Method#arity` gives it.
    pub fn arity(self, vm: &Vm) -> Result<i32> {
        Ok(match self.body {
            MethodBody::Bytecode(Closure { code: Some(code), .. }) => code.arity(vm, true)?,
            MethodBody::Builtin(builtin) => builtin.arity,
            MethodBody::Hosted { arity, .. } => arity,
            MethodBody::Reader(_) => 0,
            MethodBody::Writer(_) => 1,
            _ => -1,
        })
    }
}

impl Class {
    /// The entry in this class's own table, which may be `Inherited` or `Undefined`.
    pub fn own_method(self, name: Symbol) -> Option<Method> {
        self.methods.get(&name).copied()
    }

    /// The entries in this class's own table.
    pub fn own_methods(self) -> Vec<Method> {
        self.methods.values().copied().collect()
    }
}

const ALWAYS_PRIVATE: [&[u8]; 5] =
    [b"initialize", b"initialize_copy", b"initialize_clone", b"initialize_dup", b"respond_to_missing?"];

impl Vm {
    pub(crate) fn make_method(&self, data: MethodData) -> Method {
        let method = self.hidden(data);
        if let MethodBody::Bytecode(closure) = &mut method.edit().body {
            closure.method = Some(method);
        }
        method
    }

    /// A method of `owner` that is in no table.
    pub fn new_method(&self, owner: Class, name: Symbol, body: MethodBody, visibility: Visibility) -> Method {
        let serial = self.method_serial.replace(self.method_serial.get().wrapping_add(1));
        let place = (!owner.is_module()).then_some(Place { host: owner, module: owner, prepended: false });
        let is_attribute = matches!(body, MethodBody::Reader(_) | MethodBody::Writer(_));
        let defined_at = is_attribute.then(|| self.caller_location()).flatten().map(|at| (at.caller, at.line));
        let (original_name, is_core) = (name, self.booting.get());
        self.make_method(MethodData {
            body,
            name,
            original_name,
            owner,
            visibility,
            serial,
            is_core,
            is_shared: false,
            defined_at,
            place,
        })
    }

    /// Puts a method in its name's place in a class's table, with no check and no hook.
    pub fn store_method(&self, class: Class, method: Method) {
        if let Some(code) = method.code().filter(|code| code.method.is_none()) {
            code.edit().method = Some(method);
        }
        if matches!(method.body, MethodBody::Builtin(Builtin { uses_frame: true, .. }) | MethodBody::Send { .. }) {
            self.symbols.state(method.name).uses_frame.set(true);
        }
        class.edit().methods.insert(method.name, method);
        self.method_changed(class, method.name);
    }

    /// Defines a method as `def` does: it checks that the class is not frozen, and calls `method_added`.
    pub fn define_method(&self, class: Class, name: impl Name, body: MethodBody, visibility: Visibility) -> Result<()> {
        self.add_method(class, self.new_method(class, name.symbol(self), body, visibility))
    }

    fn add_method(&self, class: Class, mut method: Method) -> Result<()> {
        self.check_modifiable(class)?;
        if class.attached().is_none() && ALWAYS_PRIVATE.contains(&method.name.bytes(self)) {
            method = self.make_method(MethodData { visibility: Visibility::Private, ..(*method).clone() });
        }
        if !self.booting.get() {
            self.warn_of_redefinition(class, method)?;
        }
        self.store_method(class, method);
        self.call_hook(class, ["method_added", "singleton_method_added"], method.name)
    }

    fn warn_of_redefinition(&self, class: Class, method: Method) -> Result<()> {
        let Some(old) = class.own_method(method.name) else {
            let name = method.name.text(self);
            let is_vital = matches!(&*name, "object_id" | "__id__" | "__send__") && method.code().is_some();
            if is_vital && !class.is_module() && self.find_method(class, method.name).is_some_and(|old| old.is_core) {
                self.warn(format!("redefining '{name}' may cause serious problems"))?;
            }
            return Ok(());
        };
        if !self.is_verbose()
            || old.serial == method.serial
            || matches!(old.body, MethodBody::Inherited | MethodBody::Undefined)
            || old.is_shared
        {
            return Ok(());
        }
        let name = method.name.text(self);
        self.warn(format!("method redefined; discarding old {name}"))?;
        match old.code().filter(|code| !code.source.is_core) {
            Some(code) => {
                let line = self.link(code)?.function.line;
                self.warn_at(code.source.path, line, format!("previous definition of {name} was here"))
            }
            None => Ok(()),
        }
    }

    /// Calls the first hook on a class, or the second on the object that a singleton class belongs to.
    fn call_hook(&self, class: Class, hooks: [&'static str; 2], name: Symbol) -> Result<()> {
        if !self.booting.get() {
            let (receiver, hook) = class.attached().map_or((class.value(), hooks[0]), |object| (object, hooks[1]));
            self.call(receiver, hook, &[name.value()])?;
        }
        Ok(())
    }

    /// The method that `alias`, `private` and the like mean by a name. A module may mean one of `Object`'s.
    pub fn method_to_change(&self, class: Class, name: Symbol) -> Result<Method> {
        let fallback = match class.kind {
            ClassKind::Refinement(target) => target,
            ClassKind::Module => self.classes.object,
            _ => class,
        };
        let found = self.find_method_from_origin(class, name).or_else(|| self.find_method(fallback, name));
        found.ok_or_else(|| self.undefined_method_in(class, name))
    }

    /// Raises the `NameError` for a method that a class does not have.
    pub fn undefined_method_in(&self, class: Class, name: Symbol) -> crate::Raised {
        let what = if class.is_module() { "module" } else { "class" };
        let message = format!("undefined method '{}' for {what} '{}'", name.text(self), self.module_name(class));
        self.name_error(class.value(), name, message)
    }

    /// `alias new_name old_name`
    pub fn alias_method(&self, class: Class, new_name: impl Name, old_name: impl Name) -> Result<()> {
        self.check_modifiable(class)?;
        let old_name = old_name.symbol(self);
        let old = self.find_method(class, old_name).map_or_else(|| self.method_to_change(class, old_name), Ok)?;
        let place = old.place.filter(|place| !place.host.is_module());
        let (name, is_core) = (new_name.symbol(self), self.booting.get());
        // The core library's other names for a method are methods in their own right.
        let original_name = if is_core { name } else { old.original_name };
        let alias = MethodData { name, original_name, owner: class, is_core, place, ..(*old).clone() };
        self.add_sharing(class, self.make_method(alias), old)
    }

    fn add_sharing(&self, class: Class, method: Method, original: Method) -> Result<()> {
        for sharer in original.owner.own_method(original.name).into_iter().chain([method]) {
            sharer.edit().is_shared = true;
        }
        self.add_method(class, method)
    }

    /// Defines a method with another's body, as `define_method` and `module_function` do.
    pub fn define_copy(&self, class: Class, name: Symbol, original: Method, visibility: Visibility) -> Result<()> {
        let copy = self.new_method(class, name, original.body.clone(), visibility);
        (copy.edit().serial, copy.edit().original_name) = (original.serial, original.original_name);
        self.add_sharing(class, copy, original)
    }

    /// A method of `from` as it is in `to`, a copy of that class.
    pub(super) fn rehomed(&self, method: Method, from: Class, to: Class) -> Method {
        let mut data = MethodData { owner: to, ..(*method).clone() };
        let swap = |class| if class == from { to } else { class };
        data.place = data.place.map(|place| Place { host: swap(place.host), module: swap(place.module), ..place });
        if let MethodBody::Bytecode(Closure { code: Some(code), outer: None, .. }) = &mut data.body
            && code.scope.module == from
        {
            *code = self.code_in_scope(*code, self.new_scope(to, code.scope.parent));
        }
        self.make_method(data)
    }

    /// `private name` and its kin.
    pub fn set_visibility(&self, class: Class, name: impl Name, visibility: Visibility) -> Result<()> {
        self.check_modifiable(class)?;
        let name = name.symbol(self);
        let current = self.method_to_change(class, name)?;
        match class.own_method(name) {
            _ if current.visibility == visibility => {}
            Some(own) => self.store_method(class, self.make_method(MethodData { visibility, ..(*own).clone() })),
            None => self.add_method(class, self.new_method(class, name, MethodBody::Inherited, visibility))?,
        }
        Ok(())
    }

    /// `undef name`
    pub fn undefine_method(&self, class: Class, name: impl Name) -> Result<()> {
        self.check_modifiable(class)?;
        let name = name.symbol(self);
        let refined = if let ClassKind::Refinement(target) = class.kind { target } else { class };
        if !self.booting.get() && self.find_method(class, name).or_else(|| self.find_method(refined, name)).is_none() {
            return Err(self.undefined_method_in(class.attached().and_then(Value::as_class).unwrap_or(class), name));
        }
        self.warn_of_vital_removal("undefining", name)?;
        self.store_method(class, self.new_method(class, name, MethodBody::Undefined, Visibility::Public));
        self.call_hook(class, ["method_undefined", "singleton_method_undefined"], name)
    }

    /// `remove_method name`
    pub fn remove_method(&self, class: Class, name: Symbol) -> Result<()> {
        self.check_modifiable(class)?;
        self.warn_of_vital_removal("removing", name)?;
        if class.own_method(name).is_none_or(|method| matches!(method.body, MethodBody::Undefined)) {
            let message = format!("method '{}' not defined in {}", name.text(self), self.module_name(class));
            return Err(self.name_error(class.value(), name, message));
        }
        class.edit().methods.shift_remove(&name);
        self.method_changed(class, name);
        self.call_hook(class, ["method_removed", "singleton_method_removed"], name)
    }

    fn warn_of_vital_removal(&self, doing: &str, name: Symbol) -> Result<()> {
        match &*name.text(self) {
            name @ ("object_id" | "__id__" | "__send__" | "initialize") if !self.booting.get() => {
                self.warn(format!("{doing} '{name}' may cause serious problems"))
            }
            _ => Ok(()),
        }
    }

    /// Defines the methods that only pass their arguments on to another, and so are part of dispatch.
    pub(crate) fn define_dispatching_methods(&self) {
        let classes = &self.classes;
        let calls = ["call", "[]", "===", "yield"].map(|name| (classes.proc, name, MethodBody::CallProc));
        let others = [
            (classes.class, "new", MethodBody::New),
            (classes.basic_object, "__send__", MethodBody::Send { private: true }),
            (classes.kernel, "send", MethodBody::Send { private: true }),
            (classes.kernel, "public_send", MethodBody::Send { private: false }),
        ];
        for (class, name, body) in calls.into_iter().chain(others) {
            self.store_method(class, self.new_method(class, self.symbol(name), body, Visibility::Public));
        }
    }
}
