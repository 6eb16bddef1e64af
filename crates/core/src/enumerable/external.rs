//! External iteration: `next` and `peek` run `each` in a fiber, which pauses at every element.

use vernacular_vm::NativeProc;

use super::{enumerator::Enumerator, pack};
use crate::{prelude::*, support::copy};

/// How far an external iteration has got.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    fiber: Option<Value>,
    /// The values that have been yielded and not yet taken.
    pending: Option<Array>,
    /// What the paused `yield` will return.
    fed: Option<Value>,
    /// What `each` returned, once it has.
    result: Option<Value>,
}

impl Cursor {
    pub fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&((self.fiber, self.pending), (self.fed, self.result)));
    }

    pub fn has_started(&self) -> bool {
        self.fiber.is_some()
    }
}

fn run_to_end(vm: &Vm, enumerator: Value, _: Args, _: Block) -> Result {
    let enumerator: Enumerator = vm.convert(enumerator)?;
    let pause = |vm: &Vm, enumerator: Value, values: Args, _| {
        vm.call(vm.classes.fiber, "yield", &[vm.array(&values).value()])?;
        Ok(vm.convert::<Enumerator>(enumerator)?.edit().cursor.fed.take().into())
    };
    let block = vm.native_proc(NativeProc { function: pause, data: enumerator.value(), arity: -1 }, false);
    let result = vm.call_with(enumerator, "each", Args::default(), block.into())?;
    enumerator.edit().cursor = Cursor { result: Some(result), ..Cursor::default() };
    Ok(Value::NIL)
}

/// The next values, which stay pending.
fn look_ahead(vm: &Vm, this: Enumerator) -> Result<Array> {
    vm.check_frozen(this)?;
    loop {
        if let Some(values) = this.cursor.pending {
            return Ok(values);
        }
        if let Some(result) = this.cursor.result {
            return Err(vm.error_with(vm.classes.stop_iteration, "iteration reached an end", &[("result", result)]));
        }
        // A fiber that an exception has ended is replaced, so the iteration starts again.
        let fiber = match this.cursor.fiber {
            Some(fiber) if vm.call(fiber, "alive?", &[])?.is_truthy() => fiber,
            _ => {
                let body = vm.native_proc(NativeProc { function: run_to_end, data: this.value(), arity: -1 }, false);
                vm.instantiate(vm.classes.fiber, Args::default(), body.into())?
            }
        };
        this.edit().cursor.fiber = Some(fiber);
        let values = vm.call(fiber, "resume", &[])?;
        if this.cursor.result.is_none() {
            this.edit().cursor.pending = Some(values.as_array().unwrap_or_else(|| vm.array(&[values])));
        }
    }
}

#[method(Enumerator, "peek_values")]
fn peek_values(vm: &Vm, this: Enumerator) -> Result<Array> {
    Ok(copy(vm, look_ahead(vm, this)?))
}

#[method(Enumerator, "peek")]
fn peek(vm: &Vm, this: Enumerator) -> Result {
    Ok(pack(vm, look_ahead(vm, this)?.as_slice()))
}

#[method(Enumerator, "next_values")]
fn next_values(vm: &Vm, this: Enumerator) -> Result<Array> {
    look_ahead(vm, this).inspect(|_| this.edit().cursor.pending = None)
}

#[method(Enumerator, "next")]
fn next(vm: &Vm, this: Enumerator) -> Result {
    Ok(pack(vm, next_values(vm, this)?.as_slice()))
}

#[method(Enumerator, "feed")]
fn feed(vm: &Vm, this: Enumerator, value: Value) -> Result<()> {
    vm.check_frozen(this)?;
    if this.cursor.fed.is_some() {
        return Err(vm.type_error("feed value already set"));
    }
    this.edit().cursor.fed = Some(value);
    Ok(())
}

#[method(Enumerator, "rewind")]
fn rewind(vm: &Vm, this: Enumerator) -> Result<Enumerator> {
    vm.check_frozen(this)?;
    vm.try_call(this.call(vm)?.receiver, "rewind", &[])?;
    Ok(enumerator_restart(vm, this))
}

/// Forgets how far an external iteration has got.
#[primitive]
fn enumerator_restart(_: &Vm, this: Enumerator) -> Enumerator {
    this.edit().cursor = Cursor::default();
    this
}
