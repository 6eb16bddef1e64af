//! A function and the tables that its instructions refer to.

use serde::{Deserialize, Serialize};

use crate::{ChildId, FunctionId, Label, NameId, Op, Outer, Reg};

/// The code of a file, an `eval` string, a class body, a method or a block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// What kind of code this is.
    pub kind: FunctionKind,
    /// A method's name, or a body's label such as `<class:Point>`.
    pub name: Option<NameId>,
    /// The line on which it starts.
    pub line: i32,
    /// How arguments land in the registers from 1 up.
    pub params: Params,
    /// The names of the registers from 1 up that are parameters or locals; `None` for a hidden one. Anonymous
    /// parameters are named `*`, `**` and `&`, and `...` is all three. Blocks can reach only these registers.
    pub locals: Vec<Option<NameId>>,
    /// How many registers there are, `self` included. All but `self` and the parameters start as nil.
    pub registers: u16,
    /// Whether this, or a block within it, may read `$~`, `$_` or what derives from them. Where not, a match need not
    /// be recorded.
    pub reads_specials: bool,
    /// The instructions.
    pub ops: Vec<Op>,
    /// The line of each instruction.
    pub lines: Vec<i32>,
    /// Innermost first.
    pub handlers: Vec<Handler>,
    /// Numbers, symbols and strings.
    pub literals: Vec<Literal>,
    /// Call sites' descriptions.
    pub calls: Vec<CallInfo>,
    /// The functions written directly inside this one. Each comes later in the program than this does.
    pub children: Vec<FunctionId>,
    /// How many once-slots there are.
    pub once_slots: u32,
}

/// What a function was written as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionKind {
    /// A whole file.
    #[default]
    File,
    /// A string given to `eval`. Like a block, it sees the locals around it.
    Eval,
    /// A `class`, `module` or `class <<` body.
    Body,
    /// A `def`.
    Method,
    /// A block, a lambda, the body of a `for`, or `END { }`.
    Block,
}

impl FunctionKind {
    /// Whether it shares the locals, block and method of the function around it.
    pub const fn is_nested(self) -> bool {
        matches!(self, FunctionKind::Block | FunctionKind::Eval)
    }
}

/// Parameters, in the order of their registers. An optional parameter or keyword that was not passed is unset, and
/// the function begins by testing each with [`Op::JumpIfGiven`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Params {
    /// Before any optional one.
    pub required: u16,
    /// With a default.
    pub optional: u16,
    /// `*rest`
    pub rest: bool,
    /// Required ones after the optional ones or the rest.
    pub post: u16,
    /// In the order written.
    pub keywords: Vec<Keyword>,
    /// `**rest`
    pub keyword_rest: bool,
    /// `&block`
    pub block: bool,
    /// `**nil`, which has no register.
    pub refuses_keywords: bool,
    /// As a proc, it spreads a lone array argument over its parameters: `|a, b|` and `|a,|`, but not `|a|`.
    pub spreads: bool,
}

impl Params {
    /// How many registers the positional parameters take.
    #[inline]
    pub fn positional(&self) -> usize {
        self.required as usize + self.optional as usize + self.rest as usize + self.post as usize
    }

    /// How many registers a caller fills: all but the block's.
    #[inline]
    pub fn passed(&self) -> usize {
        self.positional() + self.keywords.len() + self.keyword_rest as usize
    }

    /// The register of `&block`.
    #[inline]
    pub fn block_register(&self) -> Option<Reg> {
        self.block.then(|| Reg(1 + self.passed() as u16))
    }

    /// Whether there is any keyword parameter.
    #[inline]
    pub fn takes_keywords(&self) -> bool {
        self.keyword_rest || !self.keywords.is_empty()
    }
}

/// A keyword parameter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyword {
    /// Without the colon.
    pub name: NameId,
    /// It has no default.
    pub required: bool,
}

/// Where to go when an instruction in `start..end` is left abruptly. The target is at or after `end`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handler {
    /// The first instruction covered.
    pub start: Label,
    /// The first one not covered.
    pub end: Label,
    /// Where to go.
    pub target: Label,
    /// Receives the exception, or an opaque token of another exit, for [`Op::Rethrow`].
    pub caught: Reg,
    /// It also catches `throw`, a dying thread, and [`Op::Break`] and [`Op::ReturnFromMethod`], this function's
    /// own included. [`Op::Return`] and jumps consult no handler: the compiler copies `ensure` code before them.
    pub ensures: bool,
}

/// Bytes and their encoding.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Text {
    /// The bytes.
    pub bytes: Vec<u8>,
    /// What they mean.
    pub encoding: TextEncoding,
}

/// The encodings that a literal can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextEncoding {
    /// The program's own.
    Source,
    /// UTF-8, as a `\u` escape forces.
    Utf8,
    /// ASCII-8BIT.
    Binary,
    /// US-ASCII.
    UsAscii,
}

/// A value known when compiling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Literal {
    /// An integer of any size.
    Integer {
        /// It is below zero.
        negative: bool,
        /// In base 2³², the least significant first.
        digits: Vec<u32>,
    },
    /// A float.
    Float(f64),
    /// A symbol.
    Symbol(NameId),
    /// A frozen string.
    String(Text),
}

/// A call site. Its registers are: the receiver, `positional` arguments, the keywords' values, and the block's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallInfo {
    /// How the callee is found.
    pub kind: CallKind,
    /// The method or primitive. `super` and `yield` ignore it.
    pub name: NameId,
    /// How many positional arguments there are, counting a splat as one.
    pub positional: u16,
    /// The last positional argument is an Array to spread. The callee never changes or keeps it.
    pub splat: bool,
    /// The keywords.
    pub keywords: Keywords,
    /// The block.
    pub block: BlockArg,
}

impl CallInfo {
    /// How many registers the call reads.
    pub fn width(&self) -> usize {
        let keywords = match &self.keywords {
            Keywords::None => 0,
            Keywords::Named(names) => names.len(),
            Keywords::Splat => 1,
        };
        1 + self.positional as usize + keywords + matches!(self.block, BlockArg::Value) as usize
    }
}

/// How a call finds its callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CallKind {
    /// `receiver.name`
    Public,
    /// `name()` or `self.name`: the method may be private.
    Private,
    /// A bare `name`, which could have been a variable.
    Variable,
    /// `super(...)`. The receiver is `self`.
    Super,
    /// A bare `super`, whose arguments the compiler has spelled out.
    ImplicitSuper,
    /// `yield`. The receiver's register is not read.
    Yield,
    /// `block.call`, where the receiver comes from [`Op::PeekBlockParam`] and the call's block names that parameter.
    BlockParam,
    /// A function of the runtime that programs cannot see or redefine. Its first argument is in the receiver's place.
    Primitive,
}

/// A call's keywords.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Keywords {
    /// There are none.
    None,
    /// Up to 255 distinct symbols, with a register for each value.
    Named(Vec<NameId>),
    /// One register holds a Hash, perhaps empty, or nil. The callee never changes or keeps it.
    Splat,
}

/// A call's block.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum BlockArg {
    /// There is none.
    None,
    /// Written at the call.
    Literal(ChildId),
    /// `&value`, in the last register.
    Value,
    /// `&block`, naming a block parameter, which is passed on without making a Proc.
    Param(Outer),
    /// The block that `yield` would call, as `super` passes it.
    Inherited,
}
