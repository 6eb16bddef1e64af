//! `Method` and `UnboundMethod`.

use vernacular_vm::{HostedFn, Method, MethodBody, NativeProc, NativeProcFn, Visibility};

use super::signature::Body;
use crate::{prelude::*, support::copying::Copying};

/// The inside of a `Method` or an `UnboundMethod`.
#[derive(Clone, Copy)]
pub struct MethodObject {
    /// What it calls.
    pub method: Method,
    /// `None` if it is unbound.
    pub receiver: Option<Value>,
    /// The class in which it was looked up.
    class: Class,
}

impl Native for MethodObject {
    const NAME: &'static str = "Method";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.method, (self.receiver, self.class)));
    }
}

type This = Gc<MethodObject>;

impl MethodObject {
    fn wrap(self, vm: &Vm) -> This {
        vm.wrap(if self.receiver.is_some() { vm.classes.method } else { vm.classes.unbound_method }, self)
    }
}

fn check_public(vm: &Vm, class: Class, method: Method) -> Result<Method> {
    let visibility = match method.visibility {
        Visibility::Public => return Ok(method),
        Visibility::Protected => "protected",
        Visibility::Private => "private",
    };
    let (name, kind) = (method.name.text(vm), if class.is_module() { "module" } else { "class" });
    let message = format!("method '{name}' for {kind} '{}' is {visibility}", vm.module_name(class));
    Err(vm.name_error(class.value(), method.name, message))
}

/// An object's method. One that it only promises, by `respond_to_missing?`, calls `method_missing`.
fn look_up(vm: &Vm, object: Value, name: Symbol, include_private: bool) -> Result<This> {
    let class = vm.class_of(object);
    let found = vm.find_for_caller(class, name);
    let method = match found.filter(|method| include_private || method.visibility == Visibility::Public) {
        Some(method) => method,
        None if vm.has_method(object, name, include_private)? => {
            let function: HostedFn = |vm, this, name, args, block| {
                args.with_prefix(vm, &[name], |args| vm.call_with(this, "method_missing", args, block))
            };
            vm.new_method(
                class,
                name,
                MethodBody::Hosted { function, data: name.value(), arity: -1 },
                Visibility::Public,
            )
        }
        None => match found {
            Some(hidden) => check_public(vm, class, hidden)?,
            None => return Err(vm.undefined_method_in(class, name)),
        },
    };
    Ok(MethodObject { method, receiver: Some(object), class }.wrap(vm))
}

#[method(Kernel, "method")]
fn method(vm: &Vm, this: Value, ToSymbol(name): ToSymbol) -> Result<This> {
    look_up(vm, this, name, true)
}

#[method(Kernel, "public_method")]
fn public_method(vm: &Vm, this: Value, ToSymbol(name): ToSymbol) -> Result<This> {
    look_up(vm, this, name, false)
}

#[method(Kernel, "singleton_method")]
fn singleton_method(vm: &Vm, this: Value, ToSymbol(name): ToSymbol) -> Result<This> {
    let class = vm.class_of(this);
    let is_own = |method: &Method| class.attached().is_some() && class.chain().any(|module| module == method.owner);
    match vm.find_method(class, name).filter(is_own) {
        Some(method) => Ok(MethodObject { method, receiver: Some(this), class }.wrap(vm)),
        None => {
            let message = format!("undefined singleton method '{}' for {}", name.text(vm), vm.inspect(this)?);
            Err(vm.name_error(this, name, message))
        }
    }
}

#[method(Module, "instance_method")]
fn instance_method(vm: &Vm, class: Class, ToSymbol(name): ToSymbol) -> Result<This> {
    let method = vm.find_for_caller(class, name).ok_or_else(|| vm.undefined_method_in(class, name))?;
    Ok(MethodObject { method, receiver: None, class }.wrap(vm))
}

#[method(Module, "public_instance_method")]
fn public_instance_method(vm: &Vm, class: Class, name: ToSymbol) -> Result<This> {
    let unbound = instance_method(vm, class, name)?;
    check_public(vm, class, unbound.method).map(|_| unbound)
}

#[method(Method, "call", "[]", "===")]
fn call(vm: &Vm, this: This, args: Args, block: Block) -> Result {
    vm.safepoint()?;
    vm.invoke(this.method, this.receiver.unwrap_or_default(), args, block)
}

#[method(Method, "to_proc")]
pub(super) fn to_proc(vm: &Vm, this: This) -> Result<Proc> {
    let function: NativeProcFn = |vm, method, args, block| call(vm, vm.convert(method)?, args, block);
    Ok(vm.native_proc(NativeProc { function, data: this.value(), arity: arity(vm, this)? }, true))
}

#[method(Method, "receiver")]
fn receiver(_: &Vm, this: This) -> Option<Value> {
    this.receiver
}

#[method(Method, "unbind")]
fn unbind(vm: &Vm, this: This) -> This {
    MethodObject { receiver: None, ..*this }.wrap(vm)
}

fn bound_to(vm: &Vm, unbound: This, object: Value) -> Result<MethodObject> {
    let (mut method, class) = (unbound.method, vm.class_of(object));
    let owner = match method.owner.kind {
        vernacular_vm::ClassKind::Refinement(target) => target,
        _ => method.owner,
    };
    if !owner.is_module() && !class.inherits(owner) {
        return Err(vm.type_error(match owner.attached() {
            Some(_) => "singleton method called for a different object".into(),
            None => format!("bind argument must be an instance of {}", vm.module_name(owner)),
        }));
    }
    if owner.is_module() && !class.inherits(unbound.class) {
        // Its `super` must not go on from the class in which it was found.
        method = owner.own_method(method.name).filter(|own| own.serial == method.serial).unwrap_or(method);
    }
    Ok(MethodObject { method, receiver: Some(object), class })
}

