//! Rules that match Ruby code as a tree.
//!
//! A rule finds its [`Match`]es, nested ones too. `render` fills the template for each, `layout` turns the results
//! into edits with every comment and heredoc in a valid place, and `verify` parses the output to see that each
//! part was read as one expression and that no local changed.

mod code;
mod constraint;
mod fragment;
mod layout;
mod matcher;
mod render;
mod template;
mod verify;

use std::ops::Range;

use memchr::memmem;

pub(super) use code::hole_ranges;

use super::{Action, Identity, Written, identified};
use crate::config::Rule;
use crate::names::is_word;
use crate::placement::{Level, Role, Slot};
use crate::survey::Survey;
use crate::tree::Form;
use crate::{Edits, Kind, Modifier, Node, Problem, Source, Tree};
use code::Code;
use constraint::{Surroundings, Test};
use matcher::Matcher;
use template::{Part, Template};

/// With more, matching one list would take more than quadratic time.
const MAX_LISTS: usize = 2;

pub(super) struct PatternRule {
    identity: Identity,
    pattern: Code,
    constraints: Vec<(String, Test)>,
    inside: Option<Test>,
    action: Action<Template>,
    /// Text that the code of every match has.
    words: Vec<String>,
    /// The one of those that belongs to the outermost node.
    anchor: Option<String>,
    keeps_lines: bool,
}

struct Match<'t> {
    node: Node<'t>,
    /// The node's range, with any block that it is given.
    range: Range<usize>,
    slot: Slot,
    matcher: Matcher<'t, 't>,
}

fn parse_pattern(written: Written) -> Result<Code, Problem> {
    let code = Code::parse(written.text()).map_err(|problem| written.locate(problem))?;
    let fault = |range, message: &str, help: &str| Err(written.locate(Problem::new(range, message).help(help)));
    let Some(root) = code.tree().root() else {
        return fault(0..0, "the pattern is empty", "write Ruby code, with `$NAME` for what may vary");
    };
    if (root.kind(), root.form()) == (Kind::Begin, Form::Plain) {
        return fault(root.range(), "a pattern is one expression", "match a single statement, or what holds them all");
    }
    let has_many_lists = |node: &Node| node.list().filter(|item| code.list_hole(*item).is_some()).count() > MAX_LISTS;
    let crowded = code.tree().nodes().find(has_many_lists).map(Node::range);
    match crowded {
        Some(range) => fault(range, &format!("a list has at most {MAX_LISTS} of `*$NAME`"), "use fewer"),
        None => Ok(code),
    }
}

/// Each offset at which a word, or an operator, stands in a text.
fn word_offsets<'a>(text: &'a [u8], word: &'a str) -> impl Iterator<Item = usize> {
    let is_joined = |edge: Option<&u8>, next: Option<&u8>| {
        edge.is_some_and(|&b| is_word(b)) && next.is_some_and(|&b| is_word(b) && b.is_ascii())
    };
    memmem::find_iter(text, word.as_bytes()).filter(move |&at| {
        let follows_name = is_joined(word.as_bytes().first(), text[..at].last()) && !text[at - 1].is_ascii_digit();
        !follows_name && !is_joined(word.as_bytes().last(), text.get(at + word.len()))
    })
}

fn has_word(text: &str, word: &str) -> bool {
    word_offsets(text.as_bytes(), word).next().is_some()
}

/// The word that any code which matches a node is written with.
fn word_of<'c>(code: &Code, node: Node<'c>) -> Option<&'c str> {
    let word = match node.kind() {
        _ if code.name_hole(node).is_some() || code.node_hole(node).is_some() => return None,
        // `not` is `!`, and `a.()` is `a.call`.
        Kind::Send | Kind::Csend if matches!(node.name(), "!" | "call") => return None,
        Kind::Send | Kind::Csend | Kind::Const | Kind::Ivar | Kind::Cvar | Kind::Gvar | Kind::Lvar => {
            node.source(node.name_range()?)
        }
        Kind::If => node.name(),
        Kind::Block => return word_of(code, node.child(0)?),
        Kind::Defs => "def",
        Kind::Def | Kind::Class | Kind::Module | Kind::Case | Kind::While | Kind::Until | Kind::For => {
            node.kind().name()
        }
        Kind::Return | Kind::Yield | Kind::Super | Kind::Rescue | Kind::Ensure | Kind::Nil => node.kind().name(),
        _ => return None,
    };
    Some(word).filter(|word| !word.is_empty() && word.is_ascii())
}

impl PatternRule {
    pub fn new(
        identity: Identity,
        written: Written,
        action: Action<Written>,
        rule: &Rule,
        keeps_lines: bool,
    ) -> Result<Self, Problem> {
        let pattern = parse_pattern(written)?;
        let mut constraints = Vec::new();
        for (key, test) in rule.constraints.iter().flatten() {
            let name = key.get_ref().trim_start_matches('$');
            if !pattern.names().any(|bound| bound == name) {
                let help = crate::error::suggest(name, pattern.names());
                return Err(Problem::new(key.span(), format!("the pattern does not bind `${name}`")).help(help));
            }
            constraints.push((name.into(), Test::new(test, written.config)?));
        }
        let mut words: Vec<String> =
            pattern.literal_nodes().filter_map(|node| word_of(&pattern, node)).map(Into::into).collect();
        words.sort_by_key(|word| usize::MAX - word.len());
        words.dedup();
        Ok(Self {
            inside: rule.inside.as_ref().map(|test| Test::new(test, written.config)).transpose()?,
            action: action.compile(|template| Template::new(template, &pattern))?,
            anchor: pattern.tree().root().and_then(|root| word_of(&pattern, root)).map(Into::into),
            identity,
            pattern,
            constraints,
            words,
            keeps_lines,
        })
    }

