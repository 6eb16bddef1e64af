//! From the IR to machine code, through Cranelift. The code has no relocations, so it can be copied anywhere.

mod nodes;

use cranelift_codegen::{
    Context,
    ir::{self, AbiParam, InstBuilder, MemFlagsData, Signature, StackSlotData, StackSlotKind, types},
    isa::{CallConv, OwnedTargetIsa},
    settings::{self, Configurable},
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;

use crate::ir::{Area, BlockId, Cfg, Exit, Graph, Id, Op, Rep, Terminator};

/// The addresses that all of a VM's compiled code uses.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub vm: usize,
    pub stack_limit: usize,
    pub pending_interrupts: usize,
    /// The code from [`Backend::trampoline`].
    pub trampoline: usize,
    /// The function that every exit calls.
    pub leave: usize,
}

/// Cranelift, set up for this processor.
pub struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
}

/// After more bytes of code than this, Cranelift's buffers are let go: they take about a hundred times as much.
const SMALL_FUNCTION: usize = 4096;

const MEMORY: MemFlagsData = MemFlagsData::trusted();

fn signature(convention: CallConv, params: impl IntoIterator<Item = ir::Type>, result: Option<ir::Type>) -> Signature {
    let (params, returns) =
        (params.into_iter().map(AbiParam::new).collect(), result.map(AbiParam::new).into_iter().collect());
    Signature { params, returns, call_conv: convention }
}

impl Backend {
    pub fn new() -> Result<Backend, String> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", verify),
            ("unwind_info", "false"),
            ("enable_alias_analysis", "false"),
        ] {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa =
            cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())?;
        Ok(Backend { isa, context: Context::new() })
    }

    fn function(
        &mut self,
        signature: Signature,
        fill: impl FnOnce(&mut FunctionBuilder, CallConv),
    ) -> Result<Vec<u8>, String> {
        self.context.clear();
        self.context.func.signature = signature;
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut self.context.func, &mut scratch);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        fill(&mut builder, self.isa.default_call_conv());
        builder.seal_all_blocks();
        builder.finalize(self.isa.frontend_config());
        let code =
            self.context.compile(&*self.isa, &mut Default::default()).map_err(|error| format!("{:?}", error.inner))?;
        if !code.buffer.relocs().is_empty() {
            return Err("the processor lacks an instruction".into());
        }
        let code = code.code_buffer().to_vec();
        if code.len() > SMALL_FUNCTION {
            self.context = Context::new();
        }
        Ok(code)
    }

    /// Code that takes a C function and its two arguments, and calls it while keeping every register. The result goes
    /// where a fourth argument points. Slow paths call through this, so that fast paths need not spill around them.
    pub fn trampoline(&mut self) -> Result<Vec<u8>, String> {
        self.function(signature(CallConv::PreserveAll, [types::I64; 4], None), |out, convention| {
            let params = out.block_params(out.current_block().expect("there is an entry block")).to_vec();
            let callee = out.import_signature(signature(convention, [types::I64; 2], Some(types::I64)));
            let call = out.ins().call_indirect(callee, params[0], &params[1..3]);
            let result = out.inst_results(call)[0];
            out.ins().store(MEMORY, result, params[3], 0);
            out.ins().return_(&[]);
        })
    }

    /// `unit` is what exits pass to the runtime.
    pub fn compile(&mut self, graph: &Graph, unit: u64, addresses: Addresses) -> Result<Vec<u8>, String> {
        let own = signature(self.isa.default_call_conv(), vec![types::I64; graph.params as usize], Some(types::I64));
        self.function(own, |out, convention| Lowering::new(graph, out, convention, addresses).run(unit))
    }
}

struct Lowering<'a, 'b> {
    graph: &'a Graph,
    out: &'a mut FunctionBuilder<'b>,
    convention: CallConv,
    addresses: Addresses,
    params: Vec<ir::Value>,
    areas: [ir::StackSlot; 3],
    /// Where the trampoline leaves its result.
    scratch: ir::StackSlot,
    values: Vec<Option<ir::Value>>,
    overflows: FxHashMap<Id, ir::Value>,
    /// The block that stores each snapshot. It takes the exit's number.
    exits: Vec<(u32, ir::Block)>,
    exit_blocks: FxHashMap<u32, ir::Block>,
}

fn machine_type(rep: Rep) -> ir::Type {
    match rep {
        Rep::Float => types::F64,
        Rep::Cond => types::I8,
        Rep::Word | Rep::Nothing => types::I64,
    }
}

