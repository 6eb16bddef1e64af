//! Things that can be read and assigned. Making a [`Place`] evaluates its receiver and arguments, once.

use ruby_prism::{ConstantId, ConstantPathNode, Node, NodeList};
use vernacular_bytecode::{CallKind, NameId, Op, Operator, Reg, Singleton};

use crate::{
    arguments::{Arguments, is_plain, listed, visibility},
    compiler::{Compiler, registers},
    unit::Dest,
    variable::{Held, Variable},
};

/// Globals that are never an alias of `$~` or `$_` in practice.
const ORDINARY_GLOBALS: [&str; 12] =
    ["$stdout", "$stderr", "$stdin", "$!", "$?", "$$", "$0", "$/", "$,", "$;", "$VERBOSE", "$DEBUG"];

pub(crate) enum Place<'a> {
    Local(Variable),
    Ivar(NameId),
    Global(NameId),
    ClassVariable(NameId),
    Constant(NameId),
    ConstantIn(Reg, NameId),
    /// `receiver.name`; with `skips_nil`, `receiver&.name`.
    Attribute {
        receiver: Reg,
        kind: CallKind,
        writer: &'a [u8],
        skips_nil: bool,
    },
    /// `receiver[index]`, which has opcodes.
    Index {
        receiver: Held,
        index: Held,
    },
    /// Any other `receiver[...]`.
    Element {
        receiver_and_arguments: Vec<Reg>,
        kind: CallKind,
        splat: bool,
    },
    Several(Targets<'a>),
    /// The target of a bare `*`.
    Nowhere,
}

/// The left side of a multiple assignment.
pub(crate) struct Targets<'a> {
    /// Each with its offset in the source.
    pub places: Vec<(Place<'a>, u32)>,
    /// Which of them is the splat.
    pub rest: Option<usize>,
}

impl<'a> Compiler<'a> {
    /// Reads a variable or constant.
    pub fn read(&mut self, node: &Node<'a>, dest: Dest) {
        let place = switch!(node, {
            as_constant_path_node(path) => self.constant_path(&path, dest),
            _ => self.place(node),
        });
        self.load(&place, dest);
    }

    /// The place that a variable or a target names.
    pub fn place(&mut self, node: &Node<'a>) -> Place<'a> {
        switch!(node, {
            as_constant_read_node(it) => Place::Constant(self.identifier(it.name())),
            as_instance_variable_read_node(it) => Place::Ivar(self.identifier(it.name())),
            as_global_variable_read_node(it) => self.global(it.name()),
            as_back_reference_read_node(it) => self.global(it.name()),
            as_class_variable_read_node(it) => Place::ClassVariable(self.identifier(it.name())),
            as_local_variable_target_node(it) => Place::Local(self.variable(it.name(), it.depth())),
            as_required_parameter_node(it) => Place::Local(self.variable(it.name(), 0)),
            as_instance_variable_target_node(it) => Place::Ivar(self.identifier(it.name())),
            as_global_variable_target_node(it) => self.global(it.name()),
            as_class_variable_target_node(it) => Place::ClassVariable(self.identifier(it.name())),
            as_constant_target_node(it) => Place::Constant(self.identifier(it.name())),
            as_constant_path_target_node(it) => self.constant_in(it.parent(), it.name(), Dest::Discard),
            as_call_target_node(it) => self.attribute(Some(it.receiver()), it.name(), it.is_safe_navigation()),
            as_index_target_node(it) => self.element(Some(it.receiver()), &listed(it.arguments())),
            as_multi_target_node(it) => Place::Several(self.targets(&it.lefts(), it.rest(), &it.rights())),
            as_splat_node(it) => it.expression().map_or(Place::Nowhere, |target| self.place(&target)),
            _ => {
                self.fail("this cannot be assigned to");
                Place::Nowhere
            },
        })
    }

    pub fn targets(&mut self, lefts: &NodeList<'a>, rest: Option<Node<'a>>, rights: &NodeList<'a>) -> Targets<'a> {
        let splat = rest.filter(|rest| rest.as_splat_node().is_some());
        let rest = splat.is_some().then_some(lefts.len());
        let nodes = lefts.iter().chain(splat).chain(rights);
        Targets { places: nodes.map(|node| (self.place(&node), node.location().start())).collect(), rest }
    }

    pub fn global(&mut self, name: ConstantId) -> Place<'a> {
        if !ORDINARY_GLOBALS.iter().any(|ordinary| ordinary.as_bytes() == name.as_slice()) {
            self.note_specials();
        }
        Place::Global(self.identifier(name))
    }

    pub fn constant_path(&mut self, path: &ConstantPathNode<'a>, scratch: Dest) -> Place<'a> {
        self.constant_in(path.parent(), path.name(), scratch)
    }

    fn constant_in(&mut self, parent: Option<Node<'a>>, name: Option<ConstantId>, scratch: Dest) -> Place<'a> {
        let scope = self.scratch(scratch);
        self.constant_scope(parent, Dest::Into(scope));
        name.map_or(Place::Nowhere, |name| Place::ConstantIn(scope, self.identifier(name)))
    }

    /// What stands before `::`.
    pub fn constant_scope(&mut self, parent: Option<Node<'a>>, dest: Dest) {
        match parent {
            Some(parent) => self.compile(&parent, dest),
            None => self.singleton(Singleton::Object, dest),
        }
    }

    pub fn attribute(&mut self, receiver: Option<Node<'a>>, writer: ConstantId<'a>, skips_nil: bool) -> Place<'a> {
        let kind = visibility(receiver.as_ref());
        let receiver = self.fresh(|this, dest| this.receiver(receiver.as_ref(), dest));
        Place::Attribute { receiver, kind, writer: writer.as_slice(), skips_nil }
    }

    pub fn element(&mut self, receiver: Option<Node<'a>>, arguments: &[Node<'a>]) -> Place<'a> {
        let kind = visibility(receiver.as_ref());
        if let (CallKind::Public, Some(receiver), [index]) = (kind, &receiver, arguments)
            && is_plain(index)
        {
            return Place::Index {
                receiver: self.hold(receiver, Dest::Discard),
                index: self.hold(index, Dest::Discard),
            };
        }
        let first = self.fresh(|this, dest| this.receiver(receiver.as_ref(), dest));
        let splat = self.positional_arguments(arguments, false).splat;
        Place::Element { receiver_and_arguments: registers(self.unit.code.span_from(first)).collect(), kind, splat }
    }

