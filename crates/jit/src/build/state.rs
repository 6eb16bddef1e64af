//! What the builder knows at one point of the code.

use smallvec::SmallVec;
use vernacular_bytecode::{Reg, Span};
use vernacular_vm::{Class, Value};

use super::Builder;
use crate::{
    assumptions::Assumption,
    ir::{Id, Op, Rep, Type},
    snapshot::Layout,
};

/// What a register holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    /// Nothing that will be read; or, for a resident local, whatever its environment holds.
    Dead,
    Const(Value),
    /// A Ruby value, and its class if that is known.
    Boxed(Id, Type, Option<Class>),
    Float(Id),
    /// True or false, as a condition.
    Bool(Id),
    /// One of the state's objects.
    Object(u32),
}

pub type Slots = SmallVec<[Slot; 4]>;

/// An object that the code has made.
#[derive(Clone, PartialEq)]
pub enum Object {
    /// Nothing outside this unit can see it, so it has not been allocated.
    Virtual(Layout, Slots),
    Allocated(Slot),
}

#[derive(Clone, Default)]
pub struct State {
    /// The registers of all the levels.
    pub slots: Vec<Slot>,
    pub objects: Vec<(u32, Object)>,
    /// A snapshot from which the interpreter can redo all that has been done since, as none of it had any effect.
    pub checkpoint: Option<u32>,
}

impl State {
    pub fn object(&self, number: u32) -> Option<&Object> {
        self.objects.iter().rev().find(|(known, _)| *known == number).map(|(_, object)| object)
    }

    /// The slot itself, or the value of an object that has been allocated.
    pub fn resolve(&self, slot: Slot) -> Slot {
        match slot {
            Slot::Object(number) if let Some(&Object::Allocated(value)) = self.object(number) => value,
            _ => slot,
        }
    }

    /// The layout and fields of an object that has not been allocated.
    pub fn as_virtual(&self, slot: Slot) -> Option<(Layout, &Slots)> {
        match slot {
            Slot::Object(number) if let Some(Object::Virtual(layout, fields)) = self.object(number) => {
                Some((*layout, fields))
            }
            _ => None,
        }
    }

    pub fn replace_object(&mut self, slot: Slot, object: Object) {
        if let Some(entry) = self.objects.iter_mut().find(|(number, _)| slot == Slot::Object(*number)) {
            entry.1 = object;
        }
    }
}

impl Slot {
    pub const NIL: Slot = Slot::Const(Value::NIL);

    pub fn ty(self) -> Type {
        match self {
            Slot::Dead => Type::NONE,
            Slot::Const(value) => Type::of(value),
            Slot::Boxed(_, ty, _) => ty,
            Slot::Float(_) => Type::FLOAT,
            Slot::Bool(_) => Type::BOOL,
            Slot::Object(_) => Type::OBJECT,
        }
    }

    /// Whether the two hold the same value, whatever each knows of it.
    pub fn is_same(self, other: Slot) -> bool {
        match (self, other) {
            (Slot::Boxed(left, ..), Slot::Boxed(right, ..)) => left == right,
            _ => self == other,
        }
    }
}

impl Builder<'_> {
    /// The slot for an IR value that is a Ruby value.
    pub(super) fn slot(&mut self, id: Id, ty: Type) -> Slot {
        let node = &self.graph[id];
        let ty = if node.rep == Rep::Word && node.ty != Type::NONE { ty & node.ty } else { ty };
        let immediate = |bits| Value::from_immediate_bits(bits).map(Slot::Const);
        match (node.op, node.rep) {
            (Op::Const(truth), Rep::Cond) => Slot::Const(Value::bool(truth != 0)),
            (_, Rep::Cond) => Slot::Bool(id),
            (Op::Const(bits), Rep::Float) => {
                Value::try_flonum(f64::from_bits(bits)).map_or(Slot::Float(id), Slot::Const)
            }
            (_, Rep::Float) => Slot::Float(id),
            (Op::Const(bits), _) if let Some(constant) = immediate(bits) => constant,
            _ => ty.only_value().map_or(Slot::Boxed(id, ty, None), Slot::Const),
        }
    }

    pub(super) fn get(&mut self, reg: Reg) -> Slot {
        self.local(self.levels.len() - 1, reg.index())
    }

    pub(super) fn get_all(&mut self, span: Span) -> Slots {
        span.indices().map(|index| self.get(Reg(index as u16))).collect()
    }

    pub(super) fn set(&mut self, reg: Reg, slot: Slot) {
        self.set_local(self.levels.len() - 1, reg.index(), slot);
    }

    /// Records what has been learnt of a value, in every register that holds it.
    pub(super) fn refine(&mut self, old: Slot, new: Slot) -> Slot {
        if let Slot::Boxed(..) = old {
            self.state.slots.iter_mut().filter(|slot| slot.is_same(old)).for_each(|slot| *slot = new);
        }
        new
    }

    /// Whether an instance of this class will still be one after any call.
    pub(super) fn is_lasting(&self, class: Class) -> bool {
        class.attached().is_some() || !class.has_singleton_instances
    }

    pub(super) fn rely_on_class(&mut self, class: Class) {
        self.keep(class.value());
        if class.attached().is_none() && self.is_lasting(class) {
            self.assume(Assumption::NoSingletons(class));
        }
    }

    /// Drops what a call could make untrue.
    pub(super) fn forget_passing_classes(&mut self) {
        let mut state = std::mem::take(&mut self.state);
        let in_objects = state.objects.iter_mut().flat_map(|(_, object)| match object {
            Object::Virtual(_, fields) => &mut fields[..],
            Object::Allocated(slot) => std::slice::from_mut(slot),
        });
        for slot in state.slots.iter_mut().chain(in_objects) {
            if let Slot::Boxed(_, _, class) = slot {
                class.take_if(|class| !self.is_lasting(*class));
            }
        }
        self.state = state;
    }

    /// The class in which a slot's methods are looked up, if that is known.
    pub(super) fn class_of(&mut self, slot: Slot) -> Option<Class> {
        let (slot, classes) = (self.state.resolve(slot), &self.vm.classes);
        match (slot, self.state.as_virtual(slot)) {
            (_, Some((layout, _))) => Some(self.class_of_layout(layout)),
            _ if slot.ty() == Type::FIXNUM => Some(classes.integer),
            _ if let Some(only) = slot.ty().only_value() => Some(self.vm.class_of(only)),
            _ if slot.ty() == Type::SYMBOL => Some(classes.symbol),
            _ if slot.ty().is(Type::FLOAT) && slot != Slot::Dead => Some(classes.float),
            (Slot::Const(value), _) => {
                let class = Some(self.vm.class_of(value)).filter(|&class| self.is_lasting(class));
                class.inspect(|&class| self.rely_on_class(class))
            }
            (Slot::Boxed(_, _, class), _) => class,
            _ => None,
        }
    }

    pub(super) fn class_of_layout(&self, layout: Layout) -> Class {
        match layout {
            Layout::Array => self.vm.classes.array,
            Layout::String { .. } => self.vm.classes.string,
            Layout::Hash => self.vm.classes.hash,
            Layout::Range { .. } => self.vm.classes.range,
            Layout::Object(class, _) => class,
        }
    }
}
