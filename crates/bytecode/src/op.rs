//! The opcode table. Encoding, verification, disassembly and the JIT's liveness all derive from it.
//!
//! An instruction reads all its operands before it writes any, and writes nothing if it raises.

use serde::{Deserialize, Serialize};

use crate::operand::{Label, Operand, role};

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $role:ident),* },)*) => {
        /// One instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Op {
            $($(#[$doc])* $name { $(#[doc = concat!("See [`Operand::", stringify!($role), "`].")] $field: role::$role),* },)*
        }

        impl Op {
            /// The opcode's name.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Op::$name { .. } => stringify!($name),)*
                }
            }

            /// Visits the operands in order.
            #[inline]
            pub fn each_operand(&self, mut visit: impl FnMut(Operand)) {
                match *self {
                    $(Op::$name { $($field),* } => { $(visit(Operand::$role($field));)* })*
                }
            }
        }
    };
}

opcodes! {
    /// dst = src
    Move { dst: Write, src: Read },
    /// dst = nil, true, false or one of the classes that the language itself names.
    Load { dst: Write, value: Singleton },
    /// dst = a small integer
    LoadInt { dst: Write, value: Int },
    /// dst = a number, a symbol or a frozen string: the same object each time.
    LoadLiteral { dst: Write, literal: Literal },
    /// If the slot is filled, dst = its value and go to `done`.
    LoadOnce { dst: Update, slot: Once, done: Label },
    /// Fills the slot.
    StoreOnce { slot: Once, src: Read },

    /// dst = a fresh copy of a string literal. It is `chilled` in a file with no frozen_string_literal comment.
    NewString { dst: Write, literal: Literal, chilled: Flag },
    /// dst = src if it is a String, else src.to_s, else the default description of src.
    ToString { dst: Write, src: Read },
    /// dst = a new string of the parts, which are strings. It starts with the first one's encoding.
    Interpolate { dst: Write, parts: Reads },
    /// dst = [items]
    NewArray { dst: Write, items: Reads },
    /// dst = {key => value, ...}
    NewHash { dst: Write, pairs: Reads },
    /// dst = low..high, or low...high
    NewRange { dst: Write, low: Read, high: Read, exclusive: Flag },
    /// dst = ->{ }
    NewLambda { dst: Write, body: Child },
    /// dst = the array that `*src` stands for. An Array is not copied.
    Splat { dst: Write, src: Read },
    /// targets = src, as in multiple assignment. With `rest`, the target after the first `before` is a splat.
    Destructure { targets: Writes, src: Read, before: Count, rest: Flag },

    /// dst = a local of an enclosing function
    GetOuter { dst: Write, local: Outer },
    /// A local of an enclosing function = src
    SetOuter { local: Outer, src: Read },
    /// dst = a `&block` parameter, at any depth. Its register is unset until this makes the Proc, or it is assigned.
    GetBlockParam { dst: Write, local: Outer },
    /// Likewise, but it makes no Proc: dst is then unset, which will do for a test and for `CallKind::BlockParam`.
    PeekBlockParam { dst: Write, local: Outer },
    /// dst = @name
    GetIvar { dst: Write, name: Name },
    /// @name = src
    SetIvar { name: Name, src: Read },
    /// dst = $name
    GetGlobal { dst: Write, name: Name },
    /// $name = src
    SetGlobal { name: Name, src: Read },
    /// dst = Name
    GetConst { dst: Write, name: Name },
    /// dst = scope::Name
    GetConstIn { dst: Write, scope: Read, name: Name },

    /// dst = lhs.operator(rhs), a public call
    Binary { operator: Operator, dst: Write, lhs: Read, rhs: Read },
    /// receiver[index] = src, a public call
    SetIndex { receiver: Read, index: Read, src: Read },
    /// dst = the result of a call, `super`, `yield` or primitive. `args` is laid out as `CallInfo` says.
    Call { dst: Write, args: Reads, call: Call },
    /// dst = whether `yield` has a block to call
    BlockGiven { dst: Write },

    /// Defines a method in the default definee, with the default visibility.
    DefineMethod { name: Name, body: Child },
    /// Defines a public method in the singleton class of `object`.
    DefineSingletonMethod { object: Read, name: Name, body: Child },
    /// dst = the result of running a body with `module` as self, definee and innermost lexical scope.
    RunBody { dst: Write, module: Read, body: Child },

    /// Heads a loop: every backward jump lands on one, and nothing from outside jumps past one into its loop.
    Loop {},
    /// Goes to target.
    Jump { target: Label },
    /// Branches unless cond is nil or false.
    JumpIf { cond: Read, target: Label },
    /// Branches when cond is nil or false.
    JumpUnless { cond: Read, target: Label },
    /// Branches when cond is nil.
    JumpIfNil { cond: Read, target: Label },
    /// Branches when an optional parameter or keyword was passed. If not, sets it to nil.
    JumpIfGiven { param: Update, target: Label },
    /// Leaves this function. In a block it is `next`.
    Return { src: Read },
    /// `return` in a block or in `eval`: leaves the nearest lambda, method or file.
    ReturnFromMethod { src: Read },
    /// `break` in a block: ends the call that was given the block, or leaves the lambda.
    Break { src: Read },
    /// Resumes the exception or other exit that a handler caught in src.
    Rethrow { src: Read },
    /// dst = $!, then $! = src if src is nil or an exception. Catching an exception does not itself set `$!`.
    SwapError { dst: Write, src: Read },
}

impl Op {
    /// Where this may jump.
    pub fn target(&self) -> Option<Label> {
        let mut target = None;
        self.each_operand(|operand| {
            if let Operand::Label(label) = operand {
                target = Some(label);
            }
        });
        target
    }

    /// Whether the next instruction can run after this one.
    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Op::Jump { .. } | Op::Return { .. } | Op::ReturnFromMethod { .. } | Op::Break { .. } | Op::Rethrow { .. }
        )
    }
}
