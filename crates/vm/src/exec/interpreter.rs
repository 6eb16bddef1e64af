//! The interpreter. One run of it is one Ruby frame, so any callee may be interpreted, compiled or Rust.
#![allow(unsafe_code)]

use std::slice;

use vernacular_bytecode::{BlockArg, CallKind, FunctionKind, Op, Reg, Singleton, Span};

use super::frame::Frame;
use crate::{
    Args, Block, Env, Result, Str, Value, Vm,
    code::{
        Instruction,
        instruction::Handler,
        site::{CallSite, Seen},
    },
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

    /// A call's arguments.
    #[inline(always)]
    fn after_first<'a>(self, span: Span) -> Args<'a> {
        // SAFETY: as in `get`, and a call has at least a receiver.
        unsafe { slice::from_raw_parts(self.0.add(span.first.index() + 1), span.count as usize - 1) }.into()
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

/// Takes up a function, and runs it to its end.
///
/// # Safety
/// The environment's registers are all filled, and `caller` is the innermost frame.
pub unsafe fn run(vm: &Vm, env: Env, start: Resume, caller: *const Frame) -> Result {
    let at = &env.code().linked().instructions[start.pc as usize];
    match if start.unwinding { handle(vm, env, at) } else { Handled::Continue(at) } {
        // SAFETY: the caller's promise.
        Handled::Continue(next) => unsafe { run_polling(vm, env, next, caller, !start.unwinding) },
        Handled::Leave(result) => {
            env.finish();
            result
        }
    }
}

/// # Safety
/// As for [`run`], and `ip` is one of the environment's code's instructions.
#[inline(always)]
pub(super) unsafe fn run_from(vm: &Vm, env: Env, ip: *const Instruction, caller: *const Frame) -> Result {
    // SAFETY: the caller's promise.
    unsafe { run_polling(vm, env, ip, caller, true) }
}

/// A handler starts with no poll, since an error there would skip it.
///
/// # Safety
/// As for [`run_from`].
unsafe fn run_polling(vm: &Vm, env: Env, mut ip: *const Instruction, caller: *const Frame, polls: bool) -> Result {
    let frame = Frame { caller, place: (ip as usize).into(), env: Some(env).into() };
    vm.frame.set(&frame);
    let mut polled = if polls { vm.safepoint() } else { Ok(()) };
    let result = loop {
        // SAFETY: `ip` and the frame's place are among the instructions.
        let raised_at = unsafe {
            match polled.and_then(|()| execute(vm, env, &frame, ip)) {
                Ok(value) => break Ok(value),
                Err(_) => &*(frame.place.get() as *const Instruction),
            }
        };
        match handle(vm, env, raised_at) {
            Handled::Continue(next) => (ip, polled) = (next, Ok(())),
            Handled::Leave(result) => break result,
        }
    };
    env.finish();
    vm.frame.set(frame.caller);
    result
}

/// Runs instructions until one returns or raises. If it raises, the frame's place says which.
#[inline(always)]
unsafe fn execute(vm: &Vm, env: Env, frame: &Frame, mut ip: *const Instruction) -> Result {
    let mut regs = Registers::of(env);
    loop {
        // SAFETY: the verifier checked every jump, and that control cannot run off the end.
        let at = unsafe { &*ip };
        macro_rules! operands {
            ($op:pat) => {
                // SAFETY: linking chose the handler by the opcode.
                let $op = at.op else { unsafe { std::hint::unreachable_unchecked() } };
            };
        }
        macro_rules! site {
            () => {
                // SAFETY: likewise, and each handler asks for the site of its own opcode.
                unsafe { at.site() }
            };
        }
        // Does something that may raise, look at the frame, or move the registers.
        macro_rules! call_out {
            ($dst:ident = $action:expr) => {{
                let result = call_out!($action);
                regs.set($dst, result);
            }};
            ($action:expr) => {{
                frame.place.set(ip as usize);
                let result = $action?;
                regs = Registers::of(env);
                result
            }};
        }
        macro_rules! jump_if {
            ($condition:expr) => {
                if $condition {
                    ip = at.target();
                    continue;
                }
            };
        }
        // An operator that has a short cut for two fixnums, which it sees as they are tagged.
        macro_rules! on_fixnums {
            (|$left:ident, $right:ident| $result:expr) => {{
                operands!(Op::Binary { dst, lhs, rhs, .. });
                let ($left, $right) = (regs.get(lhs).bits() as i64, regs.get(rhs).bits() as i64);
                match if $left & $right & 1 == 1 && vm.redefined_operators.get() == 0 { $result } else { None } {
                    Some(result) => {
                        at.note(Seen::FIXNUM_RECEIVER | Seen::FIXNUM_ARGUMENT);
                        regs.set(dst, result);
                    }
                    None => call_out!(dst = vm.binary(at, regs.get(lhs), regs.get(rhs), env)),
                }
                regs.get(dst)
            }};
        }
        macro_rules! comparison {
            ($operator:tt) => {{
                let result = on_fixnums!(|left, right| Some(Value::bool(left $operator right)));
                if at.feeds_branch {
                    // SAFETY: that says that there is a next instruction.
                    ip = if result.is_truthy() { ip.wrapping_add(2) } else { unsafe { &*ip.add(1) }.target() };
                    continue;
                }
            }};
        }
        let tagged = |bits: i64| Value::from_immediate_bits(bits as u64 | 1);
        match at.handler {
            Handler::Move => {
                operands!(Op::Move { dst, src });
                regs.set(dst, regs.get(src));
            }
            Handler::Constant => {
                operands!((Op::Load { dst, .. } | Op::LoadInt { dst, .. } | Op::LoadLiteral { dst, .. }));
                // SAFETY: it is an immediate, a built-in class, or one of the code's literals.
                regs.set(dst, unsafe { Value::from_bits(at.operand as u64) });
            }
            Handler::LoadOnce => {
                operands!(Op::LoadOnce { dst, slot, .. });
                let value =
                    env.code().linked().once[slot.index()].get().if_set().inspect(|&value| regs.set(dst, value));
                jump_if!(value.is_some());
            }
            Handler::NewString => {
                operands!(Op::NewString { dst, chilled, .. });
                // SAFETY: the verifier checked that the literal is a string.
                regs.set(dst, vm.new_string(unsafe { std::mem::transmute::<usize, Str>(at.operand) }, chilled));
            }
            Handler::NewArray => {
                operands!(Op::NewArray { dst, items });
                regs.set(dst, vm.array(regs.span(items)).value());
            }
            Handler::GetOuter => {
                operands!(Op::GetOuter { dst, local });
                regs.set(dst, Registers(env.owner_of(local).registers()).get(local.reg));
            }
            Handler::SetOuter => {
                operands!(Op::SetOuter { local, src });
                let owner = env.owner_of(local);
                Registers(owner.registers()).set(local.reg, regs.get(src));
                owner.cell().note_store(regs.get(src));
            }
            Handler::GetIvar => {
                operands!(Op::GetIvar { dst, .. });
                regs.set(dst, vm.get_ivar_at(site!(), regs.get(Reg::SELF)));
            }
            Handler::SetIvar => {
                operands!(Op::SetIvar { src, .. });
                call_out!(vm.set_ivar_at(site!(), regs.get(Reg::SELF), regs.get(src)));
            }
            Handler::GetConst => {
                operands!(Op::GetConst { dst, .. });
                call_out!(dst = vm.get_constant_at(env.code(), site!(), None));
            }
            Handler::Add => _ = on_fixnums!(|left, right| left.checked_add(right - 1).and_then(tagged)),
            Handler::Sub => _ = on_fixnums!(|left, right| left.checked_sub(right - 1).and_then(tagged)),
            Handler::Less => comparison!(<),
            Handler::LessOrEqual => comparison!(<=),
            Handler::Greater => comparison!(>),
            Handler::GreaterOrEqual => comparison!(>=),
            Handler::Equal => comparison!(==),
            Handler::Binary => {
                operands!(Op::Binary { dst, lhs, rhs, .. });
                call_out!(dst = vm.binary(at, regs.get(lhs), regs.get(rhs), env));
            }
            Handler::SetIndex => {
                operands!(Op::SetIndex { receiver, index, src });
                call_out!(vm.set_index(at, [regs.get(receiver), regs.get(index), regs.get(src)], env));
            }
            Handler::Send => {
                operands!(Op::Call { dst, args, .. });
                call_out!(
                    dst = vm.send_at(at, site!(), regs.get(args.first), regs.after_first(args), Block::NONE, env)
                );
            }
            Handler::Yield => {
                operands!(Op::Call { dst, args, .. });
                let site: &CallSite = site!();
                site.tally();
                at.note(Seen::OTHER_RECEIVER);
                call_out!(dst = vm.yield_at(site, env.block(), regs.after_first(args)));
            }
            Handler::Primitive => {
                operands!(Op::Call { dst, args, .. });
                at.note(Seen::OTHER_RECEIVER);
                call_out!(dst = vm.call_primitive(site!(), regs.get(args.first), regs.after_first(args), Block::NONE));
            }
            Handler::Call => {
                operands!(Op::Call { dst, args, .. });
                call_out!(dst = call(vm, env.current(), at, regs.span(args)));
            }
            Handler::BlockGiven => {
                operands!(Op::BlockGiven { dst });
                regs.set(dst, env.block().is_given().into());
            }
            Handler::Loop => {
                let counter = vm.loop_counter(env);
                counter.loop_countdown.set(counter.loop_countdown.get().wrapping_sub(1));
                if counter.loop_countdown.get() < 0 || at.has_seen(Seen::LOOP_ENTRY) || vm.interrupts.is_pending() {
                    match call_out!(vm.at_loop(env, frame, at)) {
                        AtLoop::Continue => {}
                        AtLoop::Finished(value) => return Ok(value),
                        AtLoop::Resume(next) => {
                            ip = next;
                            continue;
                        }
                    }
                }
            }
            Handler::Jump => jump_if!(true),
            Handler::JumpIf => {
                operands!(Op::JumpIf { cond, .. });
                jump_if!(regs.get(cond).is_truthy());
            }
            Handler::JumpUnless => {
                operands!(Op::JumpUnless { cond, .. });
                jump_if!(!regs.get(cond).is_truthy());
            }
            Handler::JumpIfNil => {
                operands!(Op::JumpIfNil { cond, .. });
                jump_if!(regs.get(cond).is_nil());
            }
            Handler::JumpIfGiven => {
                operands!(Op::JumpIfGiven { param, .. });
                jump_if!(regs.get(param) != Value::UNSET);
                regs.set(param, Value::NIL);
            }
            Handler::Return => {
                operands!(Op::Return { src });
                return Ok(regs.get(src));
            }
            Handler::Step => call_out!(step(vm, env, at)),
        }
        ip = ip.wrapping_add(1);
    }
}

/// Any call at all.
#[inline(never)]
fn call(vm: &Vm, env: Env, at: &Instruction, mut values: &[Value]) -> Result {
    let (site, mut literal) = (at.call_site(), None);
    let block = match site.block {
        BlockArg::Literal(child) => {
            let code = env.code().child(vm, child, FunctionKind::Block);
            env.set_open_block(Some(code));
            // SAFETY: the closure outlives the call.
            unsafe { Block::of(literal.insert(env.closure(code))) }
        }
        _ if site.kind == CallKind::Yield => env.block(),
        BlockArg::Param(local) if site.kind == CallKind::BlockParam => env.owner_of(local).layout().block,
        other => vm.passed_block(env, other, values[values.len() - 1])?,
    };
    if site.block == BlockArg::Value {
        values = &values[..values.len() - 1];
    }
    let result = match site.kind {
        CallKind::Public | CallKind::Private if site.is_plain => {
            vm.send_at(at, site, values[0], values[1..].into(), block, env)
        }
        kind => {
            site.tally();
            at.note(Seen::receiver(vm, values[0]) | values.get(1).map_or(0, |&first| Seen::argument(first)));
            let is_super = matches!(kind, CallKind::Super | CallKind::ImplicitSuper);
            vm.call_at(site, values, block, if is_super { env.method().into() } else { env.this() })
        }
    };
    env.set_open_block(None);
    result
}

/// Does a call, or one of the instructions that are too large or too rare to be in the loop. None of them jumps.
#[inline(never)]
pub fn step(vm: &Vm, env: Env, at: &Instruction) -> Result<()> {
    let (code, regs) = (env.code(), Registers::of(env));
    let linked = code.linked();
    let (dst, value) = match at.op {
        Op::ToString { dst, src } => (dst, vm.stringify_at(at.call_site(), regs.get(src))?),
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
        Op::Call { dst, args, .. } => (dst, call(vm, env, at, regs.span(args))?),
        Op::PeekBlockParam { dst, local } => {
            let owner = env.owner_of(local);
            let param = owner.raw_register(local.reg);
            (dst, if owner.layout().block.is_given() { param } else { param.if_set().unwrap_or_default() })
        }
        Op::GetBlockParam { dst, local } => (dst, vm.block_param(env, local)),
        Op::GetGlobal { dst, .. } => (dst, vm.global(at.symbol())?),
        Op::GetConstIn { dst, scope, .. } => {
            (dst, vm.get_constant_at(code, at.constant_site(), Some(regs.get(scope)))?)
        }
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
        | Op::NewString { .. }
        | Op::BlockGiven { .. }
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
    Continue(*const Instruction),
    Leave(Result),
}

/// Decides what becomes of a function when the stack unwinds to it at `pc`.
#[cold]
fn handle(vm: &Vm, env: Env, at: &Instruction) -> Handled {
    let (linked, pc) = (env.code().linked(), env.code().linked().pc_of(at));
    env.set_open_block(None);
    if let Op::Call { dst, .. } = at.op
        && let Some(value) = vm.take_break(env)
    {
        Registers::of(env).set(dst, value);
        return Handled::Continue(&linked.instructions[pc + 1]);
    }
    let mut covering =
        linked.function.handlers.iter().filter(|handler| (handler.start.index()..handler.end.index()).contains(&pc));
    if let Some(handler) = covering.find(|handler| handler.ensures || vm.is_raising()) {
        linked.instructions[handler.target.index()].note(Seen::CAUGHT);
        Registers::of(env).set(handler.caught, vm.catch());
        return Handled::Continue(&linked.instructions[handler.target.index()]);
    }
    Handled::Leave(vm.is_unwinding_to(env).then(|| vm.take_return()).flatten().ok_or(crate::Raised))
}

/// What the interpreter does after a pause at the head of a loop.
pub(crate) enum AtLoop {
    Continue,
    /// Compiled code ran the rest of the function.
    Finished(Value),
    /// Compiled code ran as far as this instruction.
    Resume(*const Instruction),
}
