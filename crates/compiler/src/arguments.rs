//! A call's arguments: evaluating them into the registers after its receiver.

use ruby_prism::{ArgumentsNode, Node, NodeList};
use vernacular_bytecode::{BlockArg, CallKind, Keywords, NameId, Op, Outer, Params, Reg};

use crate::{collection::LONGEST_RUN, compiler::Compiler, unit::Dest, variable::Variable};

/// How the registers after a call's receiver are laid out.
pub(crate) struct Arguments {
    pub positional: usize,
    pub splat: bool,
    pub keywords: Keywords,
    pub block: BlockArg,
}

impl Arguments {
    pub fn plain(positional: usize) -> Arguments {
        Arguments { positional, splat: false, keywords: Keywords::None, block: BlockArg::None }
    }
}

pub(crate) fn listed(arguments: Option<ArgumentsNode>) -> Vec<Node> {
    arguments.map_or_else(Vec::new, |arguments| arguments.arguments().iter().collect())
}

/// Whether an argument is exactly one positional value.
pub(crate) fn is_plain(node: &Node) -> bool {
    !matches!(node, Node::SplatNode { .. } | Node::KeywordHashNode { .. } | Node::ForwardingArgumentsNode { .. })
}

/// The kind of a call on this receiver.
pub(crate) fn visibility(receiver: Option<&Node>) -> CallKind {
    match receiver {
        None | Some(Node::SelfNode { .. }) => CallKind::Private,
        Some(_) => CallKind::Public,
    }
}

/// Whether evaluating an argument surely changes no array or hash.
fn is_inert(node: &Node) -> bool {
    let is_leaf = |node: &Node| {
        matches!(
            node,
            Node::LocalVariableReadNode { .. }
                | Node::InstanceVariableReadNode { .. }
                | Node::SymbolNode { .. }
                | Node::StringNode { .. }
                | Node::IntegerNode { .. }
                | Node::NilNode { .. }
                | Node::TrueNode { .. }
                | Node::FalseNode { .. }
                | Node::SelfNode { .. }
                | Node::BlockNode { .. }
        )
    };
    switch!(node, {
        as_block_argument_node(block) => block.expression().as_ref().is_none_or(is_leaf),
        as_keyword_hash_node(hash) => hash.elements().iter().all(|element| is_inert(&element)),
        as_assoc_node(pair) => is_leaf(&pair.key()) && is_leaf(&pair.value()),
        as_assoc_splat_node(splat) => splat.value().as_ref().is_none_or(is_leaf),
        _ => is_leaf(node),
    })
}

