//! Two small sets: what a value may be, and what memory an operation may touch.

use std::ops::{BitAnd, BitOr, Sub};

use vernacular_vm::{Value, value::SYMBOL_TAG};

/// The tags that a Ruby value may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(u16);

impl Type {
    pub const NONE: Type = Type(0);
    pub const NIL: Type = Type(1);
    pub const FALSE: Type = Type(1 << 1);
    pub const TRUE: Type = Type(1 << 2);
    pub const FIXNUM: Type = Type(1 << 3);
    pub const FLONUM: Type = Type(1 << 4);
    pub const SYMBOL: Type = Type(1 << 5);
    pub const UNSET: Type = Type(1 << 6);
    pub const BOXED_FLOAT: Type = Type(1 << 7);
    /// Anything else on the heap.
    pub const OBJECT: Type = Type(1 << 8);
    pub const ANY: Type = Type((1 << 9) - 1);
    pub const FALSY: Type = Type(Type::NIL.0 | Type::FALSE.0);
    pub const BOOL: Type = Type(Type::TRUE.0 | Type::FALSE.0);
    pub const FLOAT: Type = Type(Type::FLONUM.0 | Type::BOXED_FLOAT.0);
    pub const HEAP: Type = Type(Type::OBJECT.0 | Type::BOXED_FLOAT.0);

    /// The types that have just one value.
    pub const SINGLETONS: [(Type, Value); 4] =
        [(Type::NIL, Value::NIL), (Type::FALSE, Value::FALSE), (Type::TRUE, Value::TRUE), (Type::UNSET, Value::UNSET)];

    /// What can be told from a value's bits alone.
    pub fn of_bits(bits: u64) -> Type {
        match bits & 7 {
            0 => Type::HEAP,
            2 | 6 => Type::FLONUM,
            4 if bits & 0xff == SYMBOL_TAG => Type::SYMBOL,
            4 => Type::SINGLETONS.iter().find(|(_, value)| value.bits() == bits).map_or(Type::ANY, |&(ty, _)| ty),
            _ => Type::FIXNUM,
        }
    }

    pub fn of(value: Value) -> Type {
        match Type::of_bits(value.bits()) {
            Type::HEAP if value.as_float().is_some() => Type::BOXED_FLOAT,
            Type::HEAP => Type::OBJECT,
            other => other,
        }
    }

    pub fn is(self, other: Type) -> bool {
        self - other == Type::NONE
    }

    pub fn may_be(self, other: Type) -> bool {
        self & other != Type::NONE
    }

    pub fn only_value(self) -> Option<Value> {
        Type::SINGLETONS.iter().find(|&&(ty, _)| ty == self).map(|&(_, value)| value)
    }
}

impl BitOr for Type {
    type Output = Type;

    fn bitor(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }
}

impl BitAnd for Type {
    type Output = Type;

    fn bitand(self, other: Type) -> Type {
        Type(self.0 & other.0)
    }
}

impl Sub for Type {
    type Output = Type;

    fn sub(self, other: Type) -> Type {
        Type(self.0 & !other.0)
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        const NAMES: [&str; 9] =
            ["Nil", "False", "True", "Fixnum", "Flonum", "Symbol", "Unset", "BoxedFloat", "Object"];
        let names = NAMES.iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1).map(|(_, &name)| name);
        match *self {
            Type::HEAP => write!(out, "Heap"),
            Type::FLOAT => write!(out, "Float"),
            _ => write!(out, "{}", names.collect::<Vec<_>>().join("|")),
        }
    }
}

/// A set of disjoint parts of memory. A load or store is in at most one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Region(pub u32);

impl Region {
    /// What never changes.
    pub const NONE: Region = Region(0);
    pub const ALL: Region = Region(u32::MAX);
    /// What only a call changes: classes, frozen flags, where environments are.
    pub const CALLS: Region = Region(1);
    pub const SHAPE: Region = Region(1 << 1);
    /// Where an array's elements are, and how many.
    pub const ARRAY: Region = Region(1 << 2);
    pub const ELEMENT: Region = Region(1 << 3);
    /// A string's bytes, and all that is known of them.
    pub const STRING: Region = Region(1 << 4);
    /// What is written only for a callee to read.
    pub const OUTGOING: Region = Region(1 << 5);
    pub const GLOBAL: Region = Region(1 << 6);

    /// An instance variable, by its slot.
    pub fn variable(slot: u32) -> Region {
        Region(1 << (7 + slot % 15))
    }

    /// A local in an environment, by its register.
    pub fn local(register: usize) -> Region {
        Region(1 << (22 + register % 10))
    }
}

impl BitOr for Region {
    type Output = Region;

    fn bitor(self, other: Region) -> Region {
        Region(self.0 | other.0)
    }
}
