//! From each kind of node to the code that compiles it.

use ruby_prism::{Node, StatementsNode};
use vernacular_bytecode::{Literal, Reg};

use crate::{
    arguments::listed,
    assignment::Update::{And, Operator, Or, Set},
    compiler::Compiler,
    place::Place,
    unit::Dest,
};

/// Prism limits nesting to 10,000 levels, but not chains such as `a + b + c`, which are as deep as they are long.
const DEEPEST: usize = 100_000;

/// Looks through parentheses around a single expression.
pub(crate) fn unwrapped<'a>(node: &Node<'a>) -> Option<Node<'a>> {
    sole_statement(&node.as_parentheses_node()?.body()?.as_statements_node()?)
}

pub(crate) fn sole_statement<'a>(statements: &StatementsNode<'a>) -> Option<Node<'a>> {
    let body = statements.body();
    body.first().filter(|_| body.len() == 1)
}

impl<'a> Compiler<'a> {
    /// Every recursion passes through here. It finds stack for `body`, credits its instructions to `node`, and frees
    /// its temporaries.
    pub fn descend(&mut self, node: &Node<'a>, body: impl FnOnce(&mut Self)) {
        let outside = std::mem::replace(&mut self.at, node.location().start());
        if self.depth == DEEPEST {
            self.fail("nesting too deep");
        }
        if !self.has_failed() {
            self.depth += 1;
            stacker::maybe_grow(128 << 10, 4 << 20, || self.with_temporaries(body));
            self.depth -= 1;
        }
        self.at = outside;
    }

    pub fn compile(&mut self, node: &Node<'a>, dest: Dest) {
        self.descend(node, |this| this.common(node, dest));
    }

    /// An absent expression is nil.
    pub fn optional(&mut self, node: Option<Node<'a>>, dest: Dest) {
        match node {
            Some(node) => self.compile(&node, dest),
            None => self.nil(dest),
        }
    }

    pub fn statements(&mut self, statements: Option<StatementsNode<'a>>, dest: Dest) {
        let Some(body) = statements.map(|statements| statements.body()) else { return self.nil(dest) };
        for statement in body.iter().take(body.len().saturating_sub(1)) {
            self.compile(&statement, Dest::Discard);
        }
        self.optional(body.last(), dest);
    }

    /// Evaluates into a new temporary.
    pub fn push(&mut self, node: &Node<'a>) -> Reg {
        let reg = self.temporary();
        self.compile(node, Dest::Into(reg));
        reg
    }

    /// Evaluates to a register that is good until other code runs: perhaps a local's own.
    pub fn operand(&mut self, node: &Node<'a>) -> Reg {
        if let Some(reg) = self.register_of(node) {
            return reg;
        }
        if let Some(inner) = unwrapped(node).filter(|inner| inner.as_parentheses_node().is_none()) {
            return self.operand(&inner);
        }
        let assigned = node.as_local_variable_write_node().map(|write| self.variable(write.name(), write.depth()));
        match assigned.and_then(|variable| variable.register()) {
            Some(reg) => {
                self.compile(node, Dest::Discard);
                reg
            }
            None => self.push(node),
        }
    }

