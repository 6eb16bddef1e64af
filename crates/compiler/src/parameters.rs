//! Parameters: their registers, their defaults and their destructuring.

use ruby_prism::{ConstantId, ConstantList, Node, ParametersNode};
use vernacular_bytecode::{Keyword, Op, Params, Reg};

use crate::{compiler::Compiler, unit::Dest};

/// Work that a function does on its parameters before its body.
enum Prologue<'a> {
    Default(Reg, Node<'a>),
    Destructure(Reg, Node<'a>),
}

fn is_constant(node: &Node) -> bool {
    use Node::*;
    matches!(
        node,
        IntegerNode { .. } | FloatNode { .. } | SymbolNode { .. } | NilNode { .. } | TrueNode { .. } | FalseNode { .. }
    )
}

impl<'a> Compiler<'a> {
    /// Declares a function's parameters and other locals, and compiles what must run before its body.
    pub fn parameters(&mut self, parameters: Option<Node<'a>>, locals: &ConstantList<'a>) {
        let mut prologue = Vec::new();
        if let Some(parameters) = parameters {
            switch!(parameters, {
                as_parameters_node(list) => prologue = self.declare_parameters(&list),
                as_block_parameters_node(it) => {
                    prologue.extend(it.parameters().into_iter().flat_map(|list| self.declare_parameters(&list)));
                },
                as_numbered_parameters_node(numbered) => {
                    self.scope().params.required = numbered.maximum().into();
                    for number in 1..=numbered.maximum() {
                        self.declare_named(None, &format!("_{number}"));
                    }
                },
                _ => {
                    (self.scope().params.required, self.scope().takes_it) = (1, true);
                    self.declare(None);
                },
            })
        }
        self.declare_locals(locals);
        for step in prologue {
            match step {
                Prologue::Default(param, value) => {
                    let target = self.label();
                    self.emit(Op::JumpIfGiven { param, target });
                    self.compile(&value, Dest::Into(param));
                    self.bind(target);
                }
                Prologue::Destructure(param, targets) => self.store_in(&targets, param),
            }
        }
    }

    fn declare_named(&mut self, name: Option<ConstantId>, otherwise: &str) -> Reg {
        let name = self.name(name.map_or(otherwise.as_bytes(), |name| name.as_slice()));
        self.declare(Some(name))
    }

    fn declare_parameters(&mut self, parameters: &ParametersNode<'a>) -> Vec<Prologue<'a>> {
        let mut params = Params {
            required: parameters.requireds().len() as u16,
            optional: parameters.optionals().len() as u16,
            post: parameters.posts().len() as u16,
            ..Params::default()
        };
        let mut prologue = Vec::new();
        let positional = (parameters.requireds().iter().chain(&parameters.optionals()))
            .chain(parameters.rest().into_iter().chain(&parameters.posts()));
        for node in positional.chain(&parameters.keywords()).chain(parameters.keyword_rest()).chain(parameters.block())
        {
            switch!(node, {
                as_required_parameter_node(it) => {
                    self.declare_named(Some(it.name()), "");
                },
                as_multi_target_node(_) => prologue.push(Prologue::Destructure(self.declare(None), node)),
                as_optional_parameter_node(it) => {
                    prologue.push(Prologue::Default(self.declare_named(Some(it.name()), ""), it.value()));
                },
                as_rest_parameter_node(it) => {
                    params.rest = true;
                    self.declare_named(it.name(), "*");
                },
                as_implicit_rest_node(_) => params.spreads = true,
                as_required_keyword_parameter_node(it) => {
                    params.keywords.push(Keyword { name: self.identifier(it.name()), required: true });
                    self.declare_named(Some(it.name()), "");
                },
                as_optional_keyword_parameter_node(it) => {
                    params.keywords.push(Keyword { name: self.identifier(it.name()), required: false });
                    prologue.push(Prologue::Default(self.declare_named(Some(it.name()), ""), it.value()));
                },
                as_keyword_rest_parameter_node(it) => {
                    params.keyword_rest = true;
                    self.declare_named(it.name(), "**");
                },
                as_no_keywords_parameter_node(_) => params.refuses_keywords = true,
                as_forwarding_parameter_node(_) => {
                    (params.rest, params.keyword_rest, params.block) = (true, true, true);
                    self.scope().block = ["*", "**", "&"].map(|mark| self.declare_named(None, mark)).last().copied();
                },
                as_block_parameter_node(it) => {
                    params.block = true;
                    self.scope().block = Some(self.declare_named(it.name(), "&"));
                },
                _ => self.fail("this is not a parameter"),
            })
        }
        // As in CRuby, keywords' constant defaults come first, and destructuring last.
        let first_keyword = params.positional() + 1;
        prologue.sort_by_key(|step| match step {
            Prologue::Default(reg, value) if reg.index() >= first_keyword && is_constant(value) => 0,
            Prologue::Default(..) => 1,
            Prologue::Destructure(..) => 2,
        });
        self.scope().params = params;
        prologue
    }
}
