//! The IR: a graph of blocks in SSA form. It names Ruby's types and guards, but reaches objects by plain loads and
//! stores, each in a [`Region`]. It holds no Ruby values, only their bits, so another thread can work on it.

mod cfg;
mod fold;
mod print;
mod types;
mod verify;

pub use cfg::Cfg;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub use types::{Region, Type};

/// A node, and the value that it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(pub u32);

/// A way out of compiled code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Exit {
    /// The values from which the frames are rebuilt.
    pub snapshot: u32,
    /// Which of the unit's exits this is.
    pub number: u32,
}

/// How a value is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rep {
    /// A Ruby value, a pointer or a machine integer.
    Word,
    Float,
    Cond,
    Nothing,
}

/// Wrapping arithmetic on words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    /// Truncating, by a positive divisor.
    Div,
    And,
    Or,
    Xor,
    Shl,
    Sar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Less,
    LessOrEqual,
    /// Unsigned `<`.
    Below,
}

/// The parts of the native frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    Frame,
    /// The arguments of the call under way, or the values of the exit being taken.
    Arguments,
    /// Environments and closures that callees may see.
    Envs,
}

/// Where a load or store goes, from its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub offset: u32,
    pub bytes: u8,
    pub region: Region,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A word, a float's bits or a condition. Like `Address` and `Param`, it is in no block.
    Const(u64),
    Address(Area, u32),
    Param(u8),
    Phi,
    Int(IntOp),
    /// `Add`, `Sub` or `Mul`, whose signed overflow `Overflowed` can tell.
    Checked(IntOp),
    Overflowed,
    Compare(Comparison),
    Float(FloatOp),
    FloatCompare(Comparison),
    /// A C function of floats that does nothing else.
    Math(&'static str, usize),
    IntToFloat,
    /// Truncates, saturating.
    FloatToInt,
    BoxFloat,
    UnboxFlonum,
    HasType(Type),
    Not,
    /// The second argument if the first holds, else the third.
    Select,
    Load(Field),
    Store(Field),
    /// A store to an object that nothing else has seen yet.
    Initialize(Field),
    /// Tells the collector that the second argument was stored in the first.
    Barrier,
    /// Makes room in an array for one more element, if the second argument says that it is full or shared.
    Grow,
    /// An uninitialised cell of this size, from the run at this address.
    Allocate(u32, usize),
    /// Calls its first argument with the others. It may change these regions.
    Call(&'static str, Region),
    /// Leaves unless the condition holds.
    Guard(Exit),
    /// Serves interrupts, and with `stack` checks the stack. It leaves if either needs Ruby code to run.
    Poll {
        exit: Exit,
        stack: bool,
    },
}

impl Op {
    pub fn is_floating(self) -> bool {
        matches!(self, Op::Const(_) | Op::Address(..) | Op::Param(_))
    }

    /// Whether it must run even if nothing uses its value.
    pub fn has_effect(self) -> bool {
        matches!(
            self,
            Op::Store(_) | Op::Initialize(_) | Op::Barrier | Op::Grow | Op::Call(..) | Op::Guard(_) | Op::Poll { .. }
        )
    }

    pub fn writes(self) -> Region {
        match self {
            Op::Store(Field { region, .. }) | Op::Call(_, region) => region,
            Op::Grow => Region::ARRAY,
            _ => Region::NONE,
        }
    }

    pub fn exit(self) -> Option<Exit> {
        if let Op::Guard(exit) | Op::Poll { exit, .. } = self { Some(exit) } else { None }
    }
}

pub type Ids = SmallVec<[Id; 3]>;

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub args: Ids,
    pub rep: Rep,
    /// What a Ruby value may be.
    pub ty: Type,
}

#[derive(Clone, Default)]
pub enum Terminator {
    #[default]
    Unreachable,
    /// With a value for each of the target's phis.
    Jump(BlockId, Vec<Id>),
    /// Neither target has phis.
    Branch(Id, BlockId, BlockId),
    Return(Id),
    Leave(Exit),
}

