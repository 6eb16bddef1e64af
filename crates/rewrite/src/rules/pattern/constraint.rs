//! `where` and `inside`: tests of a node by its kind, its text or another pattern.

use regex::Regex;
use rustc_hash::FxHashMap;
use toml::Spanned;

use super::code::Code;
use super::matcher::{Captured, Matcher};
use crate::config::{Constraint, TextOr};
use crate::error::suggest;
use crate::rules::Written;
use crate::{Kind, Node, Problem};

#[derive(Default)]
pub(super) struct Test {
    kinds: Vec<Kind>,
    regex: Option<Regex>,
    pattern: Option<Code>,
    not: Option<Box<Test>>,
}

fn kind_named(name: &str) -> Option<Kind> {
    Kind::ALL.iter().copied().find(|kind| kind.name() == name)
}

impl Test {
    pub fn new(written: &Spanned<TextOr<Constraint>>, config: &str) -> Result<Self, Problem> {
        let pattern = |value: &Spanned<String>| super::parse_pattern(Written { value, config });
        let Constraint { kind, regex, pattern: code, not } = match written.get_ref() {
            TextOr::Full(constraint) => constraint,
            TextOr::Text(text) => {
                return Ok(match kind_named(text) {
                    Some(kind) => Self { kinds: vec![kind], ..Self::default() },
                    None => {
                        Self { pattern: Some(pattern(&Spanned::new(written.span(), text.clone()))?), ..Self::default() }
                    }
                });
            }
        };
        if kind.as_ref().is_none_or(|kinds| kinds.get_ref().as_slice().is_empty())
            && regex.is_none()
            && code.is_none()
            && not.is_none()
        {
            return Err(Problem::new(written.span(), "this tests nothing")
                .help("give it a `kind`, `regex`, `pattern` or `not`"));
        }
        let kinds = kind.iter().flat_map(|names| {
            names.get_ref().as_slice().iter().map(|name| {
                let help = || suggest(name, Kind::ALL.iter().map(|kind| kind.name()));
                kind_named(name)
                    .ok_or_else(|| Problem::new(names.span(), format!("unknown kind `{name}`")).help(help()))
            })
        });
        Ok(Self {
            kinds: kinds.collect::<Result<_, _>>()?,
            regex: regex.as_ref().map(|value| crate::rules::regex::compile(Written { value, config })).transpose()?,
            pattern: code.as_ref().map(pattern).transpose()?,
            not: not.as_ref().map(|not| Self::new(not, config).map(Box::new)).transpose()?,
        })
    }

    fn is_positive(&self) -> bool {
        !self.kinds.is_empty() || self.regex.is_some() || self.pattern.is_some()
    }

    /// The test without its `not`. A name or an empty body has text but no node.
    fn holds_positively(&self, node: Option<Node>, text: &str) -> bool {
        // A call's block is within the call, as people see it.
        let matches = |code: &Code, node: Node| {
            let call = node.child(0).filter(|_| node.kind() == Kind::Block);
            Matcher::run(code, node).is_some()
                || call.is_some_and(|call| Matcher::run(code, call).is_some())
                || node.kind() == Kind::Lvar && code.text().trim() == text
        };
        (self.kinds.is_empty() || node.is_some_and(|node| self.kinds.contains(&node.kind())))
            && self.regex.as_ref().is_none_or(|regex| regex.is_match(text))
            && self.pattern.as_ref().is_none_or(|code| node.is_some_and(|node| matches(code, node)))
    }

    fn holds(&self, node: Option<Node>, text: &str) -> bool {
        self.holds_positively(node, text) && !self.not.as_ref().is_some_and(|not| not.holds(node, text))
    }

    /// Whether a capture passes: for a list, each of its nodes.
    pub fn accepts(&self, captured: &Captured) -> bool {
        match captured {
            Captured::Nothing | Captured::Name(..) => self.holds(None, captured.text()),
            _ => captured
                .nodes()
                .iter()
                .map(|node| node.unparenthesized())
                .all(|node| self.holds(Some(node), node.text())),
        }
    }

    /// Whether some node around this one passes, and none passes the `not`.
    pub fn surrounds(&self, node: Node, known: &mut Surroundings) -> bool {
        (!self.is_positive() || self.has_ancestor(node, &mut known.passes))
            && !self.not.as_ref().is_some_and(|not| not.surrounds(node, known.not.get_or_insert_default()))
    }

    fn has_ancestor(&self, node: Node, known: &mut FxHashMap<usize, bool>) -> bool {
        let unknown: Vec<_> = node.ancestors().take_while(|outer| !known.contains_key(&outer.id())).collect();
        let mut found = node.ancestors().nth(unknown.len()).is_some_and(|outer| known[&outer.id()]);
        for outer in unknown.into_iter().rev() {
            found = found || self.holds_positively(Some(outer), outer.text());
            known.insert(outer.id(), found);
        }
        found
    }
}

/// For each node of a file that has been asked about, whether it or one around it passes a test.
#[derive(Default)]
pub(super) struct Surroundings {
    passes: FxHashMap<usize, bool>,
    not: Option<Box<Surroundings>>,
}
