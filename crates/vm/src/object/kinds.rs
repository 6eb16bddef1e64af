//! What the heap leaves to Ruby: the class of an object, and what a cell of each kind holds.
#![allow(unsafe_code)]

use std::fmt;

use super::variables;
use crate::{
    Array, Class, Env, Gc, Native, Str, Tracer, Value, Vm,
    heap::{Cell, Flags, Kind},
};

impl Cell {
    /// The class of a Ruby object, singleton or not.
    #[inline(always)]
    pub(crate) fn class(self) -> Class {
        debug_assert!(self.kind() as u8 >= Kind::Array as u8);
        // SAFETY: every cell that a value can name has its class in the second word.
        unsafe { *self.cast::<Class>().add(1) }
    }

    /// Changes the class of a Ruby object.
    #[inline(always)]
    pub fn set_class(self, class: Class) {
        // SAFETY: as in `class`.
        unsafe { *self.cast::<Class>().add(1) = class };
        self.note_write();
    }
}

impl Vm {
    /// A new instance of `class` that holds `payload`.
    #[inline]
    pub fn wrap<T: Native>(&self, class: Class, payload: T) -> Gc<T> {
        Gc::new(self.heap, Some(class.value()), payload)
    }

    /// A new object for the runtime's own use, which programs never see.
    #[inline]
    pub fn hidden<T: Native>(&self, payload: T) -> Gc<T> {
        self.wrap(self.classes.internal, payload)
    }
}

/// Visits all that a cell holds.
#[inline(always)]
pub(crate) fn trace_contents(cell: Cell, tracer: &mut Tracer) {
    match cell.kind() {
        Kind::Buffer | Kind::StackEnv => return,
        Kind::Env => return Env::trace_contents(cell, tracer),
        Kind::Array => Array::trace_contents(cell, tracer),
        Kind::String => Str::trace_contents(cell, tracer),
        Kind::Float => {}
        Kind::Object => variables::trace(cell, tracer),
        Kind::Native | Kind::Hash | Kind::Class | Kind::Proc | Kind::Range | Kind::Bignum => {
            variables::trace(cell, tracer);
            tracer.visit_payload(cell);
        }
    }
    tracer.visit(&cell.class());
    if cell.has(Flags::SIDE_VARIABLES) {
        tracer.visit(&cell.heap().space().side_variables.get(&cell).copied());
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Value::NIL => write!(out, "nil"),
            Value::TRUE => write!(out, "true"),
            Value::FALSE => write!(out, "false"),
            Value::UNSET => write!(out, "unset"),
            _ => match (self.as_fixnum(), self.as_float(), self.cell()) {
                (Some(number), ..) => write!(out, "{number}"),
                (_, Some(number), _) => write!(out, "{number:?}"),
                (.., Some(cell)) => write!(out, "<{:?}>", cell.kind()),
                _ => write!(out, "<Symbol>"),
            },
        }
    }
}
