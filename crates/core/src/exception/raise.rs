//! `raise`.

use vernacular_vm::{Backtrace, Unwind};

use crate::prelude::*;

/// Takes the running builtin off the top of a backtrace that was made in it.
fn drop_own_frame(backtrace: Gc<Backtrace>) {
    if backtrace.0.first().is_some_and(|location| location.is_builtin) {
        backtrace.edit().0.remove(0);
    }
}

/// Makes an error that the running builtin has just raised seem to come from its caller.
pub fn without_own_frame(vm: &Vm, raised: Raised) -> Raised {
    let unwind = vm.take_unwind(raised);
    if let Unwind::Exception(error) = unwind {
        vm.ivar(error, "backtrace_locations").downcast().into_iter().for_each(drop_own_frame);
    }
    vm.unwind(unwind)
}

fn build(vm: &Vm, args: Args) -> Result {
    vm.check_arity(args.len(), 0, Some(3))?;
    let Some((&first, rest)) = (*args).split_first() else {
        let fresh = || vm.new_exception(vm.classes.runtime_error, "");
        return Ok(vm.current_error().non_nil().unwrap_or_else(fresh));
    };
    if rest.is_empty()
        && !vm.is_a(first, vm.classes.exception)
        && let Some(message) = vm.try_str(first)?
    {
        return vm.instantiate(vm.classes.runtime_error, [message.value()][..].into(), Block::NONE);
    }
    if !vm.responds_to(first, "exception", true)? {
        return Err(vm.type_error("exception class/object expected"));
    }
    let exception = vm.call(first, "exception", &rest[..rest.len().min(1)])?;
    if !vm.is_a(exception, vm.classes.exception) {
        return Err(vm.type_error("exception object expected"));
    }
    if let Some(&backtrace) = rest.get(1) {
        vm.call(exception, "set_backtrace", &[backtrace])?;
    }
    Ok(exception)
}

fn set_cause(vm: &Vm, exception: Value, cause: Value) -> Result<()> {
    if !cause.is_nil() && !vm.is_a(cause, vm.classes.exception) {
        return Err(vm.type_error("exception object expected"));
    }
    if cause != exception && !(cause.is_nil() && vm.find_ivar(exception, "cause").is_some()) {
        let mut causes = std::iter::successors(cause.non_nil(), |&cause| vm.ivar(cause, "cause").non_nil());
        if causes.any(|earlier| earlier == exception) {
            return Err(vm.argument_error("circular causes"));
        }
        vm.init_ivar(exception, "cause", cause);
    }
    Ok(())
}

/// The exception that `raise` makes of these arguments, with its `cause:` if they name one.
pub fn exception_from(vm: &Vm, args: Args) -> Result {
    let keywords = args.last().and_then(|last| last.as_hash()).filter(|_| args.has_keywords());
    let Some(cause) = keywords.map_or(Ok(None), |keywords| keywords.remove(vm, vm.symbol("cause")))? else {
        return build(vm, args);
    };
    let args = Args::new(&args, true);
    if args.is_empty() {
        return Err(vm.argument_error("only cause is given with no arguments"));
    }
    let exception = build(vm, args)?;
    set_cause(vm, exception, cause).map(|()| exception)
}

#[method(Kernel, "raise", "fail", module_function)]
fn raise(vm: &Vm, _: Value, args: Args) -> Result {
    raise_with(vm, exception_from(vm, args)?, drop_own_frame)
}

/// Raises an exception that another thread or fiber has sent.
pub fn raise_received(vm: &Vm, exception: Value) -> Result {
    raise_with(vm, exception, drop)
}

fn raise_with(vm: &Vm, exception: Value, trim: fn(Gc<Backtrace>)) -> Result {
    if !super::backtrace::has_backtrace(vm, exception)? {
        let backtrace = vm.backtrace();
        trim(backtrace);
        super::backtrace::set_locations(vm, exception, backtrace);
        if vm.find_method(vm.class_of(exception), "set_backtrace").is_some_and(|method| !method.is_core) {
            vm.call(exception, "set_backtrace", &[vm.call(exception, "backtrace", &[])?])?;
        }
    }
    Err(vm.raise_as_it_is(exception))
}
