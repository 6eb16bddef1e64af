//! The replacement of one match: its template filled with captures, in which the matches within are replaced too.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fragment::Fragment;
use super::matcher::Captured;
use super::template::{Part, Template, renamed_range};
use super::{Match, PatternRule};
use crate::edit::Copied;
use crate::limits;
use crate::lines::count_breaks;
use crate::placement::{Level, Role, Shape, Slot, line_padding};
use crate::rules::{Action, Script};
use crate::{CaptureKey, Expression, Kind, Node, Problem, Source};

pub(super) struct Renderer<'r, 'a> {
    pub rule: &'r PatternRule,
    pub source: &'r Source<'a>,
    /// In order, each before those within it.
    pub matches: &'r [Match<'r>],
    /// The bodies of the file's heredocs, in order.
    pub bodies: &'r [Range<usize>],
    /// The matches that were misread without brackets around their parts.
    pub enclosed: &'r FxHashSet<usize>,
    /// What each match's `ruby` action gave.
    pub actions: RefCell<FxHashMap<usize, Option<Piece>>>,
}

/// Rendered code.
#[derive(Clone)]
pub(super) struct Piece {
    fragment: Fragment,
    shape: Shape,
}

/// Where a piece goes.
struct Site<'a> {
    slot: Slot,
    /// The text that comes before, if the output has none yet, and after.
    before: &'a str,
    after: &'a str,
    /// The index of the match that puts it there.
    owner: usize,
}

impl Renderer<'_, '_> {
    /// Copies a range of the source, replacing the matches in it from the index `first` on.
    pub fn copy(&self, out: &mut Fragment, range: Range<usize>, first: usize) -> Result<(), Problem> {
        let text = self.source.text();
        let heredocs = &self.source.scan.heredocs;
        let mut at = range.start;
        while at < range.end {
            let index = first + self.matches[first..].partition_point(|found| found.range.start < at);
            let next_match = self.matches.get(index).filter(|found| found.range.end <= range.end);
            let later_bodies = &self.bodies[self.bodies.partition_point(|body| body.start < at)..];
            let next_body = later_bodies.iter().find(|body| **body != range).filter(|body| body.end <= range.end);
            let next_opener = heredocs.get(heredocs.partition_point(|heredoc| heredoc.opener.start < at));
            let starts =
                [next_match.map(|m| m.range.start), next_body.map(|b| b.start), next_opener.map(|h| h.opener.start)];
            let stop = starts.into_iter().flatten().fold(range.end, usize::min);
            out.copy(text, at..stop);
            at = stop;
            if at == range.end {
                break;
            } else if let Some(body) = next_body.filter(|body| body.start == at) {
                at = body.end;
            } else if let Some(found) = next_match.filter(|found| found.range.start == at) {
                self.replace(out, index)?;
                at = found.range.end;
            } else if let Some(heredoc) = next_opener {
                out.copy(text, heredoc.opener.clone());
                let mut body = Fragment::default();
                self.copy(&mut body, heredoc.body.clone(), first)?;
                out.heredocs.push((out.text.len(), body));
                at = heredoc.opener.end;
            }
        }
        Ok(())
    }

    /// Writes a match's replacement where the match was.
    fn replace(&self, out: &mut Fragment, index: usize) -> Result<(), Problem> {
        let (found, text) = (&self.matches[index], self.source.text());
        let Some(piece) = self.render(index)? else { return self.copy(out, found.range.clone(), index + 1) };
        let mut site = Site {
            slot: found.slot,
            before: &text[..found.range.start],
            after: &text[found.range.end..],
            owner: index,
        };
        if found.node.is_shorthand_value() {
            out.text += found.node.text();
            out.text += ": ";
            site.slot = Slot::ARGUMENT;
        }
        if self.rule.keeps_lines && found.node.block().is_none() {
            self.place_keeping_lines(out, piece, site)
        } else {
            self.place(out, piece, site)
        }
        Ok(())
    }

