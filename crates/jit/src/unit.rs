//! A unit: one piece of compiled code, with all that the VM's thread must know about it.

use std::{cell::Cell, rc::Rc};

use vernacular_vm::{Code, Gc, Native, Tracer, Value, jit::CompiledSite};

use crate::{analysis::Analysis, assumptions::Assumption, ir::Graph, memory::MachineCode, snapshot::Snapshot};

macro_rules! reasons {
    ($($(#[$doc:meta])* $name:ident $text:literal,)*) => {
        /// Why compiled code was left.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Reason {
            $($(#[$doc])* $name,)*
        }

        impl Reason {
            pub const NAMES: &[&str] = &[$($text),*];
        }
    };
}

reasons! {
    /// The instruction had never run.
    Unprofiled "unprofiled",
    /// A receiver or argument was of a class that the profile lacks.
    Class "class",
    Shape "shape",
    /// A different block, or a different method around a `super`.
    Callee "callee",
    Overflow "overflow",
    /// An index or a length was not as expected.
    Bounds "bounds",
    /// An operand was frozen, negative or otherwise off the fast path.
    Operand "operand",
    /// A loop was entered with other kinds of values.
    Entry "entry",
    /// A Proc or Binding took locals that were in registers.
    Escape "escape",
    /// An assumption stopped holding during a call.
    Invalidated "invalidated",
    /// A signal, another thread's turn, or a full stack.
    Interrupt "interrupt",
    /// The stack unwound to a handler that had never run.
    Handler "handler",
    /// The stack is unwinding, or about to, through frames that the interpreter must see.
    Unwinding "unwinding",
    /// The guard was made to fail, as a test.
    Stress "stress",
}

impl Reason {
    /// Whether compiling again would do better.
    pub fn is_curable(self) -> bool {
        !matches!(self, Reason::Invalidated | Reason::Interrupt | Reason::Unwinding | Reason::Stress)
    }
}

/// One way out of a unit.
pub struct ExitInfo {
    pub snapshot: usize,
    pub reason: Reason,
    /// The instruction to mark, so that the guess is not made again.
    pub misjudged: Option<(Code, usize)>,
}

/// Where a unit is entered.
#[derive(Clone, Copy, PartialEq)]
pub enum Entrance {
    Call,
    /// At this instruction. The entry belongs to `counter`.
    Loop {
        pc: u32,
        counter: Code,
    },
}

impl Entrance {
    /// What counts down to compiling `code` for this entrance.
    pub fn countdown<'a>(self, code: Code) -> &'a Cell<i32> {
        if let Entrance::Loop { counter, .. } = self { &counter.data().loop_countdown } else { &code.data().countdown }
    }
}

/// What the builder learns, apart from the graph.
#[derive(Default)]
pub struct Metadata {
    pub snapshots: Vec<Snapshot>,
    /// The words that the snapshots name.
    pub constants: Vec<u64>,
    pub exits: Vec<ExitInfo>,
    /// Under stress, how often the code has reached the guard of each exit.
    pub visits: Box<[Cell<u64>]>,
    #[allow(clippy::vec_box, reason = "the code has each one's address")]
    pub sites: Vec<Box<CompiledSite>>,
    pub assumptions: Vec<Assumption>,
    /// Every object that the code or the above name.
    pub objects: rustc_hash::FxHashSet<Value>,
    pub inlined: Vec<Code>,
}

impl Metadata {
    /// Drops what the optimised code does not need.
    pub fn trim(&mut self, graph: &Graph) {
        let mut is_used = vec![false; self.snapshots.len()];
        graph.exits().for_each(|exit| is_used[exit.snapshot as usize] = true);
        for (snapshot, _) in self.snapshots.iter_mut().zip(is_used).filter(|(_, is_used)| !is_used) {
            (snapshot.frames, snapshot.objects) = Default::default();
        }
        self.inlined = Vec::new();
        self.snapshots.shrink_to_fit();
        self.constants.shrink_to_fit();
        self.exits.shrink_to_fit();
        self.objects.shrink_to_fit();
        self.assumptions.shrink_to_fit();
    }
}

/// A unit, which is collected like any object once no frame or entrance has it.
pub type Unit = Gc<UnitData>;

pub struct UnitData {
    pub code: Code,
    pub entrance: Entrance,
    /// The code checks this after each call.
    pub is_valid: Cell<bool>,
    /// New calls or loops still enter it.
    pub is_attached: Cell<bool>,
    pub curable_exits: Cell<u32>,
    pub metadata: Metadata,
    pub machine_code: Option<MachineCode>,
}

impl UnitData {
    /// The code whose counters and history this is under.
    pub fn owner(&self) -> Code {
        if let Entrance::Loop { counter, .. } = self.entrance { counter } else { self.code }
    }
}

impl Native for UnitData {
    const NAME: &'static str = "compiled code";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.code, self.owner()));
        tracer.visit(&self.metadata.assumptions);
        tracer.visit_all(&self.metadata.objects);
    }
}

/// What the JIT keeps about a [`Code`].
#[derive(Default)]
pub struct History {
    pub analysis: Option<Rc<Analysis>>,
    /// What runs its calls.
    pub unit: Option<Unit>,
    /// How many of its units have been given up.
    pub retirements: u32,
}

impl Native for History {
    const NAME: &'static str = "history";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.unit);
    }
}

impl History {
    pub fn of(vm: &vernacular_vm::Vm, code: Code) -> Gc<History> {
        code.jit_state.downcast().unwrap_or_else(|| {
            let history = vm.hidden(History::default());
            code.edit().jit_state = history.value();
            history
        })
    }
}