impl<'a, 'b> Lowering<'a, 'b> {
    fn new(graph: &'a Graph, out: &'a mut FunctionBuilder<'b>, convention: CallConv, addresses: Addresses) -> Self {
        let mut sizes = graph.areas;
        let largest_snapshot = graph.snapshots.iter().map(|values| 8 * values.len() as u32).max().unwrap_or(0);
        sizes[Area::Arguments as usize] = sizes[Area::Arguments as usize].max(largest_snapshot);
        let mut slot = |size| out.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3));
        let (scratch, areas) = (slot(8), sizes.map(slot));
        let params = out.block_params(out.current_block().expect("there is an entry block")).to_vec();
        let (values, overflows, exits, exit_blocks) =
            (vec![None; graph.nodes.len()], Default::default(), Vec::new(), Default::default());
        Lowering { graph, out, convention, addresses, params, areas, scratch, values, overflows, exits, exit_blocks }
    }

    fn run(mut self, unit: u64) {
        let (graph, order) = (self.graph, Cfg::of(self.graph).order);
        let blocks: FxHashMap<BlockId, ir::Block> =
            order.iter().map(|&block| (block, self.out.create_block())).collect();
        self.out.ins().jump(blocks[&BlockId(0)], &[]);
        for &block in &order {
            for &phi in &graph[block].phis {
                self.values[phi.0 as usize] =
                    Some(self.out.append_block_param(blocks[&block], machine_type(graph[phi].rep)));
            }
        }
        for &block in &order {
            self.out.switch_to_block(blocks[&block]);
            let is_cold = graph[block].is_cold || matches!(graph[block].end, Terminator::Leave(_));
            for &id in &graph[block].nodes {
                self.mark_cold_if(is_cold);
                self.values[id.0 as usize] = self.node(id);
            }
            self.mark_cold_if(is_cold);
            let args = self.all(graph[block].end.args());
            match graph[block].end {
                Terminator::Jump(target, _) => {
                    self.out.ins().jump(blocks[&target], &args.into_iter().map(Into::into).collect::<Vec<_>>())
                }
                Terminator::Branch(cond, yes, no) => self.branch(cond, (blocks[&yes], &[]), (blocks[&no], &[])),
                Terminator::Return(_) => self.out.ins().return_(&args),
                Terminator::Leave(exit) => {
                    let (block, number) = self.exit(exit);
                    self.out.ins().jump(block, &[number])
                }
                Terminator::Unreachable => self.out.ins().trap(ir::TrapCode::unwrap_user(1)),
            };
        }
        self.exit_paths(unit);
    }

    fn mark_cold_if(&mut self, is_cold: bool) {
        if let Some(block) = self.out.current_block().filter(|_| is_cold) {
            self.out.set_cold_block(block);
        }
    }

    fn word(&mut self, bits: u64) -> ir::Value {
        self.out.ins().iconst(types::I64, bits as i64)
    }

    fn address(&mut self, area: Area, offset: u32) -> ir::Value {
        self.out.ins().stack_addr(types::I64, self.areas[area as usize], offset as i32)
    }

    fn value(&mut self, id: Id) -> ir::Value {
        match (self.graph[id].op, self.graph[id].rep) {
            (Op::Const(bits), Rep::Float) => self.out.ins().f64const(f64::from_bits(bits)),
            (Op::Const(bits), rep) => self.out.ins().iconst(machine_type(rep), bits as i64),
            (Op::Address(area, offset), _) => self.address(area, offset),
            (Op::Param(index), _) => self.params[index as usize],
            _ => self.values[id.0 as usize].expect("a value is defined before it is used"),
        }
    }

    fn all(&mut self, ids: &[Id]) -> Vec<ir::Value> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    fn branch(&mut self, cond: Id, yes: (ir::Block, &[ir::BlockArg]), no: (ir::Block, &[ir::BlockArg])) -> ir::Inst {
        if self.graph[cond].op == Op::Not {
            return self.branch(self.graph[cond].args[0], no, yes);
        }
        let cond = self.value(cond);
        self.out.ins().brif(cond, yes.0, yes.1, no.0, no.1)
    }

    fn cold_block(&mut self) -> ir::Block {
        let block = self.out.create_block();
        self.out.set_cold_block(block);
        block
    }

    /// A block that takes an exit, and its argument.
    fn exit(&mut self, exit: Exit) -> (ir::Block, ir::BlockArg) {
        let block = self.exit_blocks.get(&exit.snapshot).copied().unwrap_or_else(|| {
            let block = self.cold_block();
            self.out.append_block_param(block, types::I64);
            self.exit_blocks.insert(exit.snapshot, block);
            self.exits.push((exit.snapshot, block));
            block
        });
        (block, self.word(exit.number.into()).into())
    }

    fn exit_paths(&mut self, unit: u64) {
        if self.exits.is_empty() {
            return;
        }
        let leave = self.cold_block();
        let number = self.out.append_block_param(leave, types::I64);
        for (snapshot, block) in std::mem::take(&mut self.exits) {
            self.out.switch_to_block(block);
            for (index, &id) in self.graph.snapshots[snapshot as usize].iter().enumerate() {
                let (value, address) = (self.value(id), self.address(Area::Arguments, 8 * index as u32));
                self.out.ins().store(MEMORY, value, address, 0);
            }
            let number = self.out.block_params(block)[0];
            self.out.ins().jump(leave, &[number.into()]);
        }
        self.out.switch_to_block(leave);
        let (vm, unit, values, frame) = (
            self.word(self.addresses.vm as u64),
            self.word(unit),
            self.address(Area::Arguments, 0),
            self.address(Area::Frame, 0),
        );
        let callee = self.word(self.addresses.leave as u64);
        let result = self.call(callee, &[vm, unit, number, values, frame], types::I64);
        self.out.ins().return_(&[result]);
    }

    fn call(&mut self, callee: ir::Value, args: &[ir::Value], result: ir::Type) -> ir::Value {
        let params: Vec<_> = args.iter().map(|&arg| self.out.func.dfg.value_type(arg)).collect();
        let signature = self.out.import_signature(signature(self.convention, params, Some(result)));
        let call = self.out.ins().call_indirect(signature, callee, args);
        self.out.inst_results(call)[0]
    }

    /// Calls a function of the VM and one word, by way of the trampoline.
    fn call_preserving(&mut self, function: *const (), argument: ir::Value) -> ir::Value {
        let signature = self.out.import_signature(signature(CallConv::PreserveAll, [types::I64; 4], None));
        let [trampoline, function, vm] =
            [self.addresses.trampoline, function as usize, self.addresses.vm].map(|address| self.word(address as u64));
        let scratch = self.out.ins().stack_addr(types::I64, self.scratch, 0);
        self.out.ins().call_indirect(signature, trampoline, &[function, vm, argument, scratch]);
        self.out.ins().load(types::I64, MEMORY, scratch, 0)
    }
}
