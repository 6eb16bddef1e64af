//! Raising exceptions, and the other ways that the stack unwinds.
//!
//! An exception is a plain object with hidden variables: `message`, `cause`, `backtrace_locations` (a [`Backtrace`]),
//! `backtrace` (what `set_backtrace` set, or the strings once they are made), and its class's own, such as `name`.
//!
//! [`Backtrace`]: crate::Backtrace

use crate::{Class, Env, Native, Symbol, Trace, Tracer, Value, Vm, heap::Flags};

/// Says that the stack is unwinding. The reason is in the VM, so that `Result<Value>` is one word: get one from
/// [`Vm::raise`] or its kin, and never drop one without [`Vm::take_unwind`].
#[derive(Debug, PartialEq)]
pub struct Raised;

/// The result of anything that may raise.
pub type Result<T = Value> = std::result::Result<T, Raised>;

/// Why the stack is unwinding. Only `ensure` sees any but the first.
#[derive(Clone, Copy)]
pub enum Unwind {
    /// This exception was raised.
    Exception(Value),
    /// `break`, to the call that `target` is making.
    Break {
        /// Where the block is written.
        target: Env,
        /// What the call gives.
        value: Value,
    },
    /// `return`, from `target`.
    Return {
        /// The method or lambda.
        target: Env,
        /// What it gives.
        value: Value,
    },
    /// `throw`, or anything else that a builtin further out waits for, such as the killing of a thread.
    Throw {
        /// What is waited for.
        tag: Value,
        /// What `catch` gives.
        value: Value,
    },
    /// The VM has reached its [`Limits`](crate::Limits).
    Exhausted,
}

impl Trace for Unwind {
    fn trace(&self, tracer: &mut Tracer) {
        // A target is kept alive by its own frame.
        match *self {
            Unwind::Exception(value) | Unwind::Break { value, .. } | Unwind::Return { value, .. } => {
                tracer.visit(&value)
            }
            Unwind::Throw { tag, value } => tracer.visit(&(tag, value)),
            Unwind::Exhausted => {}
        }
    }
}

impl Native for Unwind {
    const NAME: &'static str = "exit";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(self);
    }
}

/// Why a call found no method.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Missing {
    /// There is none.
    #[default]
    Method,
    /// The name could have been a variable.
    Variable,
    /// It is private.
    Private,
    /// It is protected.
    Protected,
    /// There is none for `super`.
    Super,
}

pub(crate) fn arity_complaint(given: usize, least: usize, most: Option<usize>) -> String {
    let expected = match most {
        Some(most) if most == least => least.to_string(),
        Some(most) => format!("{least}..{most}"),
        None => format!("{least}+"),
    };
    format!("wrong number of arguments (given {given}, expected {expected})")
}

macro_rules! shorthands {
    ($($name:ident $class:ident,)*) => {$(
        /// Raises an exception of the class that this is named after.
        #[cold]
        pub fn $name(&self, message: impl AsRef<[u8]>) -> Raised {
            self.error(self.classes.$class, message)
        }
    )*};
}

impl Vm {
    shorthands! {
        argument_error argument_error,
        type_error type_error,
        runtime_error runtime_error,
        range_error range_error,
        index_error index_error,
        io_error io_error,
        not_implemented not_implemented_error,
    }

    /// Starts to unwind the stack, or goes on after [`Vm::take_unwind`].
    pub fn unwind(&self, unwind: Unwind) -> Raised {
        self.unwind.set(Some(unwind));
        Raised
    }

    /// Stops the unwinding, and says what it was for.
    pub fn take_unwind(&self, _: Raised) -> Unwind {
        self.unwind.take().expect("a `Raised` has a reason")
    }

    /// Whether the stack is unwinding for an exception.
    pub fn is_raising(&self) -> bool {
        matches!(self.unwind.get(), Some(Unwind::Exception(_)))
    }

