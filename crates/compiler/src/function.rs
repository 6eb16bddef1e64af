//! Functions: their scopes and bodies.

use ruby_prism::{BlockNode, ConstantList, ForNode, LambdaNode, Node, ProgramNode, StatementsNode};
use vernacular_bytecode::{ChildId, FunctionId, FunctionKind, NameId, Op, Params, Reg};

use crate::{
    EvalContext,
    compiler::Compiler,
    unit::{Dest, Scope, Unit},
    variable::Variable,
};

impl<'a> Compiler<'a> {
    pub fn top_level(&mut self, tree: &ProgramNode<'a>) {
        if let Some(eval) = &self.options.eval {
            self.enter_eval(eval);
        }
        let kind = if self.options.eval.is_some() { FunctionKind::Eval } else { FunctionKind::File };
        self.function(kind, None, |this| {
            // TOPLEVEL_BINDING holds the entry script's locals.
            this.unit.is_captured |= this.options.main_script;
            this.declare_locals(&tree.locals());
            this.begin_blocks(tree.statements());
            this.statements(Some(tree.statements()), Dest::Return);
        });
    }

    fn enter_eval(&mut self, eval: &EvalContext) {
        for (index, locals) in eval.scopes.iter().rev().enumerate() {
            let names: Vec<_> = locals.iter().map(|name| name.as_ref().map(|name| self.name(name))).collect();
            let mut scope = Scope { kind: FunctionKind::Block, ..Scope::default() };
            for (name, reg) in names.iter().zip(1..=u16::MAX) {
                name.map(|name| scope.variables.entry(name).or_insert(Reg(reg)));
            }
            if let (0, Some(params)) = (index, &eval.method_params) {
                (scope.kind, scope.params) = (FunctionKind::Method, params.clone());
                for (keyword, name) in scope.params.keywords.iter_mut().zip(names.iter().skip(params.positional())) {
                    keyword.name = name.unwrap_or_default();
                }
            }
            self.scopes.push(scope);
        }
    }

    /// Runs each `BEGIN { }`. With `-n` or `-p`, Prism has wrapped them in the loop over the input.
    fn begin_blocks(&mut self, statements: StatementsNode<'a>) {
        for statement in &statements.body() {
            if let Some(body) = statement.as_pre_execution_node().and_then(|block| block.statements()) {
                self.descend(&statement, |this| {
                    body.as_node().as_statements_node().into_iter().for_each(|inner| this.begin_blocks(inner));
                    this.statements(Some(body), Dest::Discard);
                });
            } else if let Some(body) = statement.as_while_node().and_then(|wrapper| wrapper.statements()) {
                self.descend(&statement, |this| this.begin_blocks(body));
            }
        }
    }

    fn function(&mut self, kind: FunctionKind, name: Option<NameId>, build: impl FnOnce(&mut Self)) -> FunctionId {
        let (id, line) = (self.program.reserve(), self.line());
        let is_captured = self.hindsight.captured.contains(&id);
        let outside = std::mem::replace(&mut self.unit, Unit { is_captured, ..Unit::new(id, kind, name, line) });
        let reads_specials = !matches!(kind, FunctionKind::Method | FunctionKind::Block);
        self.scopes.push(Scope { id, kind, reads_specials, ..Scope::default() });
        build(self);

        let (mut unit, scope) = (std::mem::replace(&mut self.unit, outside), self.scopes.pop().unwrap_or_default());
        unit.code.set_params(scope.params);
        if !self.has_failed() {
            match unit.code.finish() {
                Ok(function) => *self.program.function_mut(id) = function,
                Err(error) => self.fail(error),
            }
        }
        if kind == FunctionKind::Block {
            self.unit.is_captured = true;
            self.home().blocks.push(id);
        } else {
            for sharer in scope.blocks.into_iter().chain([id]) {
                self.program.function_mut(sharer).reads_specials = scope.reads_specials;
            }
        }
        if scope.flip_flops_met > scope.flip_flop_states.len() {
            self.hindsight.flip_flops.insert(id, scope.flip_flops_met);
            self.hindsight.grew = true;
        }
        id
    }

    fn child(&mut self, kind: FunctionKind, name: Option<NameId>, build: impl FnOnce(&mut Self)) -> ChildId {
        let id = self.function(kind, name, build);
        self.unit.code.child(id)
    }