    /// The matches in order, each before those within it. Within a match, only what its holes stand for can match.
    fn find<'t>(&'t self, source: &Source, tree: &'t Tree, edits: &Edits) -> Vec<Match<'t>> {
        let mut matches = Vec::new();
        let mut surroundings = Surroundings::default();
        let mut waiting: Vec<_> = tree.root().into_iter().collect();
        while let Some(node) = waiting.pop() {
            // A call is tried from its block, which a match takes with it.
            let call = node.child(0).filter(|_| node.kind() == Kind::Block);
            let mut found =
                std::iter::once(node).chain(call).filter_map(|node| self.match_at(node, source, &mut surroundings));
            let Some(found) = found
                .find(|found| !edits.is_exempt(source, &found.range) && !edits.is_exempt(source, &found.node.range()))
            else {
                waiting.extend(
                    node.children().skip(usize::from(call.is_some())).chain(call.into_iter().flat_map(Node::children)),
                );
                continue;
            };
            for &inner in found.matcher.captures.iter().flat_map(|(_, captured)| captured.nodes()) {
                match inner {
                    _ if inner == node && call.is_some() => {
                        waiting.extend(node.children().skip(1).chain(call.into_iter().flat_map(Node::children)))
                    }
                    _ if inner == found.node || inner.block().is_some() => waiting.extend(inner.children()),
                    _ => waiting.push(inner),
                }
            }
            waiting.extend(found.matcher.block_pass);
            waiting.extend(found.node.block().into_iter().flat_map(|block| block.children().skip(1)));
            matches.push(found);
        }
        matches.sort_by_key(|found| (found.range.start, usize::MAX - found.range.end));
        matches
    }

    fn match_at<'t>(&'t self, node: Node<'t>, source: &Source, surroundings: &mut Surroundings) -> Option<Match<'t>> {
        let matcher = Matcher::run(&self.pattern, node)?;
        let whole = node.block().or(node.parent().filter(|_| node.is_shorthand_value())).unwrap_or(node);
        let found = Match { node, range: whole.range(), slot: Slot::of(node.block().unwrap_or(node)), matcher };
        let passes =
            |(name, test): &(String, Test)| found.matcher.get(name).is_some_and(|captured| test.accepts(captured));
        (self.can_replace(&found, source)
            && self.constraints.iter().all(passes)
            && self.inside.as_ref().is_none_or(|test| test.surrounds(node.block().unwrap_or(node), surroundings)))
        .then_some(found)
    }

    /// Whether the replacement can stand in a match's place, and has a place for its block and each `&.`.
    fn can_replace(&self, found: &Match, source: &Source) -> bool {
        let Action::Replace(template) = &self.action else {
            return !matches!(found.slot.role, Role::Fixed | Role::Target | Role::PatternRangeEnd);
        };
        let is_renamed =
            matches!(template.sole_part(), Some(Part::Kept { id, .. }) if found.matcher.twin(*id) == Some(found.node));
        let fits = match found.slot.role {
            Role::Fixed => is_renamed && found.node.kind().is_call(),
            Role::Target => {
                let is_assignable =
                    template.shape.level == Level::Primary && !template.code.text().trim_end().ends_with([')', '}']);
                is_renamed || is_assignable && template.sole_part().is_none()
            }
            Role::PatternRangeEnd => template.shape.is_pattern && template.shape.level == Level::Primary,
            _ => true,
        };
        let has_block = found.node.block().is_some() || found.matcher.block_pass.is_some();
        let keeps_safe_calls = found.matcher.twins.iter().all(|&(id, call)| {
            let is_implied =
                call.kind() == Kind::Csend && self.pattern.tree().get(id).is_some_and(|own| own.kind() == Kind::Send);
            !is_implied || template.safe_calls.contains(&id)
        });
        // A comment between a call and its block would have nowhere to stay on its line.
        let is_captured = |comment: Range<usize>| {
            let mut nodes = found.matcher.captures.iter().flat_map(|(_, captured)| captured.nodes());
            nodes.any(|node| node.range().contains(&comment.start))
        };
        let keeps_lines =
            !self.keeps_lines || found.node.block().is_none() || source.comments(found.node.range()).all(is_captured);
        fits && (!has_block || template.takes_block) && keeps_safe_calls && keeps_lines
    }

    fn rewrite(&self, source: &Source, edits: &mut Edits) -> Result<(), Problem> {
        let in_code = |word| word_offsets(source.text().as_bytes(), word).filter(|&at| source.is_code(at));
        if self.words.iter().any(|word| in_code(word).next().is_none()) {
            return Ok(());
        }
        // `inside` looks around a match, so nothing there may be left out of the tree.
        let anchor = self.anchor.as_deref().filter(|_| self.inside.is_none());
        let anchors: Vec<_> = anchor.into_iter().flat_map(in_code).collect();
        let (survey, mask): (Survey, _) = source.survey(&anchors)?;
        let tree = Tree::new(source.text(), &source.scan, &survey, mask)?;
        let matches = self.find(source, &tree, edits);
        if matches.is_empty() { Ok(()) } else { verify::rewrite(self, source, &survey, &matches, edits) }
    }
}

impl Modifier for PatternRule {
    identified!();

    fn may_match(&self, bytes: &[u8]) -> bool {
        self.words.iter().all(|word| memmem::find(bytes, word.as_bytes()).is_some())
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        if let Err(problem) = self.rewrite(source, edits) {
            edits.fail(problem);
        }
    }
}
