//! An instruction as the interpreter runs it: its opcode, with what linking has worked out about it.
#![allow(unsafe_code)]

use std::cell::Cell;

use vernacular_bytecode::{BlockArg, CallKind, Op, Operator};

use super::site::{CallSite, ConstantSite, VariableSite};
use crate::Symbol;

/// Which of the interpreter's handlers runs an instruction. The commonest cases of an opcode have their own.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(crate) enum Handler {
    Move,
    /// Any load of a value that is known when linking.
    Constant,
    LoadOnce,
    NewString,
    NewArray,
    GetOuter,
    SetOuter,
    GetIvar,
    SetIvar,
    GetConst,
    Add,
    Sub,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    /// Any other operator.
    Binary,
    SetIndex,
    /// A call of a method, with no splat, keyword or block.
    Send,
    /// A `yield` with no splat or keyword.
    Yield,
    /// A call of a primitive, with no splat, keyword or block.
    Primitive,
    /// Any other call.
    Call,
    BlockGiven,
    Loop,
    Jump,
    JumpIf,
    JumpUnless,
    JumpIfNil,
    JumpIfGiven,
    Return,
    /// Whatever is done outside the loop.
    Step,
}

impl Handler {
    pub fn of(op: Op, site: Option<&CallSite>) -> Handler {
        match op {
            Op::Move { .. } => Handler::Move,
            Op::Load { .. } | Op::LoadInt { .. } | Op::LoadLiteral { .. } => Handler::Constant,
            Op::LoadOnce { .. } => Handler::LoadOnce,
            Op::NewString { .. } => Handler::NewString,
            Op::NewArray { .. } => Handler::NewArray,
            Op::GetOuter { .. } => Handler::GetOuter,
            Op::SetOuter { .. } => Handler::SetOuter,
            Op::GetIvar { .. } => Handler::GetIvar,
            Op::SetIvar { .. } => Handler::SetIvar,
            Op::GetConst { .. } => Handler::GetConst,
            Op::Binary { operator: Operator::Add, .. } => Handler::Add,
            Op::Binary { operator: Operator::Sub, .. } => Handler::Sub,
            Op::Binary { operator: Operator::Less, .. } => Handler::Less,
            Op::Binary { operator: Operator::LessOrEqual, .. } => Handler::LessOrEqual,
            Op::Binary { operator: Operator::Greater, .. } => Handler::Greater,
            Op::Binary { operator: Operator::GreaterOrEqual, .. } => Handler::GreaterOrEqual,
            Op::Binary { operator: Operator::Equal, .. } => Handler::Equal,
            Op::Binary { .. } => Handler::Binary,
            Op::SetIndex { .. } => Handler::SetIndex,
            Op::Call { .. } => {
                match site.filter(|site| site.is_plain && site.block == BlockArg::None).map(|site| site.kind) {
                    Some(CallKind::Public | CallKind::Private | CallKind::Variable) => Handler::Send,
                    Some(CallKind::Yield) => Handler::Yield,
                    Some(CallKind::Primitive) => Handler::Primitive,
                    _ => Handler::Call,
                }
            }
            Op::BlockGiven { .. } => Handler::BlockGiven,
            Op::Loop {} => Handler::Loop,
            Op::Jump { .. } => Handler::Jump,
            Op::JumpIf { .. } => Handler::JumpIf,
            Op::JumpUnless { .. } => Handler::JumpUnless,
            Op::JumpIfNil { .. } => Handler::JumpIfNil,
            Op::JumpIfGiven { .. } => Handler::JumpIfGiven,
            Op::Return { .. } => Handler::Return,
            _ => Handler::Step,
        }
    }
}

/// An instruction, as the interpreter runs it.
#[repr(C)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    pub(crate) handler: Handler,
    /// The next instruction is a `JumpUnless` on this one's result.
    pub(crate) feeds_branch: bool,
    /// What it has met: see [`Seen`](super::site::Seen).
    pub seen: Cell<u16>,
    /// The address of its site, the bits of its literal, its symbol, or how many bytes away its target is.
    pub(crate) operand: usize,
}

impl Instruction {
    /// Adds to what it has met.
    #[inline(always)]
    pub fn note(&self, bits: u16) {
        self.seen.set(self.seen.get() | bits);
    }

    /// Whether it has met any of these.
    #[inline(always)]
    pub fn has_seen(&self, bits: u16) -> bool {
        self.seen.get() & bits != 0
    }

    /// The name of the global or method that it is about.
    pub fn symbol(&self) -> Symbol {
        Symbol(self.operand as u32)
    }

    /// Where it jumps to.
    #[inline(always)]
    pub(crate) fn target(&self) -> *const Instruction {
        std::ptr::from_ref(self).wrapping_byte_add(self.operand)
    }

    /// # Safety
    /// The opcode is one that linking gives a site of that type.
    #[inline(always)]
    pub(crate) unsafe fn site<T>(&self) -> &T {
        // SAFETY: the sites live as long as the instructions, and do not move.
        unsafe { &*(self.operand as *const T) }
    }

    /// The site of a `Call`, `Binary`, `SetIndex` or `ToString`.
    #[inline(always)]
    pub fn call_site(&self) -> &CallSite {
        assert!(matches!(self.op, Op::Call { .. } | Op::Binary { .. } | Op::SetIndex { .. } | Op::ToString { .. }));
        // SAFETY: just checked.
        unsafe { self.site() }
    }

    /// The site of a `GetIvar` or `SetIvar`.
    #[inline(always)]
    pub fn variable_site(&self) -> &VariableSite {
        assert!(matches!(self.op, Op::GetIvar { .. } | Op::SetIvar { .. }));
        // SAFETY: just checked.
        unsafe { self.site() }
    }

    /// The site of a `GetConst` or `GetConstIn`.
    #[inline(always)]
    pub fn constant_site(&self) -> &ConstantSite {
        assert!(matches!(self.op, Op::GetConst { .. } | Op::GetConstIn { .. }));
        // SAFETY: just checked.
        unsafe { self.site() }
    }
}