    fn common(&mut self, node: &Node<'a>, dest: Dest) {
        switch!(node, {
            as_call_node(call) => self.call(&call, dest),
            as_local_variable_read_node(read) => {
                let variable = self.variable(read.name(), read.depth());
                self.read_variable(variable, dest);
            },
            as_statements_node(statements) => self.statements(Some(statements), dest),
            as_string_node(string) => self.string(&string, dest),
            as_symbol_node(symbol) => {
                let name = self.symbol_name(&symbol);
                self.literal(Literal::Symbol(name), dest);
            },
            as_integer_node(integer) => self.integer(&integer.value(), dest),
            as_constant_read_node(_) => self.read(node, dest),
            as_constant_path_node(_) => self.read(node, dest),
            as_instance_variable_read_node(_) => self.read(node, dest),
            as_local_variable_write_node(write) => {
                let place = Place::Local(self.variable(write.name(), write.depth()));
                self.assign(place, Set, &write.value(), dest);
            },
            as_if_node(branch) => {
                let then = branch.statements().map(|statements| statements.as_node());
                self.conditional(&branch.predicate(), then, branch.subsequent(), dest);
            },
            as_unless_node(branch) => {
                let otherwise = branch.statements().map(|statements| statements.as_node());
                self.conditional(&branch.predicate(), branch.else_clause().map(|it| it.as_node()), otherwise, dest);
            },
            as_else_node(clause) => self.statements(clause.statements(), dest),
            as_def_node(def) => self.def(&def, dest),
            as_array_node(array) => self.array(&array.elements().iter().collect::<Vec<_>>(), dest),
            as_hash_node(hash) => self.hash(&hash.elements(), dest),
            as_nil_node(_) => self.nil(dest),
            as_true_node(_) => self.boolean(true, dest),
            as_false_node(_) => self.boolean(false, dest),
            as_self_node(_) => self.deliver(Reg::SELF, dest),
            as_parentheses_node(parentheses) => self.optional(parentheses.body(), dest),
            as_and_node(and) => self.short_circuit(&and.left(), false, &and.right(), dest),
            as_or_node(or) => self.short_circuit(&or.left(), true, &or.right(), dest),
            _ => self.control(node, dest),
        })
    }

    fn control(&mut self, node: &Node<'a>, dest: Dest) {
        switch!(node, {
            as_return_node(exit) => self.return_from(exit.arguments()),
            as_break_node(exit) => self.break_out(exit.arguments()),
            as_next_node(exit) => self.next(exit.arguments()),
            as_redo_node(_) => self.redo(),
            as_retry_node(_) => self.retry(),
            as_yield_node(call) => self.yield_to_block(&call, dest),
            as_super_node(call) => self.explicit_super(&call, dest),
            as_forwarding_super_node(call) => self.implicit_super(&call, dest),
            as_begin_node(begin) => self.begin(&begin, dest),
            as_rescue_modifier_node(rescue) => self.rescue_modifier(&rescue, dest),
            as_case_node(case) => self.case_when(&case, dest),
            as_while_node(it) => self.repeat(&it.predicate(), true, it.statements(), it.is_begin_modifier(), dest),
            as_until_node(it) => self.repeat(&it.predicate(), false, it.statements(), it.is_begin_modifier(), dest),
            as_for_node(each) => self.for_loop(&each, dest),
            as_flip_flop_node(_) => self.truth_of(node, dest),
            as_case_match_node(case) => self.case_in(&case, dest),
            as_match_predicate_node(_) => self.truth_of(node, dest),
            as_match_required_node(required) => self.match_required(&required, dest),
            as_defined_node(defined) => self.defined(&defined.value(), dest),
            as_lambda_node(lambda) => self.lambda(&lambda, dest),
            as_class_node(class) => self.class(&class, dest),
            as_module_node(module) => self.module(&module, dest),
            as_singleton_class_node(class) => self.singleton_class(&class, dest),
            as_alias_method_node(alias) => self.alias_method(&alias, dest),
            as_alias_global_variable_node(alias) => self.alias_global(&alias, dest),
            as_undef_node(undef) => self.undef(&undef, dest),
            as_post_execution_node(end) => self.at_exit(&end, dest),
            // Its statements ran at the top of the file.
            as_pre_execution_node(_) => self.nil(dest),
            _ => self.value(node, dest),
        })
    }