    fn place(&self, out: &mut Fragment, Piece { mut fragment, shape }: Piece, site: Site) {
        let Site { slot, before, after, owner } = site;
        let is_value = matches!(slot.role, Role::Value | Role::LastArgument | Role::Base | Role::LoopBody);
        // Within a sigil, the output has no nodes to check.
        let is_expression = is_value && slot != Slot::UNKNOWN && shape.level >= Level::Statement && !shape.is_bare_list;
        let before = if out.text.is_empty() { before } else { &out.text };
        let wrap = slot.wrap(shape, &fragment.text, (before, after), is_expression && self.enclosed.contains(&owner));
        if is_expression && !fragment.text.is_empty() {
            fragment.expressions.push((0..fragment.text.len(), owner));
        }
        out.text += &wrap.open;
        out.append(fragment);
        out.text += &wrap.close;
    }

    /// A match's replacement, or `None` if its action leaves it.
    fn render(&self, index: usize) -> Result<Option<Piece>, Problem> {
        let piece = match &self.rule.action {
            Action::Replace(template) => Some(self.fill(template, index)?),
            Action::Ruby(script) => self.run_once(script, index)?,
        };
        // A template that repeats a hole doubles its size with each match that is nested in it.
        let range = self.matches[index].range.clone();
        match &piece {
            Some(piece) if piece.fragment.size() > limits::replacement_bytes(range.len()) => {
                Err(Problem::new(range, "the replacement of these nested matches passes the size limit")
                    .help("nest fewer, or repeat fewer names in the template"))
            }
            _ => Ok(piece),
        }
    }

    /// A node of the match at `index`, as the matches within leave it.
    fn node(&self, node: Node, index: usize) -> Result<Piece, Problem> {
        let later = &self.matches[index + 1..];
        let at = later.partition_point(|found| found.range.start < node.range().start);
        if later.get(at).is_some_and(|found| found.node.block().unwrap_or(found.node) == node)
            && let Some(piece) = self.render(index + 1 + at)?
        {
            return Ok(piece);
        }
        let mut fragment = Fragment::new(if node.is_label() { ":" } else { "" });
        let range = if node.is_label() { label_range(node) } else { node.range() };
        self.copy(&mut fragment, range, index + 1)?;
        Ok(Piece { fragment, shape: Shape::of(node) })
    }

    fn captured(&self, captured: &Captured, index: usize) -> Result<Piece, Problem> {
        let mut fragment = Fragment::default();
        let shape = match (captured, captured.nodes()) {
            (Captured::One(node), _) => return self.node(*node, index),
            (Captured::Name(range, _), _) => {
                fragment.copy(self.source.text(), range.clone());
                Shape::new(Level::Primary, Kind::Lvar)
            }
            (_, [first, .., last]) | (_, [first @ last]) => {
                self.copy(&mut fragment, first.range().start..last.range().end, index + 1)?;
                Shape::EMPTY
            }
            (_, []) => Shape::EMPTY,
        };
        Ok(Piece { fragment, shape })
    }

    fn list(&self, out: &mut Fragment, nodes: &[Node], site: Site) -> Result<(), Problem> {
        for (at, node) in nodes.iter().enumerate() {
            let next = nodes.get(at + 1).map(|next| node.range().end..next.range().start);
            let slot = match node.kind() {
                _ if !crate::placement::is_expression(*node) => Slot::of(*node),
                _ if next.is_some() && site.slot.role == Role::LastArgument => Slot { role: Role::Value, ..site.slot },
                _ => site.slot,
            };
            let after = if next.is_some() { "," } else { site.after };
            self.place(out, self.node(*node, site.owner)?, Site { slot, after, ..site });
            next.map_or(Ok(()), |gap| self.copy(out, gap, site.owner + 1))?;
        }
        Ok(())
    }

