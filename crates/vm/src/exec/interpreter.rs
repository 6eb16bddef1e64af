//! The interpreter. One run of [`run`] is one Ruby frame, so any callee may be interpreted, compiled or Rust.
#![allow(unsafe_code)]

use std::slice;

use vernacular_bytecode::{BlockArg, CallKind, FunctionKind, Op, Reg, Singleton, Span};

use super::frame::Frame;
use crate::{
    Block, Env, Result, Unwind, Value, Vm,
    class::lookup::SET_INDEX_BIT,
    code::{Instruction, Linked, site::Seen},
    jit::Resume,
};

/// The registers of the running function. They move when a Proc takes them, so they are fetched again after any call.
#[derive(Clone, Copy)]
struct Registers(*mut Value);

impl Registers {
    #[inline(always)]
    fn of(env: Env) -> Registers {
        Registers(env.current().registers())
    }

    #[inline(always)]
    fn get(self, reg: Reg) -> Value {
        // SAFETY: the verifier checked each register against the count that the environment was made with.
        unsafe { *self.0.add(reg.index()) }
    }

    #[inline(always)]
    fn set(self, reg: Reg, value: Value) {
        // SAFETY: as in `get`. A running environment needs no barrier.
        unsafe { *self.0.add(reg.index()) = value };
    }

    #[inline(always)]
    fn span<'a>(self, span: Span) -> &'a [Value] {
        // SAFETY: as in `get`.
        unsafe { slice::from_raw_parts(self.0.add(span.first.index()), span.count as usize) }
    }
}

/// The value of [`Op::Load`].
#[inline(always)]
pub fn singleton(vm: &Vm, which: Singleton) -> Value {
    match which {
        Singleton::Nil => Value::NIL,
        Singleton::True => Value::TRUE,
        Singleton::False => Value::FALSE,
        Singleton::Object => vm.classes.object.value(),
        Singleton::StandardError => vm.classes.standard_error.value(),
    }
}

/// Runs a function to its end.
///
/// # Safety
/// The environment's registers are all filled, `start` is within its code, and `caller` is the innermost frame.
pub unsafe fn run(vm: &Vm, env: Env, start: Resume, caller: *const Frame) -> Result {
    let linked = env.code().linked();
    let first = linked.instructions.as_ptr();
    let mut ip = first.wrapping_add(start.pc as usize);
    let frame = Frame { caller, place: (ip as usize).into(), env: Some(env).into() };
    vm.frame.set(&frame);
    let mut unwinding = start.unwinding || vm.safepoint().is_err();
    let result = loop {
        if !unwinding {
            // SAFETY: `ip` is one of the instructions.
            match unsafe { execute(vm, env, &frame, ip) } {
                Ok(value) => break Ok(value),
                Err(_) => ip = frame.place.get() as *const Instruction,
            }
        }
        match handle(vm, env, linked, linked.pc_of(ip)) {
            Handled::Continue(pc) => (ip, unwinding) = (first.wrapping_add(pc), false),
            Handled::Leave(result) => break result,
        }
    };
    env.finish();
    vm.frame.set(caller);
    result
}

