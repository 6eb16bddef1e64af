//! What a place in the code demands of an expression, and what to put around one that falls short.

use super::shape::{assigned_value, level, operator};
use super::{Level, Shape};
use crate::names::is_word;
use crate::scan::is_keyword;
use crate::tree::Form;
use crate::{Kind, Node};

/// A place for an expression.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Slot {
    pub least: Level,
    pub role: Role,
    /// A call with no parentheses may stand here, though it is below the least level.
    pub takes_command: bool,
    /// A `do` block here would go to a call or loop on the left.
    pub loses_do: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Value,
    /// The last argument, which may be keywords with no braces.
    LastArgument,
    /// The left of `**`, where the sign of a number would bind less tightly.
    Base,
    /// The left of a `while` modifier, where `begin` would run once regardless.
    LoopBody,
    /// In `in`, where anything but a literal must be pinned.
    Pattern,
    /// An end of a range in a pattern, where only the whole range can be pinned.
    PatternRangeEnd,
    /// The left of `+=`, or the name of a class.
    Target,
    /// Not an expression: a parameter, a label, part of a string.
    Fixed,
}

/// What to write before and after some code.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Wrap {
    pub open: String,
    pub close: String,
}

impl Slot {
    /// The place that demands most. Parentheses are always safe there.
    pub const UNKNOWN: Self = Self { loses_do: true, role: Role::Base, ..Self::at(Level::Primary) };
    /// Within parentheses.
    pub const ANY: Self = Self::at(Level::Statements);
    pub const ARGUMENT: Self = Self::at(Level::Assignment);
    const FIXED: Self = Self::at(Level::Clauses).as_a(Role::Fixed);

    const fn at(least: Level) -> Self {
        Self { least, role: Role::Value, takes_command: false, loses_do: false }
    }