    fn value(&mut self, node: &Node<'a>, dest: Dest) {
        switch!(node, {
            as_interpolated_string_node(string) => self.interpolated_string(&string, dest),
            as_interpolated_symbol_node(symbol) => self.interpolated_symbol(&symbol, dest),
            as_x_string_node(command) => self.command(&command, dest),
            as_interpolated_x_string_node(command) => self.interpolated_command(&command, dest),
            as_embedded_statements_node(embedded) => self.statements(embedded.statements(), dest),
            as_embedded_variable_node(embedded) => self.compile(&embedded.variable(), dest),
            as_regular_expression_node(regexp) => self.regexp(regexp.unescaped(), regexp.flags(), dest),
            as_interpolated_regular_expression_node(it) => self.interpolated_regexp(&it.parts(), it.flags(), dest),
            as_match_last_line_node(it) => {
                self.match_last_line(dest, |this, dest| this.regexp(it.unescaped(), it.flags(), dest));
            },
            as_interpolated_match_last_line_node(it) => {
                self.match_last_line(dest, |this, dest| this.interpolated_regexp(&it.parts(), it.flags(), dest));
            },
            as_float_node(float) => self.literal(Literal::Float(float.value()), dest),
            as_rational_node(rational) => self.rational(&rational, dest),
            as_imaginary_node(imaginary) => self.imaginary(&imaginary, dest),
            as_range_node(range) => self.range(&range, dest),
            as_keyword_hash_node(hash) => self.hash(&hash.elements(), dest),
            as_splat_node(splat) => self.array(&[splat.as_node()], dest),
            as_implicit_node(implicit) => self.compile(&implicit.value(), dest),
            as_source_file_node(file) => self.source_file(&file, dest),
            as_source_encoding_node(_) => self.source_encoding(dest),
            as_source_line_node(_) => {
                let line = self.line();
                self.int(line, dest);
            },
            as_it_local_variable_read_node(_) => {
                let variable = self.it();
                self.read_variable(variable, dest);
            },
            as_global_variable_read_node(_) => self.read(node, dest),
            as_class_variable_read_node(_) => self.read(node, dest),
            as_back_reference_read_node(_) => self.read(node, dest),
            as_numbered_reference_read_node(reference) => self.numbered_reference(reference.number(), dest),
            _ => self.write(node, dest),
        })
    }

    fn write(&mut self, node: &Node<'a>, dest: Dest) {
        macro_rules! assign {
            ($write:ident, $update:expr, $place:expr) => {{
                let (update, place) = ($update, $place);
                self.assign(place, update, &$write.value(), dest)
            }};
        }
        macro_rules! updates {
            ($($or:ident $and:ident $operator:ident: |$it:ident| $place:expr;)* _ => $otherwise:expr) => {
                switch!(node, {
                    $(
                        $or($it) => assign!($it, Or, $place),
                        $and($it) => assign!($it, And, $place),
                        $operator($it) => assign!($it, Operator($it.binary_operator().as_slice()), $place),
                    )*
                    _ => $otherwise,
                })
            };
        }
        switch!(node, {
            as_instance_variable_write_node(it) => assign!(it, Set, Place::Ivar(self.identifier(it.name()))),
            as_constant_write_node(it) => assign!(it, Set, Place::Constant(self.identifier(it.name()))),
            as_constant_path_write_node(it) => assign!(it, Set, self.constant_path(&it.target(), Dest::Discard)),
            as_global_variable_write_node(it) => assign!(it, Set, self.global(it.name())),
            as_class_variable_write_node(it) => assign!(it, Set, Place::ClassVariable(self.identifier(it.name()))),
            as_multi_write_node(write) => self.multiple_assignment(&write, dest),
            as_match_write_node(write) => self.named_captures(&write, dest),
            as_shareable_constant_node(constant) => self.shareable_constant(&constant, dest),
            _ => updates! {
                as_local_variable_or_write_node as_local_variable_and_write_node as_local_variable_operator_write_node:
                    |it| Place::Local(self.variable(it.name(), it.depth()));
                as_instance_variable_or_write_node as_instance_variable_and_write_node
                as_instance_variable_operator_write_node:
                    |it| Place::Ivar(self.identifier(it.name()));
                as_index_or_write_node as_index_and_write_node as_index_operator_write_node:
                    |it| self.element(it.receiver(), &listed(it.arguments()));
                as_call_or_write_node as_call_and_write_node as_call_operator_write_node:
                    |it| self.attribute(it.receiver(), it.write_name(), it.is_safe_navigation());
                as_global_variable_or_write_node as_global_variable_and_write_node
                as_global_variable_operator_write_node:
                    |it| self.global(it.name());
                as_class_variable_or_write_node as_class_variable_and_write_node as_class_variable_operator_write_node:
                    |it| Place::ClassVariable(self.identifier(it.name()));
                as_constant_or_write_node as_constant_and_write_node as_constant_operator_write_node:
                    |it| Place::Constant(self.identifier(it.name()));
                as_constant_path_or_write_node as_constant_path_and_write_node as_constant_path_operator_write_node:
                    |it| self.constant_path(&it.target(), Dest::Discard);
                _ => self.fail("this is not an expression")
            },
        })
    }
}
