//! The types of operands. An operand's type tells the verifier what to check, and the JIT what is read and written.

use serde::{Deserialize, Serialize};

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident($int:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub $int);

        impl $name {
            /// The position in the table that this refers to.
            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices! {
    /// A register of the running function.
    Reg(u16);
    /// The index of an instruction.
    Label(u32);
    /// An entry in the program's names.
    NameId(u32);
    /// An entry in the function's literals.
    LiteralId(u32);
    /// An entry in the function's calls.
    CallId(u32);
    /// An entry in the function's children.
    ChildId(u32);
    /// An entry in the program's functions.
    FunctionId(u32);
    /// A slot that keeps a value from one run of the function to the next.
    OnceId(u32);
}

impl Reg {
    /// Holds `self`, and is never written.
    pub const SELF: Reg = Reg(0);
}

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The lowest register.
    pub first: Reg,
    /// How many there are.
    pub count: u16,
}

impl Span {
    /// The span of just `reg`.
    pub const fn one(reg: Reg) -> Span {
        Span { first: reg, count: 1 }
    }

    /// The registers' numbers.
    #[inline(always)]
    pub const fn indices(self) -> std::ops::Range<usize> {
        self.first.index()..self.first.index() + self.count as usize
    }
}

/// A local of this function (depth 0) or of one that encloses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Outer {
    /// How many blocks to step out of.
    pub depth: u16,
    /// The register there.
    pub reg: Reg,
}

/// One operand of an instruction, by its role.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    /// A register that is read.
    Read(Reg),
    /// A register that is written.
    Write(Reg),
    /// Read, and perhaps written.
    Update(Reg),
    /// Registers that are read.
    Reads(Span),
    /// Registers that are written.
    Writes(Span),
    /// A local, perhaps of an enclosing function.
    Outer(Outer),
    /// An instruction to jump to.
    Label(Label),
    /// One of the program's names.
    Name(NameId),
    /// One of the function's literals.
    Literal(LiteralId),
    /// One of the function's calls.
    Call(CallId),
    /// One of the function's children.
    Child(ChildId),
    /// One of the function's once-slots.
    Once(OnceId),
    /// A small integer.
    Int(i32),
    /// A number of registers.
    Count(u16),
    /// A choice that the opcode explains.
    Flag(bool),
    /// The method to call.
    Operator(crate::Operator),
    /// The value to load.
    Singleton(crate::Singleton),
}

/// The Rust type behind each role in the opcode table.
pub(crate) mod role {
    pub use crate::{Label, Operator, Outer, Singleton};
    pub type Read = crate::Reg;
    pub type Write = crate::Reg;
    pub type Update = crate::Reg;
    pub type Reads = crate::Span;
    pub type Writes = crate::Span;
    pub type Name = crate::NameId;
    pub type Literal = crate::LiteralId;
    pub type Call = crate::CallId;
    pub type Child = crate::ChildId;
    pub type Once = crate::OnceId;
    pub type Int = i32;
    pub type Count = u16;
    pub type Flag = bool;
}
