//! Calls: telling the receivers apart by the profile, and then inlining the callee, calling it directly, or leaving
//! the call to the runtime.
//!
//! Each function here either ends the instruction, or leaves the builder alive for a more general way to be tried.

use smallvec::SmallVec;
use vernacular_bytecode::{CallKind, FunctionKind, Op, Reg};
use vernacular_vm::{
    Allocator, Class, Method, MethodBody, Symbol, Visibility,
    jit::{CallSite, Instruction, Seen, Shape},
};

use super::{
    BlockRef, Builder, Context, Outcome,
    arguments::Invocation,
    call_out::{Callee, helper},
    guards::Otherwise,
    state::{Slot, Slots},
    variables::VariableUse,
};
use crate::{assumptions::Assumption, ir::Type, unit::Reason};

/// One kind of receiver.
#[derive(Clone, Copy, PartialEq)]
enum Arm {
    Flonum,
    Class(Class),
}

impl Builder<'_> {
    pub(super) fn call(&mut self, at: &'static Instruction, mut values: Slots) {
        let site = at.call_site();
        if at.seen.get() & !(Seen::CAUGHT | Seen::MISJUDGED) == 0 {
            self.leave_unprofiled();
        }
        let block = if site.kind == CallKind::Yield {
            Some(self.method_block())
        } else {
            self.block_argument(site, &mut values)
        };
        let Some(block) = block else { return self.interpret(at) };
        if let Some(call) = self.invocation(site, &values, block).filter(|_| self.is_alive) {
            match site.kind {
                CallKind::Yield => self.call_block(site, block, &Invocation { block: BlockRef::None, ..call }),
                CallKind::BlockParam => self.call_block_param(at, site, call),
                CallKind::Primitive => {
                    self.vm.find_primitive(site.name).into_iter().for_each(|method| self.invoke(at, method, &call))
                }
                CallKind::Super | CallKind::ImplicitSuper => self.call_super(at, site, &call),
                CallKind::Public | CallKind::Private | CallKind::Variable => self.dispatch(at, site, &call),
            }
        }
        if self.is_alive {
            self.call_generically(site, &values, block);
        }
    }

    fn call_generically(&mut self, site: &CallSite, values: &[Slot], block: BlockRef) {
        let level = self.levels.len() - 1;
        self.level_mut().outcome = Outcome::Write;
        let primitive = self.vm.find_primitive(site.name).filter(|_| site.kind == CallKind::Primitive);
        let uses_frame = match primitive.map(|method| &method.data().body) {
            Some(MethodBody::Builtin(builtin)) => builtin.uses_frame,
            _ => site.kind != CallKind::Yield && self.vm.name_uses_frame(site.name),
        };
        if uses_frame {
            self.expose_caller(site.kind == CallKind::Primitive);
        }
        let context = match site.kind {
            CallKind::Super | CallKind::ImplicitSuper => {
                let (method, nil) = (self.method_of(level), self.constant(vernacular_vm::Value::NIL));
                let is_absent = self.equals(method, 0);
                self.emit(crate::ir::Op::Select, &[is_absent, nil, method], crate::ir::Rep::Word, Type::ANY)
            }
            // Only a call of a protected method looks at `self`.
            CallKind::Public | CallKind::BlockParam => {
                let this = self.get(Reg::SELF);
                self.boxed(this)
            }
            _ => self.constant(vernacular_vm::Value::NIL),
        };
        let (block, [values, count]) = (self.block_pointer(block), self.outgoing(values));
        let args = [self.pointer(site), values, count, block, context];
        self.finish_by(helper!(call), &args);
    }

    /// Shows the next call the frame that a builtin, or with `is_primitive` a primitive, takes for its caller's.
    fn expose_caller(&mut self, is_primitive: bool) {
        if let Some(level) = self.levels.iter().rposition(|level| is_primitive || !level.code.is_builtin()) {
            self.expose(level);
        }
    }

    /// The method that a call here reaches, on which the unit then depends.
    pub(super) fn look_up(&mut self, class: Class, name: Symbol) -> Option<Method> {
        let (scope, method) = (self.code().scope, self.vm.find_refined_method(self.code().scope, class, name));
        self.assume(Assumption::Method { scope, class, name, method });
        method
    }

    /// The receivers that a site has met, and whether there were others too.
    fn arms(&mut self, at: &Instruction, site: &CallSite, receiver: Slot) -> (SmallVec<[Arm; 4]>, bool) {
        let classes = &self.vm.classes;
        if let Some(class) = self.class_of(receiver) {
            return ([Arm::Class(class)].into_iter().collect(), false);
        }
        let quick = [
            (Seen::FIXNUM_RECEIVER, Arm::Class(classes.integer)),
            (Seen::FLOAT_RECEIVER, Arm::Flonum),
            (Seen::ARRAY_RECEIVER, Arm::Class(classes.array)),
        ];
        let mut arms: SmallVec<[Arm; 4]> =
            quick.into_iter().filter(|&(bit, _)| at.has_seen(bit)).map(|(_, arm)| arm).collect();
        for class in site.targets().iter().filter_map(|target| target.key.as_class()) {
            let is_flonum = class == classes.float && !at.has_seen(Seen::OTHER_RECEIVER);
            let arm = if is_flonum { Arm::Flonum } else { Arm::Class(class) };
            arms.extend((!arms.contains(&arm)).then_some(arm));
        }
        if arms.is_empty() {
            self.leave_unprofiled();
        }
        (arms, site.is_megamorphic.get() || at.has_seen(Seen::BIGNUM_RECEIVER) || self.is_cautious)
    }

    pub(super) fn dispatch(&mut self, at: &'static Instruction, site: &'static CallSite, call: &Invocation) {
        let (arms, is_open) = self.arms(at, site, call.receiver);
        // A call's cache does not tell big integers and boxed floats from the others, so its profile may never.
        let is_numeric = arms.iter().any(|&arm| arm == Arm::Flonum || arm == Arm::Class(self.vm.classes.integer));
        let can_mislead = is_numeric && matches!(at.op, Op::Call { .. }) && self.class_of(call.receiver).is_none();
        let (is_open, unexpected) = if can_mislead {
            (is_open || self.is_misjudged(), Otherwise::Blame(Reason::Class))
        } else {
            (is_open, Otherwise::Leave(Reason::Class))
        };
        let send = |this: &mut Self, arm: Arm, otherwise| {
            let (receiver, class) = match arm {
                Arm::Flonum => (this.narrow(call.receiver, Type::FLONUM, otherwise), this.vm.classes.float),
                Arm::Class(class) => (this.narrow_to_class(call.receiver, class, otherwise), class),
            };
            this.send(at, class, site.name, site.may_be_private(), &Invocation { receiver, ..call.clone() });
        };
        if let (&[only], false) = (&arms[..], is_open) {
            return send(self, only, unexpected);
        }
        // All that the arms cannot do themselves meets in one place, to be left to the runtime.
        self.attempt(|this, generic| {
            for (index, &arm) in arms.iter().enumerate() {
                // Each arm would inline its own copy of a shared method, so each gets less.
                let withheld = this.budget - this.budget / (2 * arms.len());
                this.budget -= withheld;
                let build = |this: &mut Self, otherwise| {
                    send(this, arm, otherwise);
                    this.fail(generic);
                };
                if is_open || index + 1 < arms.len() {
                    this.attempt(build)
                } else {
                    build(this, unexpected)
                };
                this.budget += withheld;
            }
            this.fail(generic);
        });
    }

    /// Calls a method by name, on a receiver whose class is known.
    pub(super) fn send(
        &mut self,
        at: &'static Instruction,
        class: Class,
        name: Symbol,
        may_be_private: bool,
        call: &Invocation,
    ) {
        if !self.is_alive {
            return;
        }
        if self.code().source.is_core && matches!(at.op, Op::Binary { .. }) && self.core_operator(at, class, name, call)
        {
            return;
        }
        let Some(method) = self.look_up(class, name) else { return };
        let this = self.get(Reg::SELF);
        let is_allowed = match method.visibility {
            Visibility::Public => true,
            _ if may_be_private => true,
            Visibility::Protected => {
                self.class_of(this).is_some_and(|caller| self.vm.may_call_protected(caller, method))
            }
            Visibility::Private => false,
        };
        if is_allowed {
            self.invoke(at, method, call);
        }
    }

    fn call_super(&mut self, at: &'static Instruction, site: &CallSite, call: &Invocation) {
        let (level, targets) = (self.levels.len() - 1, site.targets());
        if targets.is_empty() {
            return self.leave_unprofiled();
        }
        // In a block, `self` may have been changed to something that the method does not apply to.
        if self.code().kind != FunctionKind::Method {
            return;
        }
        let known = self.level().method;
        let callers = known
            .into_iter()
            .chain(targets.iter().filter(|_| known.is_none()).filter_map(|target| target.key.downcast()));
        for caller in callers.filter(|caller: &Method| caller.has_fixed_super()) {
            let Some(method) = self.vm.find_super_method(caller.owner, caller) else { continue };
            self.assume(Assumption::Super { caller, method });
            self.attempt(|this, otherwise| {
                let (actual, expected) = (this.method_of(level), this.constant(caller));
                let matches = this.compare(crate::ir::Comparison::Equal, actual, expected);
                this.require(matches, otherwise);
                this.invoke(at, method, call);
                this.fail(otherwise);
            });
        }
    }

    fn invoke(&mut self, at: &'static Instruction, method: Method, call: &Invocation) {
        if !self.is_alive {
            return;
        }
        let is_plain = call.keywords.is_empty();
        match (&method.data().body, &call.args[..]) {
            (MethodBody::Bytecode(closure), _) => {
                if let Some((code, pointer)) = closure.code.zip(self.closure_of(method)) {
                    self.enter(code, Context::Closure(pointer), Some(method), true, call);
                }
            }
            (MethodBody::Builtin(builtin), _) if is_plain => {
                self.intrinsic(at, builtin, call);
                if self.is_alive {
                    self.call_builtin(method, builtin, call);
                }
            }
            (MethodBody::Reader(attribute), []) => self.attribute(at, attribute, call.receiver, None),
            (MethodBody::Writer(attribute), &[value]) if is_plain => {
                self.attribute(at, attribute, call.receiver, Some(value))
            }
            (MethodBody::New, _) if self.level().outcome == Outcome::Write => self.instantiate(at, call),
            (&MethodBody::Send { private }, &[Slot::Const(name), ..]) if call.args.len() > call.keywords.len() => {
                if let Some((name, class)) = name
                    .as_symbol()
                    .zip(self.class_of(call.receiver))
                    .filter(|_| self.code().scope.refinements.is_empty())
                {
                    self.send(at, class, name, private, &Invocation { args: call.args[1..].into(), ..call.clone() });
                }
            }
            (MethodBody::CallProc, _) => {
                let callee = self.block_of_proc(call.receiver);
                self.call_block(at.call_site(), callee, call);
            }
            _ => {}
        }
    }

    fn call_builtin(&mut self, method: Method, builtin: &'static vernacular_vm::Builtin, call: &Invocation) {
        let is_primitive = builtin.placement == vernacular_vm::Placement::Primitive;
        if builtin.uses_frame {
            self.expose_caller(is_primitive);
        }
        // These only read a string that they are given.
        let only_reads = builtin.owner == "String"
            && matches!(
                builtin.names[0],
                "==" | "===" | "eql?" | "<<" | "+" | "start_with?" | "end_with?" | "include?"
            );
        let call = &Invocation {
            args: call.args.iter().map(|&arg| if only_reads { self.for_reading(arg) } else { arg }).collect(),
            ..call.clone()
        };
        let (receiver, block, [args, count]) =
            (self.boxed(call.receiver), self.block_pointer(call.block), self.outgoing(&call.args));
        let (function, callee) =
            (self.word(builtin.function as usize), Callee::Runtime(Some(method).filter(|_| !is_primitive)));
        self.finish_by_calling(
            builtin.names[0],
            function,
            &[receiver, args, count, block],
            callee,
            self.constructed(call),
        );
    }

    pub(super) fn constructed(&self, call: &Invocation) -> Option<Slot> {
        (self.level().outcome == Outcome::Construct).then_some(call.receiver)
    }

    fn attribute(
        &mut self,
        at: &Instruction,
        attribute: &vernacular_vm::jit::Attribute,
        object: Slot,
        written: Option<Slot>,
    ) {
        if self.level().outcome == Outcome::Construct {
            return;
        }
        let (class, latest) = (self.class_of(object), attribute.access.get().shape);
        let targets = at.call_site().targets();
        let mut shapes: Vec<Shape> = targets
            .iter()
            .filter(|target| target.key.as_class() == class)
            .filter_map(|target| target.shape())
            .collect();
        if latest != Shape::NONE && (shapes.is_empty() || self.is_misjudged() && !shapes.contains(&latest)) {
            shapes.push(latest);
        }
        self.use_variable(
            VariableUse { object, name: attribute.name, written },
            &shapes,
            self.is_misjudged(),
            Otherwise::Blame(Reason::Shape),
        );
    }

    fn instantiate(&mut self, at: &'static Instruction, call: &Invocation) {
        let Slot::Const(class) = call.receiver else { return };
        let (Some(class), classes) = (class.as_class().filter(|class| class.attached().is_none()), &self.vm.classes)
        else {
            return;
        };
        let receiver = match class.allocator {
            Allocator::Plain => self.new_instance(class),
            _ if [classes.array, classes.string, classes.hash].contains(&class) => {
                let args = [self.constant(class)];
                let object = self.call_quietly(helper!(allocate_builtin), &args, Type::OBJECT);
                self.instance(object, class)
            }
            _ => return,
        };
        self.level_mut().outcome = Outcome::Construct;
        self.send(at, class, self.vm.symbol("initialize"), true, &Invocation { receiver, ..call.clone() });
        self.level_mut().outcome = Outcome::Write;
    }
}
