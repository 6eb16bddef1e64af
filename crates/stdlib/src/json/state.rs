//! `JSON::State`: the generator's options, and how deep it is.

use vernacular_core::prelude::*;
use vernacular_vm::Allocator;

use super::{DEFAULT_NESTING, each_option, nesting_limit};

#[derive(Clone, Default)]
pub(super) struct State {
    pub indent: Vec<u8>,
    pub space: Vec<u8>,
    pub space_before: Vec<u8>,
    pub object_nl: Vec<u8>,
    pub array_nl: Vec<u8>,
    /// Turns an object that strict JSON cannot hold into one that it can.
    pub as_json: Option<Value>,
    pub allow_nan: bool,
    pub ascii_only: bool,
    pub script_safe: bool,
    pub strict: bool,
    /// `None` allows them with a warning.
    pub allow_duplicate_key: Option<bool>,
    pub max_nesting: i64,
    pub depth: i64,
    buffer_initial_length: i64,
}

impl Native for State {
    const NAME: &'static str = "JSON::State";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.as_json);
    }
}

fn initial() -> State {
    State { max_nesting: DEFAULT_NESTING, buffer_initial_length: 1024, ..State::default() }
}

#[setup]
fn define_state(vm: &Vm) -> Result<()> {
    vm.define_module("JSON::Ext::Generator");
    let class = vm.define_class("JSON::Ext::Generator::State", vm.classes.object);
    class.edit().allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, initial()).value()));
    Ok(())
}

#[method(JSON::Ext::Generator::State, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Gc<State>, original: Gc<State>) -> Result<Gc<State>> {
    vm.check_frozen(this)?;
    *this.edit() = original.data().clone();
    Ok(this)
}

#[primitive]
fn json_configure(vm: &Vm, this: Gc<State>, options: Value) -> Result<Gc<State>> {
    vm.check_frozen(this)?;
    each_option(vm, options, |name, value| {
        let on = value.is_truthy();
        let text = || Ok(if on { vm.convert::<Str>(value)?.bytes().to_vec() } else { Vec::new() });
        match name {
            b"indent" => this.edit().indent = text()?,
            b"space" => this.edit().space = text()?,
            b"space_before" => this.edit().space_before = text()?,
            b"object_nl" => this.edit().object_nl = text()?,
            b"array_nl" => this.edit().array_nl = text()?,
            b"as_json" => this.edit().as_json = on.then(|| vm.call(value, "to_proc", &[])).transpose()?,
            b"allow_nan" => this.edit().allow_nan = on,
            b"ascii_only" => this.edit().ascii_only = on,
            b"script_safe" | b"escape_slash" => this.edit().script_safe = on,
            b"strict" => this.edit().strict = on,
            b"allow_duplicate_key" => this.edit().allow_duplicate_key = Some(on),
            b"max_nesting" => this.edit().max_nesting = nesting_limit(vm, value)?,
            b"depth" => this.edit().depth = nesting_limit(vm, value)?,
            b"buffer_initial_length" if on && vm.to_i64(value)? > 0 => {
                this.edit().buffer_initial_length = vm.to_i64(value)?;
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(this)
}

#[primitive]
fn json_option(vm: &Vm, this: Gc<State>, name: Symbol) -> Value {
    let text = |bytes: &[u8]| vm.string(bytes).frozen().value();
    match name.bytes(vm) {
        b"indent" => text(&this.indent),
        b"space" => text(&this.space),
        b"space_before" => text(&this.space_before),
        b"object_nl" => text(&this.object_nl),
        b"array_nl" => text(&this.array_nl),
        b"as_json" => this.as_json.unwrap_or(Value::FALSE),
        b"allow_nan" => this.allow_nan.into(),
        b"ascii_only" => this.ascii_only.into(),
        b"script_safe" | b"escape_slash" => this.script_safe.into(),
        b"strict" => this.strict.into(),
        b"allow_duplicate_key" => this.allow_duplicate_key.into(),
        b"max_nesting" => vm.integer(this.max_nesting),
        b"depth" => vm.integer(this.depth),
        b"buffer_initial_length" => vm.integer(this.buffer_initial_length),
        _ => Value::NIL,
    }
}
