//! What any object can be asked: its identity, its class, and what it answers to.

use vernacular_vm::{
    Class, MethodBody, Value, Visibility,
    heap::Kind,
    jit::{Instruction, Seen},
};

use super::super::{Builder, call_out::helper, state::Slot};
use crate::{
    assumptions::Assumption,
    ir::{Comparison, Id, Type},
    unit::Reason,
};

impl Builder<'_> {
    pub(super) fn object_method(&mut self, at: &Instruction, owner: &str, name: &str, this: Slot, args: &[Slot]) {
        let truth = |truth: bool| Slot::Const(Value::bool(truth));
        match (owner, name, args) {
            ("BasicObject" | "TrueClass" | "FalseClass", "!", []) => {
                let is_falsy = self.has_type(this, Type::FALSY);
                self.finish_with(is_falsy);
            }
            ("BasicObject" | "Kernel" | "Symbol" | "Module", "==" | "equal?" | "eql?", &[other])
            | ("Symbol", "===", &[other]) => {
                let is_same = self.is_identical(this, other);
                self.finish_with(is_same);
            }
            ("Kernel" | "NilClass" | "TrueClass" | "FalseClass", "===", &[other]) if self.compares_identity(this) => {
                let is_same = self.is_identical(this, other);
                self.finish_with(is_same);
            }
            ("BasicObject", "!=", &[other]) if self.compares_identity(this) => {
                let is_same = self.is_identical(this, other);
                let differs = self.not(is_same);
                self.finish_with(differs);
            }
            ("BasicObject", "!=", _) if self.core_equality(this).is_some() => self.number_method(at, name, this, args),
            ("Kernel" | "NilClass", "nil?", []) => self.finish(truth(owner == "NilClass")),
            ("Kernel", "itself", []) => self.finish(this),
            ("Kernel", "block_given?", []) if !self.code().is_builtin() => self.block_given(),
            ("Kernel", "class", []) => {
                let class = self.class_of(this).map(|class| Slot::Const(class.real().value())).unwrap_or_else(|| {
                    let this = self.boxed(this);
                    Slot::Boxed(self.call_quietly(helper!(real_class), &[this], Type::OBJECT), Type::OBJECT, None)
                });
                self.finish(class);
            }
            ("Kernel", "is_a?" | "kind_of?", &[Slot::Const(module)]) => {
                module.as_class().into_iter().for_each(|module| self.is_a(None, this, module))
            }
            ("Module", "===", &[value]) if let Slot::Const(module) = this => {
                module.as_class().into_iter().for_each(|module| self.is_a(Some(at), value, module));
            }
            ("Kernel", "instance_of?", &[Slot::Const(module)]) => {
                if let Some((class, module)) = self.class_of(this).zip(module.as_class()) {
                    self.finish(truth(class.real() == module));
                }
            }
            ("Kernel", "respond_to?", &[Slot::Const(name)]) if self.code().scope.refinements.is_empty() => {
                let Some((class, name)) = self.class_of(this).zip(name.as_symbol()) else { return };
                let is_public = self.look_up(class, name).is_some_and(|method| method.visibility == Visibility::Public);
                if is_public
                    || self.look_up(class, self.vm.symbol("respond_to_missing?")).is_some_and(|method| method.is_core)
                {
                    self.finish(truth(is_public));
                }
            }
            _ => {}
        }
    }

    fn is_identical(&mut self, left: Slot, right: Slot) -> Id {
        let is_virtual = [left, right].iter().any(|&slot| self.state.as_virtual(slot).is_some());
        if is_virtual || !left.ty().may_be(right.ty()) {
            return self.graph.cond(left == right);
        }
        let (left, right) = (self.boxed(left), self.boxed(right));
        self.compare(Comparison::Equal, left, right)
    }

    /// The class that a value's `==` is built into, if it is.
    fn core_equality(&mut self, this: Slot) -> Option<&'static str> {
        let class = self.class_of(this).filter(|_| self.code().scope.refinements.is_empty())?;
        match self.look_up(class, self.vm.symbol("=="))?.body {
            MethodBody::Builtin(builtin) if builtin.names.contains(&"==") => Some(builtin.owner),
            _ => None,
        }
    }

    fn compares_identity(&mut self, this: Slot) -> bool {
        matches!(self.core_equality(this), Some("BasicObject" | "Symbol" | "Module"))
    }

    /// `profile` is a `===`, which knows whether its argument has always been of exactly that class.
    fn is_a(&mut self, profile: Option<&Instruction>, mut value: Slot, module: Class) {
        let yes = Slot::Const(Value::TRUE);
        if let Some(class) = self.class_of(value) {
            if module.is_module() && !class.inherits(module) {
                self.assume(Assumption::Unrelated { class, module });
            }
            return self.finish(Slot::Const(Value::bool(class.inherits(module))));
        }
        if !module.is_module() {
            let is_exact = profile.is_some_and(|at| at.has_seen(Seen::OTHER_RECEIVER) && !at.has_seen(Seen::UNUSUAL));
            // The guard that this makes is one that the code after it would have needed anyway.
            self.speculate(is_exact, |this, otherwise| {
                if module == this.vm.classes.float {
                    this.narrow(value, Type::FLONUM, otherwise.because(Reason::Class));
                } else {
                    this.narrow_to_class(value, module, otherwise.because(Reason::Class));
                }
                this.finish(yes);
            });
        }
        if let Slot::Boxed(id, ty, class) = value
            && module == self.vm.classes.integer
        {
            // It is no fixnum here, which may settle the next case of a union type.
            value = self.refine(value, Slot::Boxed(id, ty - Type::FIXNUM, class));
        }
        let (classes, no) = (&self.vm.classes, Slot::Const(Value::FALSE));
        let tagged = [
            classes.integer,
            classes.float,
            classes.symbol,
            classes.nil_class,
            classes.true_class,
            classes.false_class,
        ];
        if !module.is_module() && tagged.iter().all(|&class| class == module || !class.inherits(module)) {
            self.attempt(|this, otherwise| {
                let is_on_heap = this.has_type(value, Type::HEAP);
                this.require_not(is_on_heap, otherwise);
                this.finish(no);
            });
        }
        // The instances of these classes and their subclasses, and no others, have a layout of their own.
        let kinds = [
            (classes.integer, Kind::Bignum),
            (classes.float, Kind::Float),
            (classes.string, Kind::String),
            (classes.array, Kind::Array),
            (classes.hash, Kind::Hash),
        ];
        if let Some(&(_, kind)) = kinds.iter().find(|&&(class, _)| class == module) {
            let object = self.boxed(value);
            let answer = self.has_kind(object, kind);
            return self.finish_with(answer);
        }
        let args = [self.boxed(value), self.constant(module)];
        let answer = self.call_quietly(helper!(is_a), &args, Type::BOOL);
        self.finish_with(answer);
    }
}
