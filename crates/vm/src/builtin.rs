//! Builtins: Rust functions that are Ruby methods. The attributes [`method`](crate::method),
//! [`primitive`](crate::primitive) and [`setup`](crate::setup) list them, and [`Vm::install`] defines them.
#![allow(unsafe_code)]

use crate::{Args, Block, MethodBody, Result, Value, Visibility, Vm};

/// How a builtin is called. It checks the count of its arguments itself.
pub type BuiltinFn = extern "C" fn(&Vm, Value, Args, Block) -> Result;

/// Where a builtin goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// A public instance method.
    Public,
    /// A protected instance method.
    Protected,
    /// A private instance method.
    Private,
    /// A public method of the class or module itself.
    Singleton,
    /// A private method of the class or module itself.
    PrivateSingleton,
    /// A private method, and a public one of the module itself.
    ModuleFunction,
    /// No method at all: only the compiler and the core library's Ruby call it.
    Primitive,
}

/// A Rust function that is a Ruby method.
pub struct Builtin {
    /// The path of its class or module, or `main`.
    pub owner: &'static str,
    /// Its name, then its aliases.
    pub names: &'static [&'static str],
    /// The function.
    pub function: BuiltinFn,
    /// As `Method#arity` gives it.
    pub arity: i32,
    /// Where it goes.
    pub placement: Placement,
    /// It needs its caller's exact frame, for more than `$~` and `$_`.
    pub uses_frame: bool,
    /// The Rust module that it is in.
    pub module: &'static str,
}

/// A function that defines a library's classes, constants and globals.
pub struct Setup {
    /// The Rust module that it is in.
    pub module: &'static str,
    /// The function.
    pub run: fn(&Vm) -> Result<()>,
}

/// The lists that the attributes add to.
#[doc(hidden)]
pub mod registry {
    pub use linkme;

    #[linkme::distributed_slice]
    pub static BUILTINS: [super::Builtin];
    #[linkme::distributed_slice]
    pub static SETUPS: [super::Setup];
}

impl Vm {
    /// Runs the set-ups, in the order of their paths, and then defines the builtins of the Rust modules that `wanted`
    /// accepts. So a module's set-up runs before those of the modules inside it.
    pub fn install(&self, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let mut setups: Vec<_> = registry::SETUPS.iter().filter(|setup| wanted(setup.module)).collect();
        setups.sort_by_key(|setup| setup.module);
        setups.iter().try_for_each(|setup| (setup.run)(self))?;

        let mut last = ("", self.classes.primitives.value());
        for builtin in registry::BUILTINS.iter().filter(|builtin| wanted(builtin.module)) {
            if builtin.owner != last.0 {
                last = match builtin.owner {
                    "" => ("", self.classes.primitives.value()),
                    "main" => ("main", self.main),
                    path => (path, self.builtin_module(path).value()),
                };
            }
            let (instance, singleton) = match builtin.placement {
                Placement::Public | Placement::Primitive => (Some(Visibility::Public), None),
                Placement::Protected => (Some(Visibility::Protected), None),
                Placement::Private => (Some(Visibility::Private), None),
                Placement::Singleton => (None, Some(Visibility::Public)),
                Placement::PrivateSingleton => (None, Some(Visibility::Private)),
                Placement::ModuleFunction => (Some(Visibility::Private), Some(Visibility::Public)),
            };
            if let Some(visibility) = instance {
                self.define_builtin(self.convert(last.1)?, builtin, visibility);
            }
            if let Some(visibility) = singleton {
                self.define_builtin(self.singleton_class(last.1)?, builtin, visibility);
            }
        }
        Ok(())
    }

    fn define_builtin(&self, class: crate::Class, builtin: &'static Builtin, visibility: Visibility) {
        let mut serial = None;
        for name in builtin.names {
            let method = self.new_method(class, self.symbol(name), MethodBody::Builtin(builtin), visibility);
            debug_assert!(
                !self.booting.get() || class.own_method(method.name).is_none(),
                "{}#{name} is defined twice, once in {}",
                builtin.owner,
                builtin.module
            );
            method.edit().serial = *serial.get_or_insert(method.serial);
            self.store_method(class, method);
        }
    }
}