/// Runs instructions until one returns or raises. If it raises, the frame's place says which.
#[inline(always)]
unsafe fn execute(vm: &Vm, env: Env, frame: &Frame, mut ip: *const Instruction) -> Result {
    let code = env.code();
    let linked = code.linked();
    let first = linked.instructions.as_ptr();
    let redefinable = if code.source.is_core { 0 } else { u32::MAX };
    let mut regs = Registers::of(env);
    loop {
        // SAFETY: the verifier checked every jump, and that control cannot run off the end.
        let at = unsafe { &*ip };
        // Does something that may raise, look at the frame, or move the registers.
        macro_rules! call_out {
            ($action:expr) => {{
                frame.place.set(ip as usize);
                let result = $action?;
                regs = Registers::of(env);
                result
            }};
        }
        macro_rules! jump_if {
            ($condition:expr, $target:expr) => {
                if $condition {
                    ip = first.wrapping_add($target.index());
                    continue;
                }
            };
        }
        match at.op {
            Op::Move { dst, src } => regs.set(dst, regs.get(src)),
            Op::Load { dst, value } => regs.set(dst, singleton(vm, value)),
            Op::LoadInt { dst, value } => regs.set(dst, Value::fixnum(value.into())),
            Op::LoadLiteral { dst, literal } => regs.set(dst, linked.literals[literal.index()]),
            Op::LoadOnce { dst, slot, done } => {
                let value = linked.once[slot.index()].get().if_set().inspect(|&value| regs.set(dst, value));
                jump_if!(value.is_some(), done);
            }
            Op::GetOuter { dst, local } => regs.set(dst, Registers(env.owner_of(local).registers()).get(local.reg)),
            Op::SetOuter { local, src } => {
                let owner = env.owner_of(local);
                Registers(owner.registers()).set(local.reg, regs.get(src));
                owner.cell().note_store(regs.get(src));
            }
            Op::GetIvar { dst, .. } => regs.set(dst, vm.get_ivar_at(linked.variable(at), regs.get(Reg::SELF))),
            Op::SetIvar { src, .. } => {
                call_out!(vm.set_ivar_at(linked.variable(at), regs.get(Reg::SELF), regs.get(src)))
            }
            Op::GetConst { dst, .. } => {
                let value = call_out!(vm.get_constant_at(code, linked.constant(at), None));
                regs.set(dst, value);
            }
            Op::NewArray { dst, items } => regs.set(dst, vm.array(regs.span(items)).value()),
            Op::Binary { operator, dst, lhs, rhs } => {
                let (lhs, rhs) = (regs.get(lhs), regs.get(rhs));
                let is_intact = vm.redefined_operators.get() & redefinable & 1 << operator as u32 == 0;
                let value = match if is_intact { vm.operate(at, operator, lhs, rhs) } else { None } {
                    Some(value) => value,
                    None => call_out!(vm.call_operator(linked, at, &[lhs, rhs], regs.get(Reg::SELF))),
                };
                regs.set(dst, value);
            }
            Op::SetIndex { receiver, index, src } => {
                let values = [regs.get(receiver), regs.get(index), regs.get(src)];
                let is_intact = vm.redefined_operators.get() & redefinable & SET_INDEX_BIT == 0;
                if !(is_intact && vm.store_element(at, values[0], values[1], values[2])) {
                    call_out!(vm.call_operator(linked, at, &values, regs.get(Reg::SELF)));
                }
            }
            Op::Call { dst, args, .. } => {
                let value = call_out!(call(vm, env, linked, at, regs.span(args)));
                regs.set(dst, value);
            }
            Op::Loop {} => {
                let counter = vm.loop_counter(env);
                counter.loop_countdown.set(counter.loop_countdown.get().wrapping_sub(1));
                if counter.loop_countdown.get() < 0 || at.has_seen(Seen::LOOP_ENTRY) || vm.interrupts.is_pending() {
                    match call_out!(vm.at_loop(env, frame, linked.pc_of(ip))) {
                        AtLoop::Continue => {}
                        AtLoop::Finished(value) => return Ok(value),
                        AtLoop::Resume(pc) => {
                            ip = first.wrapping_add(pc);
                            continue;
                        }
                    }
                }
            }
            Op::Jump { target } => jump_if!(true, target),
            Op::JumpIf { cond, target } => jump_if!(regs.get(cond).is_truthy(), target),
            Op::JumpUnless { cond, target } => jump_if!(!regs.get(cond).is_truthy(), target),
            Op::JumpIfNil { cond, target } => jump_if!(regs.get(cond).is_nil(), target),
            Op::JumpIfGiven { param, target } => {
                jump_if!(regs.get(param) != Value::UNSET, target);
                regs.set(param, Value::NIL);
            }
            Op::Return { src } => return Ok(regs.get(src)),
            _ => call_out!(step(vm, env, at)),
        }
        ip = ip.wrapping_add(1);
    }
}

