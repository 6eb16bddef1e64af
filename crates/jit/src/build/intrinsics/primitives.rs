//! The primitives that the core library's iterators are written over.

use vernacular_vm::{Value, heap::Kind, jit::Instruction};

use super::super::{Builder, guards::Otherwise, state::Slot};
use crate::{ir::Type, unit::Reason};

impl Builder<'_> {
    /// Goes on only if a primitive's first argument is of the kind that it takes, as it is but for misuse.
    fn narrow_to_kind(&mut self, slot: Slot, kind: Kind, class: vernacular_vm::Class) -> Slot {
        if self.class_of(slot).is_some_and(|known| known.inherits(class)) {
            return slot;
        }
        let slot = self.narrow(slot, Type::HEAP, Otherwise::Leave(Reason::Class));
        let object = self.boxed(slot);
        let matches = self.has_kind(object, kind);
        self.require(matches, Otherwise::Leave(Reason::Class));
        slot
    }

    pub(super) fn primitive(&mut self, at: &Instruction, name: &str, first: Slot, args: &[Slot]) {
        let classes = &self.vm.classes;
        match (name, args) {
            ("array_size", []) => {
                let array = self.narrow_to_kind(first, Kind::Array, classes.array);
                self.array_method(at, "size", array, args);
            }
            ("array_at", &[index]) => {
                let array = self.narrow_to_kind(first, Kind::Array, classes.array);
                let array = if let Slot::Const(_) = index { array } else { self.allocated(array) };
                self.speculate(true, |this, otherwise| {
                    let index = this.narrow(index, Type::FIXNUM, otherwise);
                    let position = this.position(array, index, otherwise);
                    let element = this.element(array, position);
                    this.finish(element);
                });
            }
            ("array_push", &[value]) => {
                let array = self.narrow_to_kind(first, Kind::Array, classes.array);
                self.array_push(array, value, false);
            }
            ("array_store", &[index, value]) => {
                let array = self.narrow_to_kind(first, Kind::Array, classes.array);
                self.array_method(at, "[]=", array, &[index, value]);
            }
            ("range_begin" | "range_end" | "range_excludes_end", []) => {
                let range = self.narrow_to_kind(first, Kind::Range, classes.range);
                let [begin, end, exclusive] = self.range_parts(range);
                self.finish(if name == "range_begin" {
                    begin
                } else if name == "range_end" {
                    end
                } else {
                    exclusive
                });
            }
            ("splat_keywords", []) => self.attempt(|this, otherwise| {
                let hash = this.narrow_to_class(first, classes.hash, otherwise);
                this.finish(hash);
            }),
            ("plain_array" | "elements" | "yields_singly", []) => {
                let Some(class) = self.class_of(first) else { return };
                let each =
                    self.look_up(class, self.vm.symbol("each")).filter(|each| each.is_core).map(|each| each.owner);
                if each == Some(classes.array)
                    || name != "plain_array" && [Some(classes.range), Some(classes.hash)].contains(&each)
                {
                    self.finish(if name == "yields_singly" { Slot::Const(Value::TRUE) } else { first });
                } else if name == "plain_array" && !class.inherits(classes.array) {
                    self.finish(Slot::NIL);
                }
            }
            _ => {}
        }
    }
}
