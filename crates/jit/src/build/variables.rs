//! Instance variables, by shape.

use smallvec::SmallVec;
use vernacular_vm::{
    Symbol,
    jit::{self, Access, ObjectLayout, Shape},
};

use super::{
    Builder,
    emit::field,
    guards::Otherwise,
    objects::SHAPE,
    state::{Object, Slot},
};
use crate::{
    ir::{Field, Id, Region, Type},
    snapshot::Layout,
    unit::Reason,
};

/// A read of an instance variable, or a write of a value to it.
#[derive(Clone, Copy)]
pub struct VariableUse {
    pub object: Slot,
    pub name: Symbol,
    pub written: Option<Slot>,
}

impl Builder<'_> {
    fn access(&self, shape: Shape, usage: VariableUse) -> Option<Access> {
        let access = if usage.written.is_some() {
            self.vm.write_access(shape, usage.name)
        } else {
            self.vm.read_access(shape, usage.name)
        };
        // Strings and arrays have shape 0 too, and adding a spilled variable may have to grow the buffer.
        let grows = access.next != shape && matches!(access.slot, Some(jit::Slot::Spilled(_)));
        (shape != Shape(0) && !grows && !(shape.is_frozen() && usage.written.is_some())).then_some(access)
    }

    fn variable_place(&mut self, object: Id, slot: jit::Slot) -> (Id, Field) {
        match slot {
            jit::Slot::Inline(index) => {
                (object, field(ObjectLayout::INLINE + 8 * index as usize, 8, Region::variable(index)))
            }
            jit::Slot::Spilled(index) => {
                let buffer = self.load(object, ObjectLayout::SPILLED, Region::SHAPE);
                (buffer, field(ObjectLayout::SPILLED_SLOTS + 8 * index as usize, 8, Region::variable(index)))
            }
        }
    }

    /// Does it in an object that has not been allocated, if that can be done.
    fn use_virtual_variable(&mut self, usage: VariableUse) -> Option<Slot> {
        let (Layout::Object(class, shape), fields) = self.state.as_virtual(usage.object)? else { return None };
        let access = self.access(shape, usage)?;
        match (access.slot, usage.written) {
            (None, _) => Some(Slot::NIL),
            (Some(jit::Slot::Inline(index)), None) => Some(fields[index as usize]),
            (Some(jit::Slot::Inline(index)), Some(value)) if !self.reaches(value, usage.object) => {
                let mut fields = fields.clone();
                fields[index as usize] = value;
                self.state.replace_object(usage.object, Object::Virtual(Layout::Object(class, access.next), fields));
                Some(value)
            }
            _ => None,
        }
    }

    /// Ends the instruction by using a variable, if the object has one of these shapes. With `is_open` other shapes
    /// are expected too, and building goes on for them.
    pub(super) fn use_variable(&mut self, usage: VariableUse, shapes: &[Shape], is_open: bool, reason: Otherwise) {
        if let Some(result) = self.use_virtual_variable(usage) {
            return self.finish(result);
        }
        let own_shape = match (usage.object, self.state.as_virtual(usage.object)) {
            (_, Some((Layout::Object(_, shape), _))) => Some(shape),
            (Slot::Const(object), _) => object.shape().filter(|shape| !shapes.contains(shape)),
            _ => None,
        };
        let accesses: SmallVec<[Option<Access>; 4]> =
            own_shape.iter().chain(shapes).map(|&shape| self.access(shape, usage)).collect();
        let is_open = is_open || accesses.is_empty() || accesses.contains(&None);
        let usage = VariableUse { object: self.allocated(usage.object), ..usage };
        for (index, access) in accesses.iter().enumerate().filter_map(|(index, access)| Some((index, (*access)?))) {
            if is_open || index + 1 < accesses.len() {
                self.attempt(|this, otherwise| this.use_variable_as(usage, access, otherwise));
            } else {
                self.use_variable_as(usage, access, reason.because(Reason::Shape));
            }
        }
    }

    fn use_variable_as(&mut self, usage: VariableUse, access: Access, otherwise: Otherwise) {
        let object = self.narrow(usage.object, Type::HEAP, otherwise);
        let object = self.boxed(object);
        let shape = self.load_field(object, SHAPE);
        let matches = self.equals(shape, access.shape.0.into());
        self.require(matches, otherwise);
        let result = match (access.slot.map(|slot| self.variable_place(object, slot)), usage.written) {
            (Some((base, place)), Some(value)) => {
                self.store_value(object, base, place, value);
                if access.next != access.shape {
                    let next = self.word(access.next.0 as usize);
                    self.store(object, SHAPE, next);
                }
                value
            }
            (Some((base, place)), None) => self.load_value(base, place.offset as usize, place.region),
            (None, _) => Slot::NIL,
        };
        self.finish(result);
    }
}
