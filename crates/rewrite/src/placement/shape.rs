//! How tightly a piece of code holds together.

use crate::tree::Form;
use crate::{Kind, Node};

/// Ruby's grammar as one scale, the loosest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// A body with `rescue` or `ensure` clauses.
    Clauses,
    /// Several statements, or none.
    Statements,
    /// `a if b`, `a, b = c`, `a = b c`.
    Statement,
    AndOr,
    Not,
    /// `a in b`, `a => b`.
    Match,
    /// `a b`.
    Command,
    Assignment,
    Ternary,
    Range,
    LogicalOr,
    LogicalAnd,
    Equality,
    Comparison,
    BitOr,
    BitAnd,
    Shift,
    Sum,
    Product,
    Negation,
    Power,
    Unary,
    Primary,
}

impl Level {
    /// The level of a binary operator, and the least levels of its left and right operands.
    pub fn of_operator(name: &str) -> (Self, Self, Self) {
        use Level::*;
        match name {
            "and" | "or" => (AndOr, AndOr, Not),
            "||" => (LogicalOr, LogicalOr, LogicalAnd),
            "&&" => (LogicalAnd, LogicalAnd, Equality),
            "<" | "<=" | ">" | ">=" => (Comparison, Comparison, BitOr),
            "|" | "^" => (BitOr, BitOr, BitAnd),
            "&" => (BitAnd, BitAnd, Shift),
            "<<" | ">>" => (Shift, Shift, Sum),
            "+" | "-" => (Sum, Sum, Product),
            "*" | "/" | "%" => (Product, Product, Negation),
            "**" => (Power, Unary, Negation),
            _ => (Equality, Comparison, Comparison),
        }
    }
}

/// What must be known of an expression to place it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub level: Level,
    /// The kind of its outermost node, or `None` if there is no code.
    pub kind: Option<Kind>,
    /// It has a `do` block outside all brackets, which a call or loop to its left would take.
    pub has_loose_do: bool,
    /// It ends where more could be read as part of it: `1..`.
    pub is_open_ended: bool,
    /// It means the same as a pattern as it does as a value.
    pub is_pattern: bool,
    /// It is a list with no brackets: `a, b` or `a: 1`.
    pub is_bare_list: bool,
}

impl Shape {
    pub const EMPTY: Self = Self { kind: None, ..Self::new(Level::Statements, Kind::Begin) };
    pub const PARENTHESIZED: Self = Self::new(Level::Primary, Kind::Begin);

    pub const fn new(level: Level, kind: Kind) -> Self {
        let is_pattern = matches!(
            kind,
            Kind::Int | Kind::Float | Kind::Rational | Kind::Complex | Kind::Str | Kind::Dstr | Kind::Sym | Kind::Dsym
        ) || matches!(
            kind,
            Kind::Regexp | Kind::Nil | Kind::True | Kind::False | Kind::Self_ | Kind::Sigil
        );
        Self { level, kind: Some(kind), has_loose_do: false, is_open_ended: false, is_pattern, is_bare_list: false }
    }

    pub fn of(node: Node) -> Self {
        let mut shape = Self::new(level(node), node.kind());
        shape.has_loose_do = has_loose_do(node);
        shape.is_open_ended = node.text().ends_with("..");
        shape.is_bare_list = matches!(node.kind(), Kind::Array | Kind::Kwargs) && node.open().is_none();
        shape.is_pattern |= match node.kind() {
            Kind::Const => std::iter::successors(Some(node), |scope| scope.child(0))
                .all(|part| matches!(part.kind(), Kind::Const | Kind::Cbase)),
            Kind::Irange | Kind::Erange => node.children().all(|end| Self::new(Level::Primary, end.kind()).is_pattern),
            _ => false,
        };
        shape
    }

    pub fn is_number(self) -> bool {
        matches!(self.kind, Some(Kind::Int | Kind::Float | Kind::Rational | Kind::Complex))
    }
}

