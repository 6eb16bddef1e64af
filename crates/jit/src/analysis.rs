//! What can be known of a function from its bytecode alone.

use vernacular_bytecode::{BlockArg, CallKind, Function, FunctionKind, Op, Operand, Outer, Reg};
use vernacular_vm::{Code, Vm};

/// A set of registers.
#[derive(Clone, PartialEq)]
pub struct Registers(smallvec::SmallVec<[u64; 2]>);

impl Registers {
    fn none(function: &Function) -> Registers {
        Registers(smallvec::smallvec![0; (function.registers as usize).div_ceil(64)])
    }

    pub fn contains(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    fn set(&mut self, indices: impl IntoIterator<Item = usize>, present: bool) {
        for index in indices {
            self.0[index / 64] = self.0[index / 64] & !(1 << (index % 64)) | u64::from(present) << (index % 64);
        }
    }

    fn add(&mut self, other: &Registers) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours |= theirs);
    }
}

/// Visits the registers that an instruction writes.
pub fn each_written(op: &Op, mut visit: impl FnMut(usize)) {
    op.each_operand(|operand| match operand {
        Operand::Write(reg) | Operand::Update(reg) => visit(reg.index()),
        Operand::Writes(span) => span.indices().for_each(&mut visit),
        _ => {}
    });
}

/// The register that gets an instruction's result.
pub fn destination(op: &Op) -> Option<Reg> {
    let mut destination = None;
    op.each_operand(|operand| {
        if let Operand::Write(reg) = operand {
            destination = Some(reg);
        }
    });
    destination
}

/// The facts about one function.
pub struct Analysis {
    /// For each instruction, the registers whose values may still be read as it starts.
    pub live_before: Vec<Registers>,
    /// For each instruction, those that must outlast any call that it makes.
    pub live_across: Vec<Registers>,
    /// The locals that blocks assign.
    pub written_by_blocks: Registers,
    /// How many instructions it has, with its blocks.
    pub size: usize,
    /// It can tell its block, or which of its code's methods it runs as.
    pub uses_context: bool,
}

/// Whether an instruction may show the running function's locals to other code.
fn exposes_locals(vm: &Vm, code: Code, pc: usize) -> bool {
    let instruction = &code.linked().instructions[pc];
    match instruction.op {
        Op::Call { .. } => {
            let site = instruction.call_site();
            matches!(site.block, BlockArg::Literal(_))
                || site.kind != CallKind::Primitive && vm.name_uses_frame(site.name)
        }
        Op::NewLambda { .. } => true,
        _ => false,
    }
}

impl Analysis {
    pub fn of(vm: &Vm, code: Code) -> Analysis {
        let function: &Function = &code.linked().function;
        let exposes: Vec<bool> = (0..function.ops.len()).map(|pc| exposes_locals(vm, code, pc)).collect();
        let is_plain_call = |call: &vernacular_bytecode::CallInfo| {
            matches!(call.kind, CallKind::Public | CallKind::Private | CallKind::Variable)
                && matches!(call.block, BlockArg::None | BlockArg::Value)
        };
        let uses_context = code.kind != FunctionKind::Method
            || function.params.block
            || !function.children.is_empty()
            || exposes.contains(&true)
            || !function.calls.iter().all(is_plain_call)
            || function.ops.iter().any(|op| matches!(op, Op::BlockGiven { .. }));
        let none = Registers::none(function);
        let rows = vec![none.clone(); function.ops.len()];
        let mut analysis = Analysis {
            live_before: rows.clone(),
            live_across: rows,
            written_by_blocks: none,
            size: function.ops.len(),
            uses_context,
        };
        while analysis.propagate(function, &exposes) {}
        analysis.visit_blocks(code, function, 1);
        analysis
    }

    /// One backward pass. It says whether anything changed.
    fn propagate(&mut self, function: &Function, exposes: &[bool]) -> bool {
        let mut changed = false;
        for (pc, op) in function.ops.iter().enumerate().rev() {
            let mut live = Registers::none(function);
            for next in op.target().map(|target| target.index()).into_iter().chain(op.falls_through().then_some(pc + 1))
            {
                live.add(&self.live_before[next]);
            }
            each_written(op, |index| live.set([index], false));
            for handler in
                function.handlers.iter().filter(|handler| (handler.start.index()..handler.end.index()).contains(&pc))
            {
                let mut caught = self.live_before[handler.target.index()].clone();
                caught.set([handler.caught.index()], false);
                live.add(&caught);
            }
            live.set(0..=if exposes[pc] { function.locals.len() } else { 0 }, true);
            self.live_across[pc] = live.clone();

            op.each_operand(|operand| match operand {
                Operand::Read(reg) | Operand::Update(reg) | Operand::Outer(Outer { depth: 0, reg }) => {
                    live.set([reg.index()], true)
                }
                Operand::Reads(span) => live.set(span.indices(), true),
                Operand::Call(call) => {
                    if let BlockArg::Param(Outer { depth: 0, reg }) = function.calls[call.index()].block {
                        live.set([reg.index()], true);
                    }
                }
                _ => {}
            });
            changed |= std::mem::replace(&mut self.live_before[pc], live.clone()) != live;
        }
        changed
    }

    fn visit_blocks(&mut self, code: Code, parent: &Function, depth: u16) {
        // A child that does not decode can never run.
        for child in parent
            .children
            .iter()
            .filter_map(|&id| code.source.image.function(id).ok())
            .filter(|child| child.kind.is_nested())
        {
            self.size += child.ops.len();
            for op in &child.ops {
                if let Op::SetOuter { local, .. } = *op
                    && local.depth == depth
                    && local.reg.0 < code.linked().function.registers
                {
                    self.written_by_blocks.set([local.reg.index()], true);
                }
            }
            self.visit_blocks(code, &child, depth + 1);
        }
    }
}