    pub fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("a function is being compiled")
    }

    /// The innermost scope that is not a block's.
    fn home(&mut self) -> &mut Scope {
        self.scopes.iter_mut().rfind(|scope| scope.kind != FunctionKind::Block).expect("the top level is not a block")
    }

    /// Notes that the code may read `$~` or `$_`.
    pub fn note_specials(&mut self) {
        self.home().reads_specials = true;
    }

    /// How many functions out the method is that this code belongs to, and its parameters.
    pub fn enclosing_method(&self) -> Option<(u16, &Params)> {
        let (scope, depth) = self.scopes.iter().rev().zip(0..).find(|(scope, _)| !scope.kind.is_nested())?;
        (scope.kind == FunctionKind::Method).then_some((depth, &scope.params))
    }

    /// A hidden local for a flip-flop. The walk that first counts them makes do with a temporary.
    pub fn flip_flop_state(&mut self) -> Variable {
        let home = self.home();
        home.flip_flops_met += 1;
        let (id, state) = (home.id, home.flip_flop_states.get(home.flip_flops_met - 1).copied());
        let state = state.unwrap_or_else(|| self.temporary());
        self.find_variable(|scope| (scope.id == id).then_some(state))
    }

    /// A name that is repeated, like `_`, refers to its first register.
    pub fn declare(&mut self, name: Option<NameId>) -> Reg {
        let reg = self.unit.code.local(name);
        if let Some(name) = name {
            self.scope().variables.entry(name).or_insert(reg);
        }
        reg
    }

    /// Declares the locals that are not parameters.
    pub fn declare_locals(&mut self, locals: &ConstantList<'a>) {
        for local in locals {
            let name = self.identifier(local);
            if !self.scope().variables.contains_key(&name) {
                self.declare(Some(name));
            }
        }
        let flip_flops = self.hindsight.flip_flops.get(&self.unit.id).copied().unwrap_or(0);
        self.scope().flip_flop_states = (0..flip_flops).map(|_| self.declare(None)).collect();
    }

    /// Declares what a method, block or body has, and compiles it.
    fn parameters_and_body(&mut self, parameters: Option<Node<'a>>, locals: &ConstantList<'a>, body: Option<Node<'a>>) {
        self.parameters(parameters, locals);
        self.body(body);
    }

    fn body(&mut self, body: Option<Node<'a>>) {
        if self.unit.kind != FunctionKind::Block {
            return self.optional(body, Dest::Return);
        }
        let params = &mut self.scope().params;
        params.spreads |= params.positional() > 1 && (params.required > 0 || params.post > 0 || params.optional > 1);
        let start = self.label();
        self.unit.redo = Some(start);
        self.looping(start, |this| this.optional(body, Dest::Return));
    }

    pub fn method_body(&mut self, name: NameId, def: &ruby_prism::DefNode<'a>) -> ChildId {
        self.child(FunctionKind::Method, Some(name), |this| {
            this.parameters_and_body(def.parameters().map(|list| list.as_node()), &def.locals(), def.body());
        })
    }

    pub fn module_body(&mut self, label: &[u8], locals: &ConstantList<'a>, body: Option<Node<'a>>) -> ChildId {
        let label = self.name(label);
        self.child(FunctionKind::Body, Some(label), |this| this.parameters_and_body(None, locals, body))
    }

    pub fn block(&mut self, block: &BlockNode<'a>) -> ChildId {
        let call = std::mem::replace(&mut self.at, block.location().start());
        let child = self.child(FunctionKind::Block, None, |this| {
            this.parameters_and_body(block.parameters(), &block.locals(), block.body());
        });
        self.at = call;
        child
    }

    pub fn lambda(&mut self, lambda: &LambdaNode<'a>, dest: Dest) {
        let body = self.child(FunctionKind::Block, None, |this| {
            this.unit.is_lambda = true;
            this.parameters_and_body(lambda.parameters(), &lambda.locals(), lambda.body());
        });
        self.produce_pure(dest, |dst| Op::NewLambda { dst, body });
    }

    /// A block whose variables are those of the code around it. `enter` runs before the statements.
    pub fn transparent_block(&mut self, body: Option<StatementsNode<'a>>, enter: impl FnOnce(&mut Self)) -> ChildId {
        self.child(FunctionKind::Block, None, |this| {
            this.scope().is_transparent = true;
            enter(this);
            this.body(body.map(|statements| statements.as_node()));
        })
    }

    /// The block of a `for`, with a hidden parameter for each target.
    pub fn for_body(&mut self, each: &ForNode<'a>) -> ChildId {
        self.transparent_block(each.statements(), |this| {
            let (targets, params) = match each.index().as_multi_target_node() {
                Some(several) => {
                    let (lefts, rights) = (several.lefts(), several.rights());
                    let splat = several.rest().filter(|rest| rest.as_splat_node().is_some());
                    let (required, rest, post) = (lefts.len() as u16, splat.is_some(), rights.len() as u16);
                    let params = Params { required, rest, post, spreads: true, ..Params::default() };
                    (lefts.iter().chain(splat).chain(&rights).collect(), params)
                }
                None if each.index().as_splat_node().is_some() => {
                    (vec![each.index()], Params { rest: true, spreads: true, ..Params::default() })
                }
                None => (vec![each.index()], Params { required: 1, ..Params::default() }),
            };
            this.scope().params = params;
            let regs: Vec<Reg> = targets.iter().map(|_| this.declare(None)).collect();
            targets.iter().zip(regs).for_each(|(target, src)| this.store_in(target, src));
        })
    }
}