    const fn as_a(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// The place that a node is in.
    pub fn of(node: Node) -> Self {
        let mut slot = node.parent().map_or(Self::ANY, |parent| Self::under(parent, node));
        slot.takes_command |= level(node) == Level::Command;
        slot.loses_do = loses_do(node);
        slot
    }

    fn under(parent: Node, node: Node) -> Self {
        use Kind::*;
        let index = node.index();
        if let Some(role) = pattern_role(node) {
            return Self::at(Level::Range).as_a(role);
        }
        if !is_expression(node) {
            return Self::FIXED;
        }
        if assigned_value(parent) == Some(node) {
            let is_statement = parent.parent().is_none() || Self::of(parent).least <= Level::Statement;
            return Self { takes_command: is_statement && parent.form() != Form::Endless, ..Self::ARGUMENT };
        }
        match (parent.kind(), parent.form()) {
            (If, Form::Ternary) => Self::at(if index == 0 { Level::Range } else { Level::Assignment }),
            (While | Until, Form::Modifier) if index == 1 && parent.value().is_empty() => {
                Self::at(Level::Statement).as_a(Role::LoopBody)
            }
            (If | While | Until, Form::Modifier) if index > 0 => Self::at(Level::Statement),
            (Rescue, Form::Modifier) => Self::beside_rescue(parent),
            (Resbody, _) if parent.parent().is_some_and(|rescue| rescue.form() == Form::Modifier) => {
                parent.parent().map_or(Self::ARGUMENT, Self::beside_rescue)
            }
            (Def | Defs | Kwbegin | Class | Module | Sclass, _) if parent.kind().has_body_at(index) => {
                Self::at(Level::Clauses)
            }
            (Block, _) if index == 2 && parent.open().is_some_and(|open| open.len() == 2) => Self::at(Level::Clauses),
            (Ensure, _) if index == 0 && node.kind() == Rescue => Self::at(Level::Clauses),
            (kind, _) if kind.has_body_at(index) => Self::ANY,
            (Begin, _) if parent.parent().is_some_and(|pin| pin.kind() == Pin) => Self::at(Level::AndOr),
            (Begin, Form::Interpolation) if parent.open().is_some_and(|open| open.len() == 1) => Self::FIXED,
            (Begin, _) => Self::ANY,
            (Dstr | Dsym | Xstr | Regexp | Alias | Undef | Pin, _) | (_, Form::Words) => Self::FIXED,
            (OpAsgn | Class | Module | Defs, _) if index == 0 => Self::at(Level::Primary).as_a(Role::Target),
            (Mlhs, _) | (For, _) if parent.kind() == Mlhs || index == 0 => Self::FIXED,
            (Resbody, _) => Self::FIXED,
            (If | While | Until | For | Case | IfGuard | UnlessGuard | Class | Sclass, _) => Self::at(Level::AndOr),
            (CaseMatch | MatchPattern | MatchPatternP, _) => Self::at(Level::Ternary),
            (And | Or, _) => Self::operand(parent, index),
            (Irange | Erange, _) => Self::at(Level::LogicalOr),
            (Defined, _) => Self::at(if parent.open().is_some() { Level::AndOr } else { Level::Primary }),
            (Send, _) if parent.is_operator() => Self::operand(parent, index),
            (Send | Csend | Index | IndexAsgn | Const | Casgn, _) if index == 0 => Self::at(Level::Primary),
            (Block, _) => Self::of(parent),
            (Pair, _) if node.is_label() => Self::FIXED,
            (Send | Csend | Index | Super | Yield | Return | Break | Next | Array, _) => {
                let mut rest = std::iter::successors(parent.child(index + 1), |next| parent.child(next.index() + 1));
                let is_last = rest.all(|next| next.kind() == BlockPass);
                let is_alone = parent.fixed_children() == index && parent.child(index + 1).is_none();
                Self {
                    takes_command: is_alone && parent.kind() != Array,
                    ..Self::ARGUMENT.as_a(if is_last { Role::LastArgument } else { Role::Value })
                }
            }
            _ => Self::ARGUMENT,
        }
    }

    fn beside_rescue(rescue: Node) -> Self {
        Self { takes_command: Self::of(rescue).least <= Level::Statement, ..Self::ARGUMENT }
    }

    fn operand(parent: Node, index: usize) -> Self {
        let name = operator(parent);
        if parent.child(1).is_none() {
            return Self::at(match name {
                "not" if parent.open().is_some() => Level::AndOr,
                "not" => Level::Not,
                "-" => Level::Negation,
                _ => Level::Unary,
            });
        }
        let (_, left, right) = Level::of_operator(name);
        let role = if name == "**" && index == 0 { Role::Base } else { Role::Value };
        Self::at(if index == 0 { left } else { right }).as_a(role)
    }

    /// What `code` needs around it here, between the texts `before` and `after`. `enclose` asks for brackets
    /// even if they seem unnecessary.
    pub fn wrap(self, shape: Shape, code: &str, (before, after): (&str, &str), enclose: bool) -> Wrap {
        let (open, close) = match self.brackets(shape, code) {
            ("", _) if self.role == Role::Fixed || code.is_empty() => ("", ""),
            ("", _) if enclose || is_misread(shape, code, before, after) => ("(", ")"),
            ("{ ", _) if follows_name(before) => ("({ ", " })"),
            brackets => brackets,
        };
        let mut wrap = Wrap { open: open.into(), close: close.into() };
        let (first, last) = if open.is_empty() { (code, code) } else { (open, close) };
        if self.role != Role::Fixed && would_fuse(before, first) {
            wrap.open.insert(0, ' ');
        }
        if self.role != Role::Fixed && would_fuse_after(last, after) {
            wrap.close.push(' ');
        }
        wrap
    }

    fn brackets(self, shape: Shape, code: &str) -> (&'static str, &'static str) {
        let holds = shape.level >= self.least || shape.level == Level::Command && self.takes_command;
        let is_statement = self.least <= Level::Statements;
        match (self.role, shape.kind) {
            (Role::Fixed, _) => ("", ""),
            (_, None) => (if is_statement { "" } else { "nil" }, ""),
            (Role::Pattern, _) if !shape.is_pattern => ("^(", ")"),
            (Role::LastArgument, Some(Kind::Kwargs)) => ("", ""),
            (_, Some(Kind::Kwargs)) => ("{ ", " }"),
            _ if shape.is_bare_list => ("[", "]"),
            _ if !holds && shape.level == Level::Clauses => ("begin ", "; end"),
            (Role::LoopBody, Some(Kind::Kwbegin)) => ("(", ")"),
            (Role::Base, _) if shape.is_number() && code.starts_with('-') => ("(", ")"),
            _ if !holds || shape.has_loose_do && self.loses_do => ("(", ")"),
            _ => ("", ""),
        }
    }
}

/// Whether a node is something that another expression could replace.
pub(crate) fn is_expression(node: Node) -> bool {
    use Kind::*;
    match node.kind() {
        Arg | Args | Blockarg | ForwardArg | Kwarg | Kwnilarg | Kwoptarg | Kwrestarg | Optarg | Procarg0 | Restarg
        | Shadowarg | BlockPass | Splat | Kwsplat | ForwardedArgs | Pair | When | InPattern | Resbody | IfGuard
        | UnlessGuard | Mlhs | Cbase | Lambda => false,
        If => node.name() != "elsif",
        kind => {
            !(kind.is_variable_assignment() || kind == IndexAsgn || node.is_setter()) || assigned_value(node).is_some()
        }
    }
}

/// The role of a node that is in a pattern, outside any pin or interpolation.
fn pattern_role(node: Node) -> Option<Role> {
    use Kind::*;
    let mut inner = node;
    for outer in node.ancestors() {
        match (outer.kind(), inner.index()) {
            (InPattern, 0) | (MatchPattern | MatchPatternP, 1) => break,
            (
                ArrayPattern | ArrayPatternWithTail | FindPattern | HashPattern | ConstPattern | MatchAlt | MatchAs,
                _,
            ) => break,
            (Irange | Erange | Pair | Const, _) => inner = outer,
            (Begin, _) if outer.form() == Form::Parenthesized => inner = outer,
            _ => return None,
        }
    }
    inner.parent()?;
    let parent = node.parent()?;
    Some(match parent.kind() {
        _ if !Shape::of(node).is_pattern || node.is_label() => Role::Fixed,
        Irange | Erange => Role::PatternRangeEnd,
        Const | ConstPattern => Role::Target,
        _ => Role::Pattern,
    })
}

fn loses_do(node: Node) -> bool {
    let mut inner = node;
    for outer in node.ancestors() {
        let is_enclosed = outer.open().is_some_and(|open| open.end <= inner.range().start);
        match outer.kind() {
            _ if is_enclosed => return false,
            Kind::While | Kind::Until if outer.form() == Form::Plain && inner.index() == 0 => return true,
            Kind::For if inner.index() == 1 => return true,
            Kind::Return | Kind::Break | Kind::Next => {}
            _ if outer.is_command() && inner.index() >= outer.fixed_children() => return true,
            kind if kind.has_body_at(inner.index()) && outer.form() == Form::Plain => return false,
            _ => {}
        }
        inner = outer;
    }
    false
}

/// Whether text ends in the name of a method and a space, so that what follows is its first argument.
fn follows_name(before: &str) -> bool {
    let name = before.trim_end_matches([' ', '\t']).trim_end_matches(['?', '!']).as_bytes();
    let word = &name[name.len() - name.iter().rev().take_while(|&&byte| is_word(byte)).count()..];
    !word.is_empty() && (!is_keyword(word) || word == b"super" || word == b"yield")
}

/// Whether the lexer would take code for something else between these neighbours, whatever its precedence.
fn is_misread(shape: Shape, code: &str, before: &str, after: &str) -> bool {
    let next = after.trim_start_matches([' ', '\t']);
    let is_block = code.starts_with('{') && follows_name(before);
    // `-2.abs` is `(-2).abs`.
    let takes_sign = before
        .strip_suffix(['-', '+'])
        .is_some_and(|left| !left.ends_with(|c: char| c.is_alphanumeric() || ")]".contains(c)))
        && code.starts_with(|c: char| c.is_ascii_digit())
        && (!shape.is_number() && shape.level == Level::Primary
            || next.starts_with(['.', '[']) && !next.starts_with("..")
            || next.starts_with("&."));
    // `a -1` is a call.
    let takes_argument = next.len() < after.len()
        && !shape.is_number()
        && follows_name(code)
        && matches!(next.as_bytes(), [b'-' | b'+' | b'*' | b'&' | b'/' | b'%' | b'[' | b'<' | b'?', second, ..] if !b" \t\r\n=&*<.".contains(second));
    is_block || takes_sign || takes_argument || shape.is_open_ended && !next.starts_with([')', ']', ',', '}', ';'])
}

/// Whether code would run into the token before it.
fn would_fuse(before: &str, code: &str) -> bool {
    let (Some(&last), Some(&first)) = (before.as_bytes().last(), code.as_bytes().first()) else { return false };
    is_word(last) || matches!((last, first), (b':' | b'?', _) | (b'=' | b'!', b'~') | (b'<', b'<') | (b'.', b'.'))
}

/// Whether code would run into the token after it.
fn would_fuse_after(code: &str, after: &str) -> bool {
    let (Some(&last), Some(&first)) = (code.as_bytes().last(), after.as_bytes().first()) else { return false };
    let is_name = is_word(last) || b"?!".contains(&last);
    (is_name || last == b'/') && (is_word(first) || b"?!=".contains(&first) && !after.starts_with("=="))
        || (is_name || b"\"'".contains(&last)) && first == b':' && !after.starts_with("::")
}
