//! Linking: decoding a function, turning its names into symbols, and giving its instructions their caches.

use std::cell::Cell;

use vernacular_bytecode::{
    BlockArg, CallInfo, CallKind, FunctionKind, Invalid, Keywords, Literal, Op, Outer, Verified,
};
use vernacular_numeric::{BigInt, Sign};

use super::{
    instruction::{Handler, Instruction},
    site::{CallSite, ConstantSite, SiteKeywords, VariableSite},
};
use crate::{Code, Result, Symbol, Trace, Tracer, Value, Vm};

/// The decoded form of a [`Code`].
pub struct Linked {
    /// The instructions, as in `function`.
    pub instructions: Box<[Instruction]>,
    /// The literals' values.
    pub literals: Box<[Value]>,
    /// Each is unset until it is filled.
    pub once: Box<[Cell<Value>]>,
    /// The names of the keyword parameters.
    pub keywords: Box<[Symbol]>,
    /// The function.
    pub function: Verified,
    // The instructions point into these three.
    calls: Box<[CallSite]>,
    _variables: Box<[VariableSite]>,
    constants: Box<[ConstantSite]>,
    pub(super) children: Box<[Cell<Option<Code>>]>,
}

impl Linked {
    /// The index of one of the instructions.
    #[inline(always)]
    pub fn pc_of(&self, instruction: *const Instruction) -> usize {
        (instruction as usize - self.instructions.as_ptr() as usize) / size_of::<Instruction>()
    }

    pub(super) fn forget_scope(&self) {
        self.calls.iter().for_each(CallSite::forget_methods);
        self.children.iter().for_each(|child| child.set(None));
    }
}

impl Trace for Linked {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.literals[..]);
        tracer.visit(&self.once[..]);
        tracer.visit(&self.calls[..]);
        tracer.visit(&self.children[..]);
        self.constants.iter().for_each(|site| tracer.visit(&(site.base.get(), site.value.get())));
    }
}

fn add<T>(table: &mut Vec<T>, site: T) -> usize {
    table.push(site);
    table.len() - 1
}

impl Vm {
    /// Decodes and verifies code, unless that has been done.
    #[inline]
    pub fn link<'a>(&self, code: Code) -> Result<&'a Linked> {
        if !code.is_linked() {
            self.link_now(code)?;
        }
        Ok(code.linked())
    }

    #[cold]
    fn link_now(&self, code: Code) -> Result<()> {
        let function = code.source.image.function(code.id).and_then(|function| check_nesting(code, function));
        let function = function.map_err(|invalid| self.invalid_bytecode(&code.source, invalid))?;
        let symbol = |name| code.source.symbol(self, name);
        let (mut calls, mut variables, mut constants) = (Vec::new(), Vec::new(), Vec::new());
        let mut instructions = Vec::with_capacity(function.ops.len());
        let literals: Box<[Value]> =
            function.literals.iter().map(|literal| self.literal(code, literal)).collect::<Result<_>>()?;
        for (pc, &op) in function.ops.iter().enumerate() {
            let mut call = |kind, name, count| add(&mut calls, CallSite::new(code, kind, self.symbol(name), count));
            let operand = match op {
                Op::Binary { operator: operator @ vernacular_bytecode::Operator::Case, .. } => {
                    call(CallKind::Private, operator.text(), 1)
                }
                Op::Binary { operator, .. } => call(CallKind::Public, operator.text(), 1),
                Op::SetIndex { .. } => call(CallKind::Public, "[]=", 2),
                Op::ToString { .. } => call(CallKind::Private, "to_s", 0),
                Op::Call { call, .. } => add(&mut calls, self.call_site(code, &function.calls[call.index()])?),
                Op::GetIvar { name, .. } | Op::SetIvar { name, .. } => {
                    add(&mut variables, VariableSite::new(symbol(name)?))
                }
                Op::GetConst { name, .. } | Op::GetConstIn { name, .. } => {
                    add(&mut constants, ConstantSite::new(symbol(name)?))
                }
                Op::GetGlobal { name, .. }
                | Op::SetGlobal { name, .. }
                | Op::DefineMethod { name, .. }
                | Op::DefineSingletonMethod { name, .. } => symbol(name)?.0 as usize,
                Op::Load { value, .. } => crate::jit::singleton(self, value).bits() as usize,
                Op::LoadInt { value, .. } => Value::fixnum(value.into()).bits() as usize,
                Op::LoadLiteral { literal, .. } | Op::NewString { literal, .. } => {
                    literals[literal.index()].bits() as usize
                }
                _ => op
                    .target()
                    .map_or(0, |target| target.index().wrapping_sub(pc).wrapping_mul(size_of::<Instruction>())),
            };
            let feeds_branch = matches!((op, function.ops.get(pc + 1)), (Op::Binary { dst, .. }, Some(&Op::JumpUnless { cond, .. })) if dst == cond);
            instructions.push(Instruction {
                op,
                handler: Handler::of(op, calls.last()),
                feeds_branch,
                seen: Cell::new(0),
                operand,
            });
        }
        let (calls, variables, constants): (Box<[_]>, Box<[_]>, Box<[_]>) =
            (calls.into(), variables.into(), constants.into());
        for Instruction { op, operand, .. } in &mut instructions {
            *operand = match op {
                Op::Call { .. } | Op::Binary { .. } | Op::SetIndex { .. } | Op::ToString { .. } => {
                    &raw const calls[*operand] as usize
                }
                Op::GetIvar { .. } | Op::SetIvar { .. } => &raw const variables[*operand] as usize,
                Op::GetConst { .. } | Op::GetConstIn { .. } => &raw const constants[*operand] as usize,
                _ => *operand,
            };
        }

        let params = &function.params;
        let is_plain = params.passed() == params.required as usize && !(params.spreads && params.required == 1);
        let plain_arity = if is_plain && !params.refuses_keywords { params.required as usize } else { usize::MAX };
        self.heap.account(64 * instructions.len());
        let linked = Linked {
            instructions: instructions.into(),
            literals,
            once: vec![Cell::new(Value::UNSET); function.once_slots as usize].into(),
            keywords: params.keywords.iter().map(|keyword| symbol(keyword.name)).collect::<Result<_>>()?,
            calls,
            _variables: variables,
            constants,
            children: vec![Cell::new(None); function.children.len()].into(),
            function,
        };
        code.body.set(crate::exec::entry::interpreter_for(linked.function.registers as usize));
        code.plain_arity.set(plain_arity);
        let (passed, registers) = (linked.function.params.passed() as u16, linked.function.registers);
        code.edit().entry = super::Entry {
            first: linked.instructions.as_ptr(),
            passed,
            registers,
            has_block: linked.function.params.block,
        };
        code.edit().linked = Box::new(linked).into();
        Ok(())
    }

