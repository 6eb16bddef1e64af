//! Assignment: plain, with an operator, multiple, and by named captures.

use ruby_prism::{MatchWriteNode, MultiWriteNode, Node, ShareableConstantNode};
use vernacular_bytecode::{Op, Reg, Span};

use crate::{
    arguments::is_plain,
    compiler::{Compiler, registers},
    place::{Place, Targets},
    unit::Dest,
};

/// What stands between a place and a value.
#[derive(Clone, Copy)]
pub(crate) enum Update<'a> {
    /// `=`
    Set,
    /// `||=`
    Or,
    /// `&&=`
    And,
    /// `+=` and the like.
    Operator(&'a [u8]),
}

impl Place<'_> {
    fn register(&self) -> Option<Reg> {
        if let Place::Local(variable) = self { variable.register() } else { None }
    }
}

impl<'a> Compiler<'a> {
    pub fn assign(&mut self, place: Place<'a>, update: Update, value: &Node<'a>, dest: Dest) {
        if let Place::Attribute { receiver, kind, writer, skips_nil: true } = place {
            let place = Place::Attribute { receiver, kind, writer, skips_nil: false };
            return self.unless_nil(receiver, dest, |this| this.assign(place, update, value, dest));
        }
        if let Some(local) = place.register() {
            self.update_register(local, update, value);
            self.unit.assignments += 1;
            return self.deliver(local, dest);
        }
        let src = match update {
            Update::Set if dest == Dest::Discard => self.operand(value),
            Update::Set => self.push(value),
            Update::Or => return self.assign_unless(place, true, value, dest),
            Update::And => return self.assign_unless(place, false, value, dest),
            Update::Operator(operator) => self.fresh(|this, result| {
                let current = this.scratch(result);
                this.load(&place, result);
                let operand = this.operand(value);
                this.send(operator, &[current, operand], result);
            }),
        };
        self.store(place, src);
        self.deliver(src, dest);
    }

    fn update_register(&mut self, local: Reg, update: Update, value: &Node<'a>) {
        let done = self.label();
        match update {
            Update::Set => {}
            Update::Or => self.jump_when(local, true, done),
            Update::And => self.jump_when(local, false, done),
            Update::Operator(operator) => {
                let current = self.hold_register(local, Dest::Discard);
                let operand = self.operand(value);
                let current = self.settle(current);
                return self.send(operator, &[current, operand], Dest::Into(local));
            }
        }
        self.compile(value, Dest::Into(local));
        self.bind(done);
    }

    /// Assigns unless the truth of the present value is `truth`.
    fn assign_unless(&mut self, place: Place<'a>, truth: bool, value: &Node<'a>, dest: Dest) {
        let (result, write, done) = (self.temporary(), self.label(), self.label());
        // Reading an unset instance variable is harmless, so `||=` need not ask first.
        if truth && !matches!(place, Place::Ivar(_)) && self.test_defined(&place, Dest::Into(result)) {
            self.jump_when(result, false, write);
        }
        self.load(&place, Dest::Into(result));
        self.jump_when(result, truth, done);
        self.bind(write);
        self.compile(value, Dest::Into(result));
        self.store(place, result);
        self.bind(done);
        self.deliver(result, dest);
    }

    pub fn multiple_assignment(&mut self, write: &MultiWriteNode<'a>, dest: Dest) {
        let targets = self.targets(&write.lefts(), write.rest(), &write.rights());
        let value = write.value();
        if dest == Dest::Discard
            && targets.rest.is_none()
            && let Some(values) = value.as_array_node().map(|array| array.elements())
            && values.len() == targets.places.len()
            && values.iter().all(|value| is_plain(&value))
        {
            let values: Vec<Reg> = values.iter().map(|value| self.push(&value)).collect();
            return self.store_each(targets.places, values);
        }
        let src = if dest == Dest::Discard { self.operand(&value) } else { self.push(&value) };
        self.destructure(targets, src);
        self.deliver(src, dest);
    }

    pub fn destructure(&mut self, Targets { places, rest }: Targets<'a>, src: Reg) {
        let count = places.len();
        let consecutive_locals = places.first().and_then(|(place, _)| place.register()).filter(|first| {
            (places.iter().zip(first.index()..))
                .all(|((place, _), index)| place.register().map(Reg::index) == Some(index))
        });
        let targets = match consecutive_locals {
            Some(first) => Span { first, count: count as u16 },
            None => self.unit.code.temporaries(count),
        };
        self.emit(Op::Destructure { targets, src, before: rest.unwrap_or(count) as u16, rest: rest.is_some() });
        self.store_each(places, registers(targets));
    }

    fn store_each(&mut self, places: Vec<(Place<'a>, u32)>, values: impl IntoIterator<Item = Reg>) {
        for ((place, start), src) in places.into_iter().zip(values) {
            let outside = std::mem::replace(&mut self.at, start);
            self.store(place, src);
            self.at = outside;
        }
    }

    /// An assignment under a `shareable_constant_value` comment.
    pub fn shareable_constant(&mut self, constant: &ShareableConstantNode<'a>, dest: Dest) {
        if constant.is_experimental_copy() {
            return self.fail("shareable_constant_value: experimental_copy is not supported");
        }
        let value = self.push(&constant.write());
        self.primitive("freeze_deeply", &[value], Dest::Discard);
        self.deliver(value, dest);
    }

    /// `/(?<name>...)/ =~ text`
    pub fn named_captures(&mut self, write: &MatchWriteNode<'a>, dest: Dest) {
        self.note_specials();
        let (result, capture) = (self.push(&write.call().as_node()), self.temporary());
        for target in write.targets().iter().filter_map(|target| target.as_local_variable_target_node()) {
            let name = self.identifier(target.name());
            self.named_primitive("captured_group", name, &[], Dest::Into(capture));
            self.store_in(&target.as_node(), capture);
        }
        self.deliver(result, dest);
    }

    /// `$1`
    pub fn numbered_reference(&mut self, number: u32, dest: Dest) {
        self.note_specials();
        // Prism gives 0 for a number too large to be a group's.
        match i32::try_from(number) {
            Ok(1..) => {
                let number = self.fresh_int(number as usize);
                self.primitive("captured_group", &[number], dest);
            }
            _ => self.nil(dest),
        }
    }
}