    /// `rescue class`: the inner result is the value, or the exception that was caught.
    pub fn rescue<T>(&self, class: Class, result: Result<T>) -> Result<std::result::Result<T, Value>> {
        match result.map_err(|raised| self.take_unwind(raised)) {
            Ok(value) => Ok(Ok(value)),
            Err(Unwind::Exception(exception)) if self.is_a(exception, class) => Ok(Err(exception)),
            Err(other) => Err(self.unwind(other)),
        }
    }

    /// `ensure`: runs `cleanup`, which may call Ruby, and then goes on as `result` says.
    pub fn ensure<T>(&self, result: Result<T>, cleanup: impl FnOnce() -> Result<()>) -> Result<T> {
        let result = result.map_err(|raised| self.take_unwind(raised));
        let outer = self.error.get();
        if let Err(Unwind::Exception(exception)) = result {
            self.error.set(exception);
        }
        let cleaned = cleanup();
        self.error.set(outer);
        cleaned?;
        result.map_err(|unwind| self.unwind(unwind))
    }

    /// `$!`
    pub fn current_error(&self) -> Value {
        self.error.get()
    }

    /// An exception with a message, made without `initialize`.
    pub fn new_exception(&self, class: Class, message: impl AsRef<[u8]>) -> Value {
        if class.slot_hint.get().is_none() {
            self.expect_slots(class, self.slots_for(class) + 4);
        }
        let exception = self.object(class);
        self.init_ivar(exception, "message", self.string(message));
        exception
    }

    /// Raises an exception. It gets the running stack as its backtrace, and `$!` as its cause, unless it has its own.
    #[cold]
    pub fn raise(&self, exception: Value) -> Raised {
        if self.ivar(exception, "backtrace").is_nil() && self.ivar(exception, "backtrace_locations").is_nil() {
            self.init_ivar(exception, "backtrace_locations", self.backtrace());
        }
        self.raise_as_it_is(exception)
    }

    /// Raises an exception with whatever backtrace it has. It gets `$!` as its cause, unless it has its own.
    #[cold]
    pub fn raise_as_it_is(&self, exception: Value) -> Raised {
        let mut causes =
            std::iter::successors(self.error.get().non_nil(), |&cause| self.ivar(cause, "cause").non_nil());
        if self.find_ivar(exception, "cause").is_none() && causes.all(|cause| cause != exception) {
            self.init_ivar(exception, "cause", self.error.get());
        }
        self.unwind(Unwind::Exception(exception))
    }

    /// Raises a new exception.
    #[cold]
    pub fn error(&self, class: Class, message: impl AsRef<[u8]>) -> Raised {
        self.error_with(class, message, &[])
    }