impl<'a> Compiler<'a> {
    /// Evaluates arguments into new temporaries.
    pub fn arguments(&mut self, nodes: &[Node<'a>], block: Option<Node<'a>>) -> Arguments {
        let block_is_inert = block.as_ref().is_none_or(is_inert);
        let mut arguments = match nodes {
            [positional @ .., last @ Node::KeywordHashNode { .. }] => {
                let mut arguments = self.positional_arguments(positional, block_is_inert && is_inert(last));
                if let Some(hash) = last.as_keyword_hash_node() {
                    arguments.keywords = self.keyword_arguments(&hash.elements(), block_is_inert);
                }
                arguments
            }
            [.., Node::ForwardingArgumentsNode { .. }] => {
                let (keywords, block) = (self.anonymous("**"), self.anonymous("&"));
                let positional = self.positional_arguments(nodes, true);
                self.fresh(|this, dest| this.read_variable(keywords, dest));
                return Arguments { keywords: Keywords::Splat, block: self.pass_variable(block), ..positional };
            }
            _ => self.positional_arguments(nodes, block_is_inert),
        };
        arguments.block = block.map_or(BlockArg::None, |block| self.block_argument(&block));
        arguments
    }

    /// With `may_share`, nothing changes a splatted array before the call, so it is not copied.
    pub fn positional_arguments(&mut self, nodes: &[Node<'a>], may_share: bool) -> Arguments {
        let (plain, spread) = nodes.split_at(nodes.iter().take(LONGEST_RUN).take_while(|node| is_plain(node)).count());
        for node in plain {
            self.push(node);
        }
        match spread {
            [] => return Arguments::plain(plain.len()),
            [only] if may_share && !is_plain(only) => self.fresh(|this, dest| this.splat(only, dest)),
            _ => self.fresh(|this, dest| this.array(spread, dest)),
        };
        Arguments { splat: true, ..Arguments::plain(plain.len() + 1) }
    }

    fn keyword_arguments(&mut self, elements: &NodeList<'a>, may_share: bool) -> Keywords {
        let mut names = Vec::new();
        for element in elements.iter().take(LONGEST_RUN) {
            let key = element.as_assoc_node().and_then(|pair| pair.key().as_symbol_node());
            names.extend(key.map(|key| self.symbol_name(&key)).filter(|name| !names.contains(name)));
        }
        if names.len() == elements.len() {
            for pair in elements.iter().filter_map(|element| element.as_assoc_node()) {
                self.push(&pair.value());
            }
            return Keywords::Named(names);
        }
        self.fresh(|this, dest| match elements.first().and_then(|element| element.as_assoc_splat_node()) {
            Some(splat) if may_share && elements.len() == 1 => {
                let value = this.double_splatted(&splat);
                match splat.value() {
                    Some(_) => this.primitive("splat_keywords", &[value], dest),
                    None => this.deliver(value, dest),
                }
            }
            _ => this.hash(elements, dest),
        });
        Keywords::Splat
    }

    fn block_argument(&mut self, block: &Node<'a>) -> BlockArg {
        if let Some(block) = block.as_block_node() {
            return BlockArg::Literal(self.block(&block));
        }
        let Some(value) = block.as_block_argument_node().and_then(|argument| argument.expression()) else {
            let variable = self.anonymous("&");
            return self.pass_variable(variable);
        };
        if let Some(read) = value.as_local_variable_read_node() {
            let variable = self.variable(read.name(), read.depth());
            return self.pass_variable(variable);
        }
        self.push(&value);
        BlockArg::Value
    }

    fn pass_variable(&mut self, variable: Variable) -> BlockArg {
        if variable.is_block_param {
            return BlockArg::Param(variable.local);
        }
        self.fresh(|this, dest| this.read_variable(variable, dest));
        BlockArg::Value
    }

    /// The present values of the parameters of the method that is `depth` functions out.
    pub fn own_arguments(&mut self, depth: u16, params: &Params) -> Arguments {
        let param = |this: &mut Self, index: usize| {
            let local = Outer { depth, reg: Reg(1 + index as u16) };
            this.fresh(|this, dest| this.read_variable(Variable { local, is_block_param: false }, dest))
        };
        let leading =
            if params.rest { params.required as usize + params.optional as usize } else { params.positional() };
        for index in 0..leading {
            param(self, index);
        }
        if params.rest {
            let rest = param(self, leading);
            self.emit(Op::Splat { dst: rest, src: rest });
            if params.post > 0 {
                self.primitive("copy_elements", &[rest], Dest::Into(rest));
            }
            for index in leading + 1..params.positional() {
                self.with_temporaries(|this| {
                    let post = param(this, index);
                    this.primitive("array_push", &[rest, post], Dest::Discard);
                });
            }
        }

        let names: Vec<NameId> = params.keywords.iter().map(|keyword| keyword.name).collect();
        let keywords = if params.keyword_rest {
            let hash = self.temporary();
            self.with_temporaries(|this| {
                let rest = param(this, params.passed() - 1);
                if names.is_empty() {
                    return this.primitive("splat_keywords", &[rest], Dest::Into(hash));
                }
                let pairs = this.unit.code.temporaries(0);
                this.emit(Op::NewHash { dst: hash, pairs });
                this.primitive("merge_pairs", &[hash, rest], Dest::Discard);
                for (&name, index) in names.iter().zip(params.positional()..) {
                    this.fresh_symbol(name);
                    param(this, index);
                }
                this.emit(Op::NewHash { dst: rest, pairs: this.unit.code.span_from(pairs.first) });
                this.primitive("merge_pairs", &[hash, rest], Dest::Discard);
            });
            Keywords::Splat
        } else {
            for index in params.positional()..params.passed() {
                param(self, index);
            }
            if names.is_empty() { Keywords::None } else { Keywords::Named(names) }
        };
        Arguments { positional: leading + params.rest as usize, splat: params.rest, keywords, block: BlockArg::None }
    }
}