    fn call_site(&self, code: Code, call: &CallInfo) -> Result<CallSite> {
        let symbol = |&name| code.source.symbol(self, name);
        let keywords = match &call.keywords {
            Keywords::None => SiteKeywords::None,
            Keywords::Named(names) => {
                SiteKeywords::Named(self.keyword_list(&names.iter().map(symbol).collect::<Result<Vec<_>>>()?))
            }
            Keywords::Splat => SiteKeywords::Splat,
        };
        let is_plain = !call.splat && call.keywords == Keywords::None;
        let site = CallSite::new(code, call.kind, symbol(&call.name)?, call.positional);
        Ok(CallSite { is_plain, splat: call.splat, keywords, block: call.block, ..site })
    }

    fn literal(&self, code: Code, literal: &Literal) -> Result {
        Ok(match literal {
            Literal::Integer { negative, digits } => {
                self.big_integer(BigInt::from_slice(if *negative { Sign::Minus } else { Sign::Plus }, digits))
            }
            &Literal::Float(number) => self.float(number),
            &Literal::Symbol(name) => code.source.symbol(self, name)?.value(),
            Literal::String(text) => {
                let string = self.unique_string(&text.bytes, code.source.text_encoding(text.encoding));
                string.code_range();
                string.value()
            }
        })
    }
}

/// Checks what a function asks of the functions around it.
fn check_nesting(code: Code, function: Verified) -> std::result::Result<Verified, Invalid> {
    if function.kind != code.kind {
        return Err(Invalid::new(format!("a {:?} is used as a {:?}", function.kind, code.kind)));
    }
    let at_depth = |local: Outer| match local.depth {
        0 => Some(&function),
        depth => code.nesting().nth(depth as usize).map(|outer| &outer.linked().function),
    };
    let is_local =
        |local: Outer| at_depth(local).is_some_and(|outer| (1..=outer.locals.len()).contains(&local.reg.index()));
    let is_block = |local: Outer| at_depth(local).is_some_and(|outer| outer.params.block_register() == Some(local.reg));
    let ops_hold = function.ops.iter().all(|op| match *op {
        Op::GetOuter { local, .. } | Op::SetOuter { local, .. } => is_local(local),
        Op::GetBlockParam { local, .. } | Op::PeekBlockParam { local, .. } => is_block(local),
        Op::Break { .. } => function.kind == FunctionKind::Block,
        _ => true,
    });
    let calls_hold =
        function.calls.iter().all(|call| !matches!(call.block, BlockArg::Param(local) if !is_block(local)));
    if ops_hold && calls_hold { Ok(function) } else { Err(Invalid::new("it reaches for a local that is not there")) }
}