    /// Raises a new exception that has more hidden variables.
    #[cold]
    pub fn error_with(&self, class: Class, message: impl AsRef<[u8]>, details: &[(&'static str, Value)]) -> Raised {
        let exception = self.new_exception(class, message);
        details.iter().for_each(|&(name, value)| self.init_ivar(exception, name, value));
        self.raise(exception)
    }

    /// Raises `NameError`.
    pub fn name_error(&self, receiver: Value, name: impl Into<Value>, message: impl AsRef<[u8]>) -> Raised {
        self.error_with(self.classes.name_error, message, &[("name", name.into()), ("receiver", receiver)])
    }

    /// Raises `FrozenError`.
    pub fn frozen_error(&self, receiver: Value, message: impl AsRef<[u8]>) -> Raised {
        self.error_with(self.classes.frozen_error, message, &[("receiver", receiver)])
    }

    /// Raises `LocalJumpError`.
    pub fn local_jump_error(&self, message: &str, reason: &'static str, value: Value) -> Raised {
        self.error_with(
            self.classes.local_jump_error,
            message,
            &[("@exit_value", value), ("@reason", self.symbol(reason).value())],
        )
    }

    /// Raises the `TypeError` for an argument that cannot be converted at all.
    pub fn wrong_type(&self, value: Value, expected: &str) -> Raised {
        self.type_error(format!("wrong argument type {} (expected {expected})", self.type_name(value)))
    }

    /// `nil`, `true`, `false`, or the name of the value's class.
    pub fn type_name(&self, value: Value) -> String {
        if matches!(value, Value::NIL | Value::TRUE | Value::FALSE) {
            format!("{value:?}")
        } else {
            self.class_name(value)
        }
    }

    /// Such as `an instance of Foo`, or `class Foo`.
    pub fn describe_receiver(&self, value: Value) -> String {
        match value.as_class() {
            _ if matches!(value, Value::NIL | Value::TRUE | Value::FALSE) => self.type_name(value),
            _ if value == self.main => "main".into(),
            Some(class) => {
                format!("{} {}", if class.is_module() { "module" } else { "class" }, self.name_for_message(class))
            }
            None if self.class_of(value).attached().is_some() => self.describe(value),
            None => format!("an instance of {}", self.name_for_message(self.class_of(value))),
        }
    }

    /// A class's own idea of its name, if it has one.
    pub(crate) fn name_for_message(&self, class: Class) -> String {
        let ask = |method| {
            self.find_method(self.class_of(class), method).filter(|method| !method.is_core)?;
            self.call(class, method, &[]).map_err(|raised| self.take_unwind(raised)).ok()?.as_string()
        };
        let name = ask("name").or(class.name).or_else(|| ask("inspect"));
        name.map_or_else(|| self.module_name(class), |name| name.to_string())
    }

    /// Raises the error for a call that found no method.
    pub fn missing_method(&self, receiver: Value, name: Symbol, why: Missing, args: &[Value]) -> Raised {
        let (text, mut whom) = (name.text(self), self.describe_receiver(receiver));
        if receiver == self.main && why != Missing::Variable {
            whom += ":Object";
        }
        let message = match why {
            Missing::Method => format!("undefined method '{text}' for {whom}"),
            Missing::Private => format!("private method '{text}' called for {whom}"),
            Missing::Protected => format!("protected method '{text}' called for {whom}"),
            Missing::Super => format!("super: no superclass method '{text}' for {whom}"),
            Missing::Variable => {
                return self.name_error(
                    receiver,
                    name,
                    format!("undefined local variable or method '{text}' for {whom}"),
                );
            }
        };
        let details = [("name", name.value()), ("receiver", receiver), ("args", self.array(args).value())];
        self.error_with(self.classes.no_method_error, message, &details)
    }

    /// Raises `ArgumentError` unless the count of arguments is in range.
    #[inline(always)]
    pub fn check_arity(&self, given: usize, least: usize, most: Option<usize>) -> Result<()> {
        #[cold]
        fn refuse(vm: &Vm, given: usize, least: usize, most: Option<usize>) -> Raised {
            vm.argument_error(arity_complaint(given, least, most))
        }
        if given < least || most.is_some_and(|most| given > most) {
            Err(refuse(self, given, least, most))
        } else {
            Ok(())
        }
    }

    /// Call this before changing an object. It raises `FrozenError`, or warns of changing a string literal.
    #[inline(always)]
    pub fn check_frozen(&self, object: impl Into<Value>) -> Result<()> {
        let object = object.into();
        match object.cell() {
            Some(cell) if !cell.has(Flags::FROZEN | Flags::CHILLED) => Ok(()),
            _ => self.refuse_change(object),
        }
    }

    #[cold]
    fn refuse_change(&self, object: Value) -> Result<()> {
        if let Some(cell) = object.cell().filter(|cell| cell.has(Flags::CHILLED)) {
            cell.clear(Flags::CHILLED);
            if let Some(name) = object.as_string().filter(|_| cell.has(Flags::SYMBOL_NAME)) {
                return self.warn_deprecated(format!("string returned by :{name}.to_s will be frozen in the future"));
            }
            return self.warn_deprecated(
                "literal string will be frozen in the future (run with --debug-frozen-string-literal for more information)",
            );
        }
        let shown = self.guard_recursion("frozen", [object; 2], || Ok(self.inspect(object)?.to_string()))?;
        let class = self.module_name(self.class_of(object));
        Err(self.frozen_error(object, format!("can't modify frozen {class}: {}", shown.as_deref().unwrap_or("..."))))
    }
}