    /// The source that one of the pattern's nodes matched, with new names.
    fn kept(&self, id: usize, renames: &[(usize, String)], index: usize) -> Result<Piece, Problem> {
        let found = &self.matches[index];
        let node = found
            .matcher
            .twin(id)
            .map_or(found.node, |node| node.block().filter(|_| node == found.node).unwrap_or(node));
        let names = renames.iter().filter_map(|(id, name)| Some((renamed_range(found.matcher.twin(*id)?), name)));
        let mut names: Vec<_> = names.collect();
        names.sort_by_key(|(range, _)| range.start);
        let (mut fragment, mut done) = (Fragment::default(), node.range().start);
        for (range, name) in names {
            self.copy(&mut fragment, done..range.start, index + 1)?;
            fragment.text += name;
            done = range.end.min(node.range().end);
        }
        self.copy(&mut fragment, done..node.range().end, index + 1)?;
        Ok(Piece { fragment, shape: Shape::of(node) })
    }

    fn fill(&self, template: &Template, index: usize) -> Result<Piece, Problem> {
        let found = &self.matches[index];
        let capture = |name: &str| found.matcher.get(name).unwrap_or(&Captured::Nothing);
        let mut piece = match template.sole_part() {
            Some(Part::Kept { id, renames, .. }) => self.kept(*id, renames, index)?,
            Some(Part::Hole { name, .. }) => {
                let mut piece = self.captured(capture(name), index)?;
                if let Captured::Many(nodes) = capture(name)
                    && !nodes.is_empty()
                {
                    piece.shape = Shape { is_bare_list: true, ..Shape::new(Level::Statement, Kind::Array) };
                    if let [only] = nodes[..]
                        && crate::placement::is_expression(only)
                    {
                        piece = self.node(only, index)?;
                    }
                }
                piece
            }
            _ => self.fill_parts(template, index)?,
        };
        piece.fragment.comments.extend(template.code.comments.iter().cloned());

        Ok(piece)
    }

    fn fill_parts(&self, template: &Template, index: usize) -> Result<Piece, Problem> {
        let (found, text) = (&self.matches[index], template.code.text());
        let capture = |name: &str| found.matcher.get(name).unwrap_or(&Captured::Nothing);
        let (block, block_pass) = (found.node.block(), found.matcher.block_pass);
        let has_do = block.is_some_and(|block| block.open().is_some_and(|open| open.len() == 2));
        let is_command = template.shape.level == Level::Command;
        let adds_parentheses = block_pass.is_some() || block.is_some() && is_command;

        let mut out = Fragment::default();
        let mut shape = template.shape;
        let mut done = template.extent().start;
        for (range, part) in &template.parts {
            self.literal(&mut out, template, done.min(range.start)..range.start, found);
            done = done.max(range.end);
            let site = |slot| Site { slot, before: "", after: &text[range.end..], owner: index };
            match part {
                Part::Hole { name, slot } => match capture(name) {
                    Captured::Many(nodes) if nodes.is_empty() => done += drop_separator(&mut out, &text[done..]),
                    Captured::Many(nodes) => self.list(&mut out, nodes, site(*slot))?,
                    // A name that is assigned to is no longer the read that it was.
                    Captured::One(node) if node.is_bare_name() && matches!(slot.role, Role::Fixed | Role::Target) => {
                        out.text += node.text()
                    }
                    captured => {
                        let is_called =
                            text[range.end..].trim_start().starts_with('{') || text[range.end..].starts_with(" do");
                        let takes_block =
                            captured.nodes().first().is_some_and(|node| node.block().is_some()) && is_called;
                        let slot = Slot { role: if takes_block { Role::Target } else { slot.role }, ..*slot };
                        self.place(&mut out, self.captured(captured, index)?, site(slot));
                    }
                },
                Part::Text { name, quoting: Some(quoting) } => out.text += &quoting.escape(capture(name).text()),
                Part::Text { name, quoting: None } => match capture(name) {
                    Captured::One(node) if node.is_bare_name() => out.text += node.text(),
                    captured => out.append(self.captured(captured, index)?.fragment),
                },
                Part::Kept { id, renames, slot } => self.place(&mut out, self.kept(*id, renames, index)?, site(*slot)),
                Part::Dot { calls } => self.dot(&mut out, calls, &text[range.clone()], index)?,
                Part::ArgumentsStart => out.text += if adds_parentheses { "(" } else { &text[range.clone()] },
                Part::ArgumentsEnd { has_parentheses } => {
                    if let Some(block_pass) = block_pass {
                        out.text += if out.text.ends_with('(') { "" } else { ", " };
                        self.copy(&mut out, block_pass.range(), index + 1)?;
                    }
                    if adds_parentheses && !has_parentheses {
                        out.text.push(')');
                        shape.level = if template.heir_is_root { Level::Primary } else { shape.level };
                    }
                }
                Part::Block if block.is_some() => {
                    if self.rule.keeps_lines {
                        let lost = count_breaks(found.node.text()).saturating_sub(count_breaks(&out.text));
                        out.text += &format!(" \\{}", self.source.newline()).repeat(lost);
                    }
                    self.copy(&mut out, found.node.range().end..found.range.end, index + 1)?;
                }
                Part::Block => {}
            }
        }
        self.literal(&mut out, template, done..template.extent().end.max(done), found);
        let has_loose_capture =
            || found.matcher.captures.iter().flat_map(|(_, c)| c.nodes()).any(|node| Shape::of(*node).has_loose_do);
        shape.has_loose_do |= has_do || found.slot.loses_do && shape.level < Level::Primary && has_loose_capture();
        Ok(Piece { fragment: out, shape })
    }