impl Terminator {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match *self {
            Terminator::Jump(target, _) => [target].into_iter().collect(),
            Terminator::Branch(_, yes, no) => [yes, no].into(),
            _ => SmallVec::new(),
        }
    }

    pub fn args(&self) -> &[Id] {
        match self {
            Terminator::Jump(_, args) => args,
            Terminator::Branch(id, ..) | Terminator::Return(id) => std::slice::from_ref(id),
            _ => &[],
        }
    }

    pub fn args_mut(&mut self) -> &mut [Id] {
        match self {
            Terminator::Jump(_, args) => args,
            Terminator::Branch(id, ..) | Terminator::Return(id) => std::slice::from_mut(id),
            _ => &mut [],
        }
    }
}

#[derive(Clone, Default)]
pub struct Block {
    pub phis: Vec<Id>,
    pub nodes: Vec<Id>,
    pub end: Terminator,
    pub is_cold: bool,
}

/// One unit of compiled code. It starts at block 0.
#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub snapshots: Vec<Vec<Id>>,
    /// How many words it is called with.
    pub params: u8,
    /// The size of each [`Area`].
    pub areas: [u32; 3],
    floating: FxHashMap<(Op, Rep, Type), Id>,
}

impl Graph {
    pub fn add(&mut self, node: Node) -> Id {
        self.nodes.push(node);
        Id(self.nodes.len() as u32 - 1)
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// The one node for a constant, an address or a parameter.
    pub fn floating(&mut self, op: Op, rep: Rep, ty: Type) -> Id {
        let next = Id(self.nodes.len() as u32);
        let id = *self.floating.entry((op, rep, ty)).or_insert(next);
        if id == next { self.add(Node { op, args: Ids::new(), rep, ty }) } else { id }
    }

    pub fn word(&mut self, bits: u64) -> Id {
        self.floating(Op::Const(bits), Rep::Word, Type::of_bits(bits))
    }

    pub fn float(&mut self, number: f64) -> Id {
        self.floating(Op::Const(number.to_bits()), Rep::Float, Type::NONE)
    }

    pub fn cond(&mut self, truth: bool) -> Id {
        self.floating(Op::Const(truth.into()), Rep::Cond, Type::NONE)
    }

    pub fn constant(&self, id: Id) -> Option<u64> {
        if let Op::Const(bits) = self[id].op { Some(bits) } else { None }
    }

    /// The exits that can be reached.
    pub fn exits(&self) -> impl Iterator<Item = Exit> {
        Cfg::of(self).order.into_iter().flat_map(|block| {
            let at_end = if let Terminator::Leave(exit) = self[block].end { Some(exit) } else { None };
            self[block].nodes.iter().filter_map(|&id| self[id].op.exit()).chain(at_end)
        })
    }

    /// Changes every use of a value.
    pub fn rename(&mut self, renamed: impl Fn(Id) -> Id) {
        let in_nodes = self.nodes.iter_mut().flat_map(|node| node.args.iter_mut());
        let in_ends = self.blocks.iter_mut().flat_map(|block| block.end.args_mut());
        in_nodes.chain(in_ends).chain(self.snapshots.iter_mut().flatten()).for_each(|id| *id = renamed(*id));
    }

    /// Drops the phis that `keep` refuses, and what is passed to them.
    pub fn retain_phis(&mut self, keep: impl Fn(Id) -> bool) {
        let phis: Vec<Vec<Id>> = self.blocks.iter().map(|block| block.phis.clone()).collect();
        for block in &mut self.blocks {
            block.phis.retain(|&phi| keep(phi));
            if let Terminator::Jump(target, args) = &mut block.end {
                let mut phis = phis[target.0 as usize].iter();
                args.retain(|_| phis.next().is_some_and(|&phi| keep(phi)));
            }
        }
    }
}

impl std::ops::Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl std::ops::Index<BlockId> for Graph {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.0 as usize]
    }
}

impl std::ops::IndexMut<BlockId> for Graph {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.0 as usize]
    }
}
