//! `def`, `class`, `module`, `alias`, `undef` and `END`.

use ruby_prism::{
    AliasGlobalVariableNode, AliasMethodNode, ClassNode, ConstantList, DefNode, ModuleNode, Node, PostExecutionNode,
    SingletonClassNode, UndefNode,
};
use vernacular_bytecode::{BlockArg, CallKind, Literal, Op, Reg, Span};

use crate::{arguments::Arguments, compiler::Compiler, unit::Dest};

impl<'a> Compiler<'a> {
    pub fn def(&mut self, def: &DefNode<'a>, dest: Dest) {
        let name = self.identifier(def.name());
        let object = def.receiver().map(|receiver| self.operand(&receiver));
        let body = self.method_body(name, def);
        self.emit(match object {
            Some(object) => Op::DefineSingletonMethod { object, name, body },
            None => Op::DefineMethod { name, body },
        });
        self.literal(Literal::Symbol(name), dest);
    }

    pub fn class(&mut self, class: &ClassNode<'a>, dest: Dest) {
        let [scope, is_scoped] = self.container(&class.constant_path());
        let superclass = self.fresh(|this, dest| this.optional(class.superclass(), dest));
        let inherits = self.fresh(|this, dest| this.boolean(class.superclass().is_some(), dest));
        let name = self.identifier(class.name());
        self.named_primitive("open_class", name, &[scope, is_scoped, superclass, inherits], Dest::Into(scope));
        self.run_body(scope, &[b"<class:", class.name().as_slice(), b">"], &class.locals(), class.body(), dest);
    }

    pub fn module(&mut self, module: &ModuleNode<'a>, dest: Dest) {
        let [scope, is_scoped] = self.container(&module.constant_path());
        let name = self.identifier(module.name());
        self.named_primitive("open_module", name, &[scope, is_scoped], Dest::Into(scope));
        self.run_body(scope, &[b"<module:", module.name().as_slice(), b">"], &module.locals(), module.body(), dest);
    }

    pub fn singleton_class(&mut self, class: &SingletonClassNode<'a>, dest: Dest) {
        let object = self.push(&class.expression());
        self.primitive("open_singleton_class", &[object], Dest::Into(object));
        let (earlier_returns, finished) = (self.early_returns, self.label());
        self.run_body(object, &[b"singleton class"], &class.locals(), class.body(), Dest::Into(object));
        if self.early_returns > earlier_returns {
            let returned = self.fresh(|this, dest| this.primitive("unwrap_early_return", &[object], dest));
            self.jump_when(returned, false, finished);
            self.emit(Op::Destructure { targets: Span::one(returned), src: returned, before: 1, rest: false });
            self.return_with(|this, dest| this.deliver(returned, dest));
        }
        self.bind(finished);
        self.deliver(object, dest);
    }

    /// The module that holds a class or module, and whether it was written out before `::`.
    fn container(&mut self, path: &Node<'a>) -> [Reg; 2] {
        let path = path.as_constant_path_node();
        let scope = self.fresh(|this, dest| match &path {
            Some(path) => this.constant_scope(path.parent(), dest),
            None => this.lexical_module(dest),
        });
        [scope, self.fresh(|this, dest| this.boolean(path.is_some(), dest))]
    }

    fn run_body(
        &mut self,
        module: Reg,
        label: &[&[u8]],
        locals: &ConstantList<'a>,
        body: Option<Node<'a>>,
        dest: Dest,
    ) {
        let body = self.module_body(&label.concat(), locals, body);
        self.produce(dest, |dst| Op::RunBody { dst, module, body });
    }

    pub fn alias_method(&mut self, alias: &AliasMethodNode<'a>, dest: Dest) {
        let names = [alias.new_name(), alias.old_name()].map(|name| self.push(&name));
        self.primitive("alias_in_definee", &names, dest);
    }

    pub fn alias_global(&mut self, alias: &AliasGlobalVariableNode<'a>, dest: Dest) {
        let names = [alias.new_name(), alias.old_name()].map(|global| {
            let name = self.name(global.location().as_slice());
            self.fresh_symbol(name)
        });
        self.primitive("alias_global", &names, dest);
    }

    pub fn undef(&mut self, undef: &UndefNode<'a>, dest: Dest) {
        let symbol = self.temporary();
        for name in &undef.names() {
            self.compile(&name, Dest::Into(symbol));
            self.primitive("undef_in_definee", &[symbol], Dest::Discard);
        }
        self.nil(dest);
    }

    /// `END { }` registers its block the first time that it is reached.
    pub fn at_exit(&mut self, end: &PostExecutionNode<'a>, dest: Dest) {
        self.once(Dest::Discard, |this, dest| {
            let block = BlockArg::Literal(this.transparent_block(end.statements(), |_| {}));
            let arguments = Arguments { block, ..Arguments::plain(0) };
            this.emit_call(CallKind::Primitive, b"run_at_exit", Span::one(Reg::SELF), arguments, dest);
        });
        self.nil(dest);
    }
}