    /// Writes some of the template's own text, its later lines indented as the match is.
    fn literal(&self, out: &mut Fragment, template: &Template, range: Range<usize>, found: &Match) {
        let mut at = range.start;
        for line in template.code.text()[range].split_inclusive('\n') {
            at += line.len();
            let Some(content) = line.strip_suffix('\n') else { return out.text += line };
            out.text += content.trim_end_matches('\r');
            out.text += self.source.newline();
            if !template.code.literals.iter().any(|literal| literal.contains(&(at - 1))) {
                out.text += self.source.indentation(found.range.start);
            }
        }
    }

    /// Writes the dot that the source has, with the line break and comments before it.
    fn dot(&self, out: &mut Fragment, calls: &[usize], written: &str, index: usize) -> Result<(), Problem> {
        let mut calls = calls.iter().filter_map(|id| self.matches[index].matcher.twin(*id));
        let is_safe = calls.clone().any(|call| call.kind() == Kind::Csend);
        let gap = calls.next().and_then(|call| {
            let is_alike = call.source(call.dot()?) == if is_safe { "&." } else { "." };
            Some(call.child(0)?.range().end..call.name_range()?.start).filter(|_| is_alike && written == ".")
        });
        match gap {
            Some(gap) => return self.copy(out, gap, index + 1),
            None if is_safe => out.text += &written.replacen('.', "&.", 1),
            None => out.text += written,
        }
        Ok(())
    }

    /// Places a replacement, and makes up for the lines that it lacks, with the comments that were on them.
    fn place_keeping_lines(&self, out: &mut Fragment, mut piece: Piece, site: Site) {
        let (range, text) = (self.matches[site.owner].range.clone(), self.source.text());
        let comments = piece.fragment.omits(self.source.comments(range.clone()));
        let comments: Vec<_> = comments.into_iter().map(|comment| &text[comment]).collect();
        let mut original = Fragment::default();
        let unchanged =
            Renderer { matches: &[], actions: Default::default(), ..*self }.copy(&mut original, range.clone(), 0);
        let lost =
            unchanged.map_or(0, |()| count_breaks(&original.text).saturating_sub(count_breaks(&piece.fragment.text)));
        match line_padding(self.source, range.end, lost, &comments) {
            Ok(padding) => {
                self.place(out, piece, site);
                out.text += &padding;
            }
            Err(padding) => {
                let mut fragment = Fragment::new("(");
                fragment.append(std::mem::take(&mut piece.fragment));
                fragment.text += &format!("{padding})");
                self.place(out, Piece { fragment, shape: Shape::PARENTHESIZED }, site);
            }
        }
    }

