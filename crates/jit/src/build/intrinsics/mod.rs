//! Builtins that have IR of their own. Each is a fast path: where its tests fail, the code leaves, or if that has
//! happened before it calls the builtin.

mod arrays;
mod collections;
mod floats;
mod integers;
mod objects;
mod primitives;

use vernacular_vm::{
    Builtin, Class, Symbol,
    jit::{Instruction, Seen},
};

use super::{BlockRef, Builder, Outcome, arguments::Invocation, guards::Otherwise, state::Slot};
use crate::{
    ir::{Comparison, Id, Op, Type},
    unit::Reason,
};

impl Builder<'_> {
    pub(super) fn intrinsic(&mut self, at: &'static Instruction, builtin: &Builtin, call: &Invocation) {
        let (receiver, name) = (self.state.resolve(call.receiver), builtin.names[0]);
        let args: smallvec::SmallVec<[Slot; 2]> = call.args.iter().map(|&arg| self.state.resolve(arg)).collect();
        if self.level().outcome == Outcome::Construct {
            if builtin.owner == "BasicObject" && args.is_empty() {
                self.finish(receiver);
            }
            return;
        }
        if call.block != BlockRef::None {
            return;
        }
        match builtin.owner {
            "Integer" | "Float" | "Numeric" => self.number_method(at, name, receiver, &args),
            "Math" => self.math_function(at, name, &args),
            "Array" => self.array_method(at, name, receiver, &args),
            "String" => self.string_method(name, receiver, &args),
            "Hash" => self.hash_method(name, receiver, &args),
            "Range" => self.range_method(name, receiver, &args),
            "" => self.primitive(at, name, receiver, &args),
            owner => self.object_method(at, owner, name, receiver, &args),
        }
    }

    /// An operator in the core library, which means what it was built to on numbers even if it has been redefined. It
    /// says whether that ended the instruction.
    pub(super) fn core_operator(&mut self, at: &Instruction, class: Class, name: Symbol, call: &Invocation) -> bool {
        if [self.vm.classes.integer, self.vm.classes.float].contains(&class) {
            self.number_method(at, &name.text(self.vm), call.receiver, &call.args);
        }
        !self.is_alive
    }

    /// Builds a fast path that may fail, as [`Builder::speculate`] does.
    fn try_fast(&mut self, at: &Instruction, fast: impl FnOnce(&mut Self, Otherwise)) {
        self.speculate(!at.has_seen(Seen::UNUSUAL), fast);
    }

    /// Builds a fast path for each kind of number that the argument has been, out of fixnums and, with `floats`, floats.
    fn for_each_number(
        &mut self,
        at: &Instruction,
        arg: Slot,
        floats: bool,
        fast: impl Fn(&mut Self, Slot, Otherwise),
    ) {
        if arg.ty() == Type::FIXNUM || floats && arg.ty().is(Type::FLOAT) {
            return self.try_fast(at, |this, otherwise| fast(this, arg, otherwise));
        }
        let all = [
            (Seen::FIXNUM_ARGUMENT, Type::FIXNUM),
            (Seen::FLOAT_ARGUMENT, Type::FLONUM),
            (Seen::BOXED_FLOAT_ARGUMENT, Type::BOXED_FLOAT),
        ];
        let (usable, others) = all.split_at(if floats { 3 } else { 1 });
        let is_open =
            others.iter().fold(Seen::OTHER_ARGUMENT | Seen::UNUSUAL, |bits, (bit, _)| bits | bit) & at.seen.get() != 0;
        let mut kinds: Vec<Type> =
            usable.iter().filter(|&&(bit, ty)| at.has_seen(bit) && arg.ty().may_be(ty)).map(|&(_, ty)| ty).collect();
        if kinds.is_empty() && !is_open {
            kinds.push(Type::FIXNUM);
        }
        for (index, &kind) in kinds.iter().enumerate() {
            self.speculate(!is_open && index + 1 == kinds.len(), |this, otherwise| {
                // The profile learns of a new kind of argument by itself.
                let other_kind =
                    if let Otherwise::Blame(_) = otherwise { Otherwise::Leave(Reason::Class) } else { otherwise };
                let arg = match kind {
                    Type::BOXED_FLOAT => this.narrow_to_class(arg, this.vm.classes.float, other_kind),
                    _ => this.narrow(arg, kind, other_kind),
                };
                fast(this, arg, otherwise);
            });
        }
    }

    fn number_method(&mut self, at: &Instruction, name: &str, receiver: Slot, args: &[Slot]) {
        let is_fixnum = receiver.ty() == Type::FIXNUM;
        match *args {
            _ if !is_fixnum && !receiver.ty().is(Type::FLOAT) => {}
            [] if is_fixnum && integers::is_unary(name) => {
                self.try_fast(at, |this, otherwise| this.fixnum_unary(name, receiver, otherwise))
            }
            [] if !is_fixnum && floats::is_unary(name) => {
                self.try_fast(at, |this, otherwise| this.float_unary(name, receiver, otherwise))
            }
            [arg] if floats::is_binary(name) || is_fixnum && integers::is_binary(name) => {
                let on_integers = is_fixnum && integers::is_binary(name);
                if is_fixnum && !on_integers && !at.has_seen(Seen::FLOAT_ARGUMENT) {
                    return;
                }
                self.for_each_number(at, arg, floats::is_binary(name), |this, arg, otherwise| match arg.ty() {
                    Type::FIXNUM if on_integers => this.fixnum_binary(name, receiver, arg, otherwise),
                    Type::FIXNUM if is_fixnum => this.fail(otherwise),
                    _ => this.float_binary(name, receiver, arg, otherwise),
                });
            }
            _ => {}
        }
    }

    /// The condition for a comparison operator, given the op that makes one.
    fn comparison(&mut self, name: &str, op: fn(Comparison) -> Op, left: Id, right: Id) -> Option<Id> {
        Some(match name {
            "<" => self.test(op(Comparison::Less), &[left, right]),
            "<=" => self.test(op(Comparison::LessOrEqual), &[left, right]),
            ">" => self.test(op(Comparison::Less), &[right, left]),
            ">=" => self.test(op(Comparison::LessOrEqual), &[right, left]),
            "==" | "===" => self.test(op(Comparison::Equal), &[left, right]),
            "!=" => {
                let is_equal = self.test(op(Comparison::Equal), &[left, right]);
                self.not(is_equal)
            }
            _ => return None,
        })
    }
}

fn is_comparison(name: &str) -> bool {
    matches!(name, "<" | "<=" | ">" | ">=" | "==" | "===" | "!=")
}