#[method(UnboundMethod, "bind")]
fn bind(vm: &Vm, this: This, object: Value) -> Result<This> {
    Ok(bound_to(vm, this, object)?.wrap(vm))
}

#[method(UnboundMethod, "bind_call")]
fn bind_call(vm: &Vm, this: This, object: Value, args: Args, block: Block) -> Result {
    vm.safepoint()?;
    vm.invoke(bound_to(vm, this, object)?.method, object, args, block)
}

#[method(Method, "name")]
#[method(UnboundMethod, "name")]
fn name(_: &Vm, this: This) -> Symbol {
    this.method.name
}

#[method(Method, "original_name")]
#[method(UnboundMethod, "original_name")]
fn original_name(_: &Vm, this: This) -> Symbol {
    this.method.original_name
}

#[method(Method, "owner")]
#[method(UnboundMethod, "owner")]
fn owner(_: &Vm, this: This) -> Class {
    this.method.owner
}

#[method(Method, "arity")]
#[method(UnboundMethod, "arity")]
fn arity(vm: &Vm, this: This) -> Result<i32> {
    Body::of_method(vm, this.method)?.arity(vm)
}

#[method(Method, "parameters")]
#[method(UnboundMethod, "parameters")]
fn parameters(vm: &Vm, this: This) -> Result<Array> {
    Body::of_method(vm, this.method)?.parameters(vm, true)
}

#[method(Method, "source_location")]
#[method(UnboundMethod, "source_location")]
fn source_location(vm: &Vm, this: This) -> Result<Option<Array>> {
    Body::of_method(vm, this.method)?.source_location(vm)
}

#[method(Method, "super_method")]
#[method(UnboundMethod, "super_method")]
fn super_method(vm: &Vm, this: This) -> Option<This> {
    Some(MethodObject { method: vm.find_super_method(this.class, this.method)?, ..*this }.wrap(vm))
}

/// What a method shares with the others that do the same.
#[derive(PartialEq, Hash)]
enum Definition {
    Serial(u32),
    Function(usize),
    Data(Value),
    Attribute(Symbol, bool),
    Block(Option<vernacular_vm::Code>, *mut Value),
}

fn definition(vm: &Vm, method: Method) -> Definition {
    match &method.body {
        MethodBody::Builtin(builtin) => Definition::Function(builtin.function as usize),
        MethodBody::Hosted { data, .. } if data.as_symbol().is_some() || data.as_proc().is_some() => {
            Definition::Data(*data)
        }
        MethodBody::Reader(attribute) => Definition::Attribute(attribute.name, false),
        MethodBody::Writer(attribute) => Definition::Attribute(attribute.name, true),
        MethodBody::CallProc => Definition::Data(Value::NIL),
        MethodBody::Bytecode(closure) => match vm.new_proc(vm.classes.proc, *closure, None).env(vm) {
            Some(env) => Definition::Block(closure.code, env.registers()),
            None => Definition::Serial(method.serial),
        },
        _ => Definition::Serial(method.serial),
    }
}

#[method(Method, "==", "eql?")]
#[method(UnboundMethod, "==", "eql?")]
fn equals(vm: &Vm, this: This, other: Value) -> bool {
    other.downcast::<MethodObject>().is_some_and(|other| {
        this.receiver == other.receiver
            && (this.method.owner == other.method.owner || this.method.definer() == other.method.definer())
            && definition(vm, this.method) == definition(vm, other.method)
    })
}

#[method(Method, "hash")]
#[method(UnboundMethod, "hash")]
fn hash(vm: &Vm, this: This) -> Value {
    vm.hash_of((this.receiver, definition(vm, this.method)))
}

#[method(Method, "dup")]
#[method(UnboundMethod, "dup")]
fn dup(vm: &Vm, this: This) -> Result {
    Copying::Dup.fill(vm, this.wrap(vm), this)
}

#[method(Method, "clone")]
#[method(UnboundMethod, "clone")]
fn clone(vm: &Vm, this: This) -> Result {
    Copying::Clone { freeze: None }.fill(vm, this.wrap(vm), this)
}

/// The part of `inspect` before the name, such as `Array(Kernel)#`.
fn describe_home(vm: &Vm, this: This) -> Result<String> {
    let definer = this.method.definer();
    let Some(receiver) = this.receiver else { return Ok(format!("{}#", vm.inspect(definer)?)) };
    Ok(match definer.attached() {
        Some(attached) if attached == receiver => format!("{}.", vm.inspect(receiver)?),
        Some(attached) => format!("{}({}).", vm.inspect(receiver)?, vm.inspect(attached)?),
        None => {
            let class = if receiver.as_class().is_some() { this.class } else { this.class.real() };
            let origin = if class == definer { String::new() } else { format!("({})", vm.inspect(definer)?) };
            format!("{}{origin}#", vm.inspect(class)?)
        }
    })
}

#[method(Method, "inspect", "to_s")]
#[method(UnboundMethod, "inspect", "to_s")]
fn inspect(vm: &Vm, this: This) -> Result<String> {
    let (method, body) = (this.method, Body::of_method(vm, this.method)?);
    let mut text = format!("#<{}: {}{}", vm.class_name(this), describe_home(vm, this)?, method.name.text(vm));
    if method.name != method.original_name {
        text += &format!("({})", method.original_name.text(vm));
    }
    let place = body.place(vm)?.map(|(path, line)| format!(" {path}:{line}")).unwrap_or_default();
    Ok(format!("{text}({}){place}>", body.describe_parameters(vm)?))
}
