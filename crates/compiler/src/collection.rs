//! Array and hash literals, with their splats.

use ruby_prism::{AssocSplatNode, Node, NodeList};
use vernacular_bytecode::{Op, Reg, Span};

use crate::{compiler::Compiler, unit::Dest};

/// The most values that one instruction collects. Longer literals are built in runs, so registers never run out.
pub(crate) const LONGEST_RUN: usize = 128;

fn is_splat(node: &Node) -> bool {
    matches!(node, Node::SplatNode { .. } | Node::ForwardingArgumentsNode { .. } | Node::AssocSplatNode { .. })
}

/// Each splat on its own, and the elements between them in runs.
fn runs<'n, 'a>(elements: &'n [Node<'a>]) -> impl Iterator<Item = &'n [Node<'a>]> {
    elements.chunk_by(|left, right| !is_splat(left) && !is_splat(right)).flat_map(|run| run.chunks(LONGEST_RUN))
}

impl<'a> Compiler<'a> {
    pub fn array(&mut self, elements: &[Node<'a>], dest: Dest) {
        if elements.len() <= LONGEST_RUN && !elements.iter().any(is_splat) {
            return self.array_run(elements, dest);
        }
        let array = self.first_of_span(dest);
        for (index, run) in runs(elements).enumerate() {
            self.with_temporaries(|this| match (index, run) {
                (0, [splat]) if is_splat(splat) => {
                    this.splat(splat, Dest::Into(array));
                    this.primitive("copy_elements", &[array], Dest::Into(array));
                }
                (0, _) => this.array_run(run, Dest::Into(array)),
                (_, [element]) if !is_splat(element) => {
                    let element = this.push(element);
                    this.primitive("array_push", &[array, element], Dest::Discard);
                }
                _ => {
                    let more = this.fresh(|this, dest| match run {
                        [splat] => this.splat(splat, dest),
                        _ => this.array_run(run, dest),
                    });
                    this.primitive("append_elements", &[array, more], Dest::Discard);
                }
            });
        }
        self.deliver(array, dest);
    }

    fn array_run(&mut self, elements: &[Node<'a>], dest: Dest) {
        if dest == Dest::Discard {
            return elements.iter().for_each(|element| self.compile(element, dest));
        }
        let first = self.unit.code.temporaries(0).first;
        for element in elements {
            self.push(element);
        }
        let items = self.unit.code.span_from(first);
        self.produce(dest, |dst| Op::NewArray { dst, items });
    }

    /// The array that `*value`, `*` or `...` stands for, uncopied.
    pub fn splat(&mut self, node: &Node<'a>, dest: Dest) {
        match node.as_splat_node().and_then(|splat| splat.expression()) {
            Some(value) => {
                let src = self.operand(&value);
                self.produce(dest, |dst| Op::Splat { dst, src });
            }
            None => {
                let rest = self.anonymous("*");
                self.read_variable(rest, dest);
            }
        }
    }

    pub fn hash(&mut self, elements: &NodeList<'a>, dest: Dest) {
        let elements: Vec<Node> = elements.iter().collect();
        let leading = runs(&elements).next().filter(|run| !is_splat(&run[0])).unwrap_or(&[]);
        if leading.len() == elements.len() {
            return self.hash_run(leading, dest);
        }
        let hash = self.first_of_span(dest);
        self.with_temporaries(|this| this.hash_run(leading, Dest::Into(hash)));
        for run in runs(&elements[leading.len()..]) {
            self.with_temporaries(|this| {
                let more = match run[0].as_assoc_splat_node() {
                    Some(splat) => this.double_splatted(&splat),
                    None => this.fresh(|this, dest| this.hash_run(run, dest)),
                };
                this.primitive("merge_pairs", &[hash, more], Dest::Discard);
            });
        }
        self.deliver(hash, dest);
    }

    fn hash_run(&mut self, elements: &[Node<'a>], dest: Dest) {
        let Span { first, .. } = self.unit.code.temporaries(0);
        for pair in elements.iter().filter_map(Node::as_assoc_node) {
            // A hash would freeze a copy of a string key anyway.
            self.fresh(|this, dest| this.compile_frozen(&pair.key(), dest));
            self.push(&pair.value());
        }
        let pairs = self.unit.code.span_from(first);
        self.produce(dest, |dst| Op::NewHash { dst, pairs });
    }

    /// What follows `**`, as it is.
    pub fn double_splatted(&mut self, splat: &AssocSplatNode<'a>) -> Reg {
        match splat.value() {
            Some(value) => self.operand(&value),
            None => {
                let rest = self.anonymous("**");
                self.fresh(|this, dest| this.read_variable(rest, dest))
            }
        }
    }
}
