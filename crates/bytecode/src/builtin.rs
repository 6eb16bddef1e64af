//! The operands that name something built in: a value or an operator.

use serde::{Deserialize, Serialize};

/// What [`Op::Load`](crate::Op::Load) can load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Singleton {
    /// `nil`
    Nil,
    /// `true`
    True,
    /// `false`
    False,
    /// For `::Name`.
    Object,
    /// For a bare `rescue`.
    StandardError,
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident $text:literal,)*) => {
        /// A method that has an instruction of its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Operator {
            $(#[doc = concat!("`", $text, "`")] $(#[$doc])* $name,)*
        }

        impl Operator {
            /// Every operator, in order.
            pub const ALL: &[Operator] = &[$(Operator::$name),*];

            /// The method's name.
            pub const fn text(self) -> &'static str {
                match self {
                    $(Operator::$name => $text,)*
                }
            }
        }
    };
}

operators! {
    Add "+",
    Sub "-",
    Mul "*",
    Div "/",
    Mod "%",
    Less "<",
    LessOrEqual "<=",
    Greater ">",
    GreaterOrEqual ">=",
    Equal "==",
    NotEqual "!=",
    ShiftLeft "<<",
    ShiftRight ">>",
    And "&",
    Or "|",
    Xor "^",
    Index "[]",
    /// As `when`, `in` and `rescue` call it: the method may be private.
    Case "===",
}
