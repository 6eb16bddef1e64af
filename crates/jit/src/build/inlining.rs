//! What is inlined, and inlining it.

use vernacular_bytecode::{FunctionKind, Op};
use vernacular_vm::{Code, Method};

use super::{BlockRef, Builder, Context, arguments::Invocation, must_be_resident};
use crate::{ir::Type, snapshot::MAX_REGISTERS};

/// How many instructions a unit may inline.
pub const BUDGET: usize = 700;
/// A callee of up to this many instructions costs less inlined than called.
const TINY: usize = 10;
const MAX_METHOD: usize = 130;
const MAX_BLOCK: usize = 600;
const MAX_DEPTH: usize = 10;
/// How many times a function may be inlined into itself.
const MAX_RECURSION: usize = 2;
/// A call that is made less often than this, for each run of the unit, is not worth the code.
const MIN_FREQUENCY: f32 = 0.1;
/// Past this many nodes, even blocks are called.
const MAX_NODES: usize = super::MAX_NODES / 4;

impl Builder<'_> {
    /// About how often the current instruction's call is made, for each run of the unit.
    pub(super) fn frequency(&self) -> f32 {
        let level = self.level();
        let at = &level.code.linked().instructions[level.pc];
        let count = if let Op::Call { .. } | Op::Binary { .. } | Op::SetIndex { .. } = at.op {
            at.call_site().count.get()
        } else {
            0
        };
        // The core library's counts are those of all its callers.
        let share = if level.code.source.is_core { 1.0 } else { count as f32 / level.code.runs.get().max(1) as f32 };
        level.frequency * share
    }

    /// What inlining some code would take from the budget, if it should be inlined.
    fn cost_of_inlining(&self, code: Code, context: Context, call: &Invocation) -> Option<usize> {
        let function = &code.linked().function;
        if must_be_resident(code) || function.registers as usize > MAX_REGISTERS || self.graph.nodes.len() > MAX_NODES {
            return None;
        }
        let size = self.analysis(code).size;
        let takes_block = matches!(call.block, BlockRef::WrittenIn(_) | BlockRef::Pointer(_, Some(_)));
        // A block was paid for with the code around it, and a built-in iterator is how it gets to be inlined.
        let is_own_block = matches!(context, Context::WrittenIn(_))
            || self.levels.len() == 1 && code == self.unit.owner() && code != self.unit.code;
        if is_own_block || takes_block && code.source.is_core {
            return (size <= MAX_BLOCK && self.levels.len() < 2 * MAX_DEPTH).then_some(0);
        }
        let recursion = self.levels.iter().filter(|level| level.code == code && !code.source.is_core).count();
        // A loop of its own outweighs the call, and is better off with all the registers.
        let limit = if function.loops().is_empty() || takes_block || code.kind == FunctionKind::Block {
            MAX_METHOD
        } else {
            MAX_METHOD / 2
        };
        let is_worthwhile =
            size <= limit.min(self.budget) && self.frequency() >= MIN_FREQUENCY && !self.graph[self.block].is_cold;
        let is_leaf = size <= TINY && function.calls.len() <= 1;
        (self.levels.len() < MAX_DEPTH && recursion <= MAX_RECURSION && (is_leaf || is_worthwhile)).then_some(size)
    }

    /// Inlines some code, or calls its body.
    pub(super) fn enter(
        &mut self,
        code: Code,
        context: Context,
        method: Option<Method>,
        lambda: bool,
        call: &Invocation,
    ) {
        if !code.is_linked() {
            return self.leave_unprofiled();
        }
        let Some(params) = self.bind(code, lambda, call).filter(|_| self.is_alive) else { return };
        let Some(cost) = self.cost_of_inlining(code, context, call) else {
            let closure = match context {
                Context::WrittenIn(writer) => self.block_pointer(BlockRef::WrittenIn(writer)),
                Context::Closure(pointer) | Context::Running(pointer) => pointer,
            };
            let code = self.constant(code);
            return self.call_body(code, closure, call, &params);
        };
        self.budget = self.budget.saturating_sub(cost);
        self.metadata.inlined.push(code);
        let receiver = self.knowing(call.receiver, Type::ANY - Type::UNSET);
        self.push_level(code, context, call.block, lambda, &[&[receiver], &params[..]].concat());
        self.level_mut().method = method;
        self.walk(0);
        self.levels.pop();
    }
}