    pub fn load(&mut self, place: &Place<'a>, dest: Dest) {
        self.with_temporaries(|this| match *place {
            Place::Local(variable) => this.read_variable(variable, dest),
            Place::Ivar(name) => this.produce_pure(dest, |dst| Op::GetIvar { dst, name }),
            Place::Global(name) => this.produce(dest, |dst| Op::GetGlobal { dst, name }),
            Place::ClassVariable(name) => this.named_primitive("read_class_variable", name, &[], dest),
            Place::Constant(name) => this.produce(dest, |dst| Op::GetConst { dst, name }),
            Place::ConstantIn(scope, name) => this.produce(dest, |dst| Op::GetConstIn { dst, scope, name }),
            Place::Attribute { receiver, kind, writer, .. } => {
                this.invoke(kind, writer.strip_suffix(b"=").unwrap_or(writer), &[receiver], dest);
            }
            Place::Index { receiver, index } => {
                let (lhs, rhs) = (this.peek(receiver), this.peek(index));
                this.binary(Operator::Index, lhs, rhs, dest);
            }
            Place::Element { ref receiver_and_arguments, kind, splat } => {
                this.invoke_spreading(kind, b"[]", receiver_and_arguments, splat, dest);
            }
            Place::Several(_) | Place::Nowhere => this.nil(dest),
        });
    }

    pub fn store(&mut self, place: Place<'a>, src: Reg) {
        self.with_temporaries(|this| match place {
            Place::Local(variable) => this.write_variable(variable, src),
            Place::Ivar(name) => this.emit(Op::SetIvar { name, src }),
            Place::Global(name) => this.emit(Op::SetGlobal { name, src }),
            Place::ClassVariable(name) => this.named_primitive("write_class_variable", name, &[src], Dest::Discard),
            Place::Constant(name) => {
                let scope = this.fresh(Self::lexical_module);
                this.store(Place::ConstantIn(scope, name), src);
            }
            Place::ConstantIn(scope, name) => {
                this.named_primitive("write_constant", name, &[scope, src], Dest::Discard)
            }
            Place::Attribute { receiver, kind, writer, skips_nil } => {
                let done = this.label();
                if skips_nil {
                    this.emit(Op::JumpIfNil { cond: receiver, target: done });
                }
                this.invoke(kind, writer, &[receiver, src], Dest::Discard);
                this.bind(done);
            }
            Place::Index { receiver, index } => {
                let (receiver, index) = (this.settle(receiver), this.settle(index));
                this.emit(Op::SetIndex { receiver, index, src });
            }
            Place::Element { receiver_and_arguments: mut regs, kind, splat } => {
                match regs.last() {
                    Some(&spread) if splat => this.primitive("array_push", &[spread, src], Dest::Discard),
                    _ => regs.push(src),
                }
                this.invoke_spreading(kind, b"[]=", &regs, splat, Dest::Discard);
            }
            Place::Several(targets) => this.destructure(targets, src),
            Place::Nowhere => {}
        });
    }

    /// Evaluates a target and assigns to it.
    pub fn store_in(&mut self, target: &Node<'a>, src: Reg) {
        self.descend(target, |this| {
            let place = this.place(target);
            this.store(place, src);
        });
    }

    /// Tests whether a variable or constant is defined. Returns false for a place that has no such test.
    pub fn test_defined(&mut self, place: &Place<'a>, dest: Dest) -> bool {
        match *place {
            Place::Ivar(name) => self.named_primitive("is_ivar_defined", name, &[Reg::SELF], dest),
            Place::Global(name) => self.named_primitive("is_global_defined", name, &[], dest),
            Place::ClassVariable(name) => self.named_primitive("is_class_variable_defined", name, &[], dest),
            Place::Constant(name) => self.named_primitive("is_constant_defined", name, &[], dest),
            Place::ConstantIn(scope, name) => self.named_primitive("is_constant_defined_in", name, &[scope], dest),
            _ => return false,
        }
        true
    }

    /// The module in which `X = ` and `class X` define.
    pub fn lexical_module(&mut self, dest: Dest) {
        self.primitive("lexical_module", &[Reg::SELF], dest);
    }

    fn invoke_spreading(&mut self, kind: CallKind, name: &[u8], regs: &[Reg], splat: bool, dest: Dest) {
        let span = self.gather(regs);
        self.emit_call(kind, name, span, Arguments { splat, ..Arguments::plain(regs.len() - 1) }, dest);
    }
}
