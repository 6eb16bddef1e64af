//! Local variables: finding them, and using their registers as operands without a copy wherever that is safe.

use ruby_prism::{ConstantId, Node};
use vernacular_bytecode::{Label, NameId, Op, Outer, Position, Reg};

use crate::{
    compiler::Compiler,
    unit::{Dest, Scope},
};

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub local: Outer,
    /// Its Proc is made only when it is read.
    pub is_block_param: bool,
}

impl Variable {
    /// The register that holds its value, if this function has one.
    pub fn register(self) -> Option<Reg> {
        (self.local.depth == 0 && !self.is_block_param).then_some(self.local.reg)
    }
}

/// An operand that has been evaluated, and waits while later ones are.
#[derive(Clone, Copy)]
pub(crate) struct Held {
    reg: Reg,
    /// Set if `reg` is the copy of a local, which may prove needless.
    origin: Option<Origin>,
}

#[derive(Clone, Copy)]
struct Origin {
    local: Reg,
    copied_at: Position,
    assignments: usize,
}

impl<'a> Compiler<'a> {
    /// Finds a variable at least `depth` of Prism's scopes out.
    pub fn variable(&mut self, name: ConstantId, depth: u32) -> Variable {
        let name = self.identifier(name);
        self.named_variable(name, depth)
    }

    pub fn named_variable(&mut self, name: NameId, mut depth: u32) -> Variable {
        self.find_variable(|scope| {
            let passed = depth > 0;
            depth -= (passed && !scope.is_transparent) as u32;
            scope.variables.get(&name).copied().filter(|_| !passed)
        })
    }

    /// The parameter `*`, `**` or `&`.
    pub fn anonymous(&mut self, mark: &str) -> Variable {
        let name = self.name(mark);
        self.named_variable(name, 0)
    }

    pub fn it(&mut self) -> Variable {
        self.find_variable(|scope| scope.takes_it.then_some(Reg(1)))
    }

    pub fn find_variable(&mut self, mut look: impl FnMut(&Scope) -> Option<Reg>) -> Variable {
        let found = self.scopes.iter().rev().zip(0..).find_map(|(scope, depth)| {
            look(scope).map(|reg| Variable { local: Outer { depth, reg }, is_block_param: scope.block == Some(reg) })
        });
        found.unwrap_or_else(|| {
            self.fail("this variable is out of reach");
            Variable { local: Outer { depth: 0, reg: Reg::SELF }, is_block_param: false }
        })
    }

    /// The register that already holds the node's value.
    pub fn register_of(&mut self, node: &Node<'a>) -> Option<Reg> {
        switch!(node, {
            as_local_variable_read_node(read) => self.variable(read.name(), read.depth()).register(),
            as_self_node(_) => Some(Reg::SELF),
            as_it_local_variable_read_node(_) => self.it().register(),
            _ => None,
        })
    }

    /// The `&block` parameter that a node reads, if it does.
    pub fn block_param(&mut self, node: &Node<'a>) -> Option<Outer> {
        let variable = node.as_local_variable_read_node().map(|read| self.variable(read.name(), read.depth()))?;
        variable.is_block_param.then_some(variable.local)
    }

    /// A new temporary with as much of a `&block` parameter as testing or calling it needs.
    pub fn peek_block_param(&mut self, local: Outer) -> Reg {
        self.fresh(|this, dest| this.produce_pure(dest, |dst| Op::PeekBlockParam { dst, local }))
    }

    pub fn read_variable(&mut self, variable: Variable, dest: Dest) {
        let local = variable.local;
        match variable.register() {
            Some(reg) => self.deliver(reg, dest),
            None if variable.is_block_param => self.produce_pure(dest, |dst| Op::GetBlockParam { dst, local }),
            None => self.produce_pure(dest, |dst| Op::GetOuter { dst, local }),
        }
    }

    pub fn write_variable(&mut self, Variable { local, .. }: Variable, src: Reg) {
        if local.depth == 0 {
            self.unit.assignments += 1;
            self.copy(local.reg, src);
        } else {
            self.emit(Op::SetOuter { local, src });
        }
    }

    /// Evaluates an operand that later ones must not change, using `dest` as scratch.
    pub fn hold(&mut self, node: &Node<'a>, dest: Dest) -> Held {
        match self.register_of(node) {
            Some(reg) => self.hold_register(reg, dest),
            None => {
                let reg = self.scratch(dest);
                self.compile(node, Dest::Into(reg));
                Held { reg, origin: None }
            }
        }
    }

    pub fn hold_register(&mut self, local: Reg, dest: Dest) -> Held {
        if local == Reg::SELF || self.unit.code.is_temporary(local) || !self.unit.code.is_reachable() {
            return Held { reg: local, origin: None };
        }
        let origin = Origin { local, copied_at: self.unit.code.position(), assignments: self.unit.assignments };
        let reg = self.scratch(dest);
        self.emit(Op::Move { dst: reg, src: local });
        Held { reg, origin: Some(origin) }
    }

    /// Where a held operand is now: in its local, if nothing since could have changed that.
    pub fn peek(&mut self, held: Held) -> Reg {
        let unit = &mut self.unit;
        let Some(origin) = held.origin.filter(|origin| origin.assignments == unit.assignments) else { return held.reg };
        if unit.code.since(origin.copied_at).any(may_run_ruby) {
            if unit.is_captured {
                return held.reg;
            }
            unit.assumed_uncaptured = unit.assumed_uncaptured.max(Some(origin.copied_at));
        }
        origin.local
    }

    /// The last use of a held operand.
    pub fn settle(&mut self, held: Held) -> Reg {
        let reg = self.peek(held);
        if let Some(origin) = held.origin.filter(|origin| origin.local == reg) {
            self.unit.code.retract(origin.copied_at);
        }
        reg
    }

    /// Compiles code that may jump back to its start, at `head`.
    pub fn looping(&mut self, head: Label, body: impl FnOnce(&mut Self)) {
        let (start, line) = (self.unit.code.position(), self.line());
        self.unit.code.bind_loop(head, line);
        body(self);
        let unit = &self.unit;
        if unit.code.is_used(head) && unit.is_captured && unit.assumed_uncaptured >= Some(start) {
            self.hindsight.grew |= self.hindsight.captured.insert(unit.id);
        }
    }
}

fn may_run_ruby(op: &Op) -> bool {
    !matches!(
        op,
        Op::Move { .. }
            | Op::Load { .. }
            | Op::LoadInt { .. }
            | Op::LoadLiteral { .. }
            | Op::NewString { .. }
            | Op::NewArray { .. }
            | Op::GetOuter { .. }
            | Op::GetIvar { .. }
    )
}