#[inline(always)]
fn call(vm: &Vm, env: Env, linked: &Linked, at: &Instruction, values: &[Value]) -> Result {
    let site = linked.call(at);
    at.note(Seen::receiver(vm, values[0]) | values.get(1).map_or(0, |&first| Seen::argument(first)));
    if let Some(proc) = values[0].as_proc() {
        site.note_callee(proc.into());
    }
    if site.block == BlockArg::None
        && matches!(site.kind, CallKind::Public | CallKind::Private | CallKind::Variable | CallKind::Primitive)
    {
        vm.call_at(site, values, Block::NONE, env.this())
    } else {
        call_with_block(vm, env.current(), site, values)
    }
}

#[inline(never)]
fn call_with_block(vm: &Vm, env: Env, site: &crate::code::site::CallSite, mut values: &[Value]) -> Result {
    let mut literal;
    let block = match site.block {
        _ if site.kind == CallKind::Yield => env.block(),
        BlockArg::Param(local) if site.kind == CallKind::BlockParam => env.owner_of(local).layout().block,
        BlockArg::Literal(child) => {
            literal = env.closure(env.code().child(vm, child, FunctionKind::Block));
            env.set_open_block(literal.code);
            // SAFETY: the closure outlives the call.
            unsafe { Block::of(&raw mut literal) }
        }
        other => vm.passed_block(env, other, values[values.len() - 1])?,
    };
    if site.block == BlockArg::Value {
        values = &values[..values.len() - 1];
    }
    let is_super = matches!(site.kind, CallKind::Super | CallKind::ImplicitSuper);
    let result = vm.call_at(site, values, block, if is_super { env.method().into() } else { env.this() });
    env.set_open_block(None);
    result
}

/// Does a call, or one of the instructions that are too large or too rare to be in the loop. None of them jumps.
#[inline(never)]
pub fn step(vm: &Vm, env: Env, at: &Instruction) -> Result<()> {
    let (code, regs) = (env.code(), Registers::of(env));
    let linked = code.linked();
    let (dst, value) = match at.op {
        Op::NewString { dst, literal, chilled } => {
            (dst, vm.new_string(vm.convert(linked.literals[literal.index()])?, chilled))
        }
        Op::ToString { dst, src } => (dst, vm.stringify_at(linked.call(at), regs.get(src))?),
        Op::Interpolate { dst, parts } => (dst, vm.interpolate(regs.span(parts))?),
        Op::NewHash { dst, pairs } => (dst, vm.hash_from_pairs(regs.span(pairs))?),
        Op::NewRange { dst, low, high, exclusive } => {
            at.note(Seen::receiver(vm, regs.get(low)) | Seen::argument(regs.get(high)));
            (dst, vm.range(regs.get(low), regs.get(high), exclusive)?.value())
        }
        Op::NewLambda { dst, body } => (dst, vm.new_lambda(env, body)),
        Op::Splat { dst, src } => {
            at.note(Seen::receiver(vm, regs.get(src)));
            (dst, vm.splat(regs.get(src))?.value())
        }
        Op::Destructure { targets, src, before, rest } => {
            let is_short = regs.get(src).as_array().is_some_and(|array| array.len() < targets.count as usize);
            at.note(Seen::receiver(vm, regs.get(src)) | if is_short { Seen::UNUSUAL } else { 0 });
            return super::args::with_room(vm, targets.count as usize, |values| {
                vm.destructure(regs.get(src), before as usize, rest, values)?;
                targets
                    .indices()
                    .zip(values)
                    .for_each(|(index, value)| Registers::of(env).set(Reg(index as u16), *value));
                Ok(())
            });
        }
        Op::Call { dst, args, .. } => (dst, call(vm, env, linked, at, regs.span(args))?),
        Op::PeekBlockParam { dst, local } => {
            let owner = env.owner_of(local);
            let param = owner.raw_register(local.reg);
            (dst, if owner.layout().block.is_given() { param } else { param.if_set().unwrap_or_default() })
        }
        Op::GetBlockParam { dst, local } => (dst, vm.block_param(env, local)),
        Op::GetGlobal { dst, .. } => (dst, vm.global(at.symbol())?),
        Op::GetConstIn { dst, scope, .. } => {
            (dst, vm.get_constant_at(code, linked.constant(at), Some(regs.get(scope)))?)
        }
        Op::BlockGiven { dst } => (dst, env.block().is_given().into()),
        Op::RunBody { dst, module, body } => (dst, vm.run_body(code, regs.get(module), body)?),
        Op::SwapError { dst, src } => (dst, vm.swap_error(regs.get(src))),
        Op::StoreOnce { slot, src } => {
            linked.once[slot.index()].set(regs.get(src));
            code.cell().note_write();
            return Ok(());
        }
        Op::SetGlobal { src, .. } => return vm.set_global(at.symbol(), regs.get(src)),
        Op::DefineMethod { body, .. } => return vm.def(env, at.symbol(), body),
        Op::DefineSingletonMethod { object, body, .. } => {
            return vm.def_singleton(env, regs.get(object), at.symbol(), body);
        }
        Op::ReturnFromMethod { src } => return Err(vm.return_from_method(env, regs.get(src))),
        Op::Break { src } => return Err(vm.break_from_block(env.current(), regs.get(src))),
        Op::Rethrow { src } => return Err(vm.rethrow(regs.get(src))),
        Op::Move { .. }
        | Op::Load { .. }
        | Op::LoadInt { .. }
        | Op::LoadLiteral { .. }
        | Op::LoadOnce { .. }
        | Op::GetOuter { .. }
        | Op::SetOuter { .. }
        | Op::GetIvar { .. }
        | Op::SetIvar { .. }
        | Op::GetConst { .. }
        | Op::NewArray { .. }
        | Op::Binary { .. }
        | Op::SetIndex { .. }
        | Op::Loop {}
        | Op::Jump { .. }
        | Op::JumpIf { .. }
        | Op::JumpUnless { .. }
        | Op::JumpIfNil { .. }
        | Op::JumpIfGiven { .. }
        | Op::Return { .. } => unreachable!("{} is done in the loop", at.op.name()),
    };
    Registers::of(env).set(dst, value);
    Ok(())
}