/// The value that an assignment or an endless method ends with.
pub(super) fn assigned_value(node: Node) -> Option<Node> {
    match node.kind() {
        Kind::Lvasgn | Kind::Ivasgn | Kind::Gvasgn | Kind::Cvasgn => node.child(0),
        Kind::Casgn | Kind::OpAsgn | Kind::IndexAsgn | Kind::Masgn => node.child(1),
        Kind::Send | Kind::Csend if node.is_setter() => node.child(1),
        Kind::Def | Kind::Defs if node.form() == Form::Endless => node.children().next_back(),
        _ => None,
    }
}

/// The text of an operator, which for `&&` and `!` has two spellings.
pub(super) fn operator<'t>(node: Node<'t>) -> &'t str {
    let at = if node.kind() == Kind::Send { node.name_range() } else { node.dot() };
    at.map_or("", |at| node.source(at))
}

pub(super) fn level(node: Node) -> Level {
    if let Some(value) = assigned_value(node).filter(|_| node.kind() != Kind::Masgn) {
        let value = if value.kind() == Kind::Rescue { value.child(0).unwrap_or(value) } else { value };
        let is_list = matches!(value.kind(), Kind::Array | Kind::Splat) && value.open().is_none();
        return if is_list || level(value) < Level::Assignment { Level::Statement } else { Level::Assignment };
    }
    match (node.kind(), node.form()) {
        (Kind::Begin, Form::Plain) => Level::Statements,
        (Kind::Rescue | Kind::Ensure, Form::Plain) => Level::Clauses,
        (_, Form::Modifier) | (Kind::Masgn | Kind::Alias | Kind::Undef | Kind::Preexe | Kind::Postexe, _) => {
            Level::Statement
        }
        (_, Form::Ternary) => Level::Ternary,
        (Kind::MatchPattern | Kind::MatchPatternP, _) => Level::Match,
        (Kind::Irange | Kind::Erange, _) => Level::Range,
        (Kind::And | Kind::Or, _) => Level::of_operator(operator(node)).0,
        (Kind::Defined, _) if node.open().is_none() => Level::Assignment,
        (Kind::Send, _) if node.is_operator() => match (operator(node), node.child(1)) {
            (name, Some(_)) => Level::of_operator(name).0,
            ("not", _) if node.open().is_some() => Level::Primary,
            ("not", _) => Level::Not,
            _ if node.child(0).is_some_and(Node::is_command) => Level::Not,
            ("-", _) => Level::Negation,
            _ => Level::Unary,
        },
        _ if node.is_command() || is_on_command_block(node) => Level::Command,
        _ => Level::Primary,
    }
}

/// Whether a node is `a b do end`, or a chain of calls on such, which Ruby allows only where it allows a command.
fn is_on_command_block(node: Node) -> bool {
    let is_link = |link: &Node| link.kind() == Kind::Block || link.kind().is_call() && link.dot().is_some();
    std::iter::successors(Some(node), |link| link.child(0).filter(|_| is_link(link))).skip(1).any(Node::is_command)
}

fn has_loose_do(node: Node) -> bool {
    let is_do = |block: Node| block.open().is_some_and(|open| block.source(open) == "do");
    match node.kind() {
        Kind::Block => {
            node.child(0).is_some_and(|call| call.kind() != Kind::Lambda && (is_do(node) || has_loose_do(call)))
        }
        Kind::Send | Kind::Csend | Kind::Index if node.open().is_some() => node.child(0).is_some_and(has_loose_do),
        Kind::If | Kind::While | Kind::Until | Kind::Def | Kind::Defs if node.form() == Form::Plain => false,
        Kind::Begin | Kind::Kwbegin | Kind::Case | Kind::CaseMatch | Kind::For | Kind::Class | Kind::Module => false,
        _ => node.open().is_none() && node.children().any(has_loose_do),
    }
}