    /// Runs a `ruby` action. It sees a match's text and each capture's, so those within are asked for more than once.
    fn run_once(&self, script: &Script, index: usize) -> Result<Option<Piece>, Problem> {
        if let Some(known) = self.actions.borrow().get(&index) {
            return Ok(known.clone());
        }
        let piece = self.run(script, index)?;
        self.actions.borrow_mut().insert(index, piece.clone());
        Ok(piece)
    }

    fn run(&self, script: &Script, index: usize) -> Result<Option<Piece>, Problem> {
        let (found, text) = (&self.matches[index], self.source.text());
        let range = found.node.range();
        let mut whole = Fragment::default();
        self.copy(&mut whole, range.clone(), index + 1)?;
        let mut texts = Vec::new();
        for (name, captured) in self.rule.pattern.names().filter_map(|name| Some((name, found.matcher.get(name)?))) {
            texts.push((name, self.captured(captured, index)?.fragment.text));
        }
        let captures: Vec<_> = texts.iter().map(|(name, text)| (CaptureKey::Name(name), Some(text.as_str()))).collect();
        let Some(code) = script.run(self.source, range.clone(), &whole.text, &captures)? else { return Ok(None) };

        // A heredoc is parsed as a string as long as its opener, and gets its body back afterwards.
        let mut masked = code.clone();
        let mut heredocs = Vec::new();
        for (end, body) in whole.heredocs {
            let opener = whole.text[..end].rfind("<<").map_or("", |start| &whole.text[start..end]);
            if let Some(at) = masked.find(opener) {
                masked.replace_range(at..at + opener.len(), &format!("'{}'", " ".repeat(opener.len() - 2)));
                heredocs.push((at + opener.len(), body));
            }
        }
        let mut expression = self.source.expression(&masked, range.clone())?;
        if !heredocs.is_empty() {
            (expression.code, expression.comments) = (code, Vec::new());
            heredocs.sort_by_key(|(at, _)| *at);
        }

        let Expression { code, mut shape, comments } = expression;
        let takes_block = shape.level == Level::Primary && shape.kind.is_some_and(Kind::is_call);
        let loses_form = found.node.block().is_some() && !takes_block
            || found.matcher.block_pass.is_some_and(|block| !code.contains(block.text()))
            || found.matcher.twins.iter().any(|(_, call)| call.kind() == Kind::Csend) && !code.contains("&.");
        if loses_form {
            return Ok(None);
        }
        let mut fragment = Fragment { heredocs, comments, ..Fragment::new(code) };
        let mut done = 0;
        for comment in self.source.comments(range.clone()) {
            if let Some(at) = fragment.text[done..].find(&text[comment.clone()]) {
                fragment.copies.push(Copied { to: done + at, from: comment.start, len: comment.len() });
                done += at + comment.len();
            }
        }
        if let Some(block) = found.node.block() {
            self.copy(&mut fragment, range.end..block.range().end, index + 1)?;
        }
        shape.has_loose_do |= found.node.block().is_some_and(|block| Shape::of(block).has_loose_do);
        Ok(Some(Piece { fragment, shape }))
    }
}

/// A label's name with its quotes, but not its colon.
fn label_range(label: Node) -> Range<usize> {
    label.range().start..label.range().end - usize::from(label.text().ends_with(':'))
}

/// Takes out the comma or space that an empty list leaves over. Gives how much of `rest` to skip.
fn drop_separator(out: &mut Fragment, rest: &str) -> usize {
    let trimmed = out.text.trim_end();
    if let Some(before) = trimmed.strip_suffix(',') {
        out.text.truncate(before.len());
    } else if let Some(after) = rest.trim_start().strip_prefix(',') {
        return rest.len() - after.trim_start().len();
    } else if trimmed.ends_with(|c: char| c.is_alphanumeric() || "_?!".contains(c)) {
        out.text.truncate(trimmed.len());
    }
    0
}