enum Handled {
    Continue(usize),
    Leave(Result),
}

/// Decides what becomes of a function when the stack unwinds to it at `pc`.
#[cold]
fn handle(vm: &Vm, env: Env, linked: &Linked, pc: usize) -> Handled {
    env.set_open_block(None);
    if let Op::Call { dst, .. } = linked.instructions[pc].op
        && let Some(value) = vm.take_break(env)
    {
        Registers::of(env).set(dst, value);
        return Handled::Continue(pc + 1);
    }
    let mut covering =
        linked.function.handlers.iter().filter(|handler| (handler.start.index()..handler.end.index()).contains(&pc));
    if let Some(handler) = covering.find(|handler| handler.ensures || vm.is_raising()) {
        linked.instructions[handler.target.index()].note(Seen::CAUGHT);
        Registers::of(env).set(handler.caught, vm.catch());
        return Handled::Continue(handler.target.index());
    }
    Handled::Leave(match vm.unwind.get() {
        Some(Unwind::Return { target, value }) if target.current() == env.current() => {
            vm.unwind.take();
            Ok(value)
        }
        _ => Err(crate::Raised),
    })
}

/// What the interpreter does after a pause at the head of a loop.
pub(crate) enum AtLoop {
    Continue,
    /// Compiled code ran the rest of the function.
    Finished(Value),
    /// Compiled code ran as far as this instruction.
    Resume(usize),
}

impl Vm {
    /// Calls an operator's method, and notes the operands.
    #[inline(never)]
    pub fn call_operator(&self, linked: &Linked, at: &Instruction, values: &[Value], this: Value) -> Result {
        let is_inexact = matches!(at.op, Op::Binary { operator: vernacular_bytecode::Operator::Case, .. })
            && values[0].as_class().is_some_and(|class| class != self.class_of(values[1]));
        at.note(
            Seen::receiver(self, values[0]) | Seen::argument(values[1]) | if is_inexact { Seen::UNUSUAL } else { 0 },
        );
        self.call_at(linked.call(at), values, Block::NONE, this)
    }
}
