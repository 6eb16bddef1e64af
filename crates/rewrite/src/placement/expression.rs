//! Generated code, and the edit that puts it in place of a node.

use std::ops::Range;

use vernacular_numeric::Number;

use super::{Level, Role, Shape, Slot, Wrap};
use crate::lines::count_breaks;
use crate::{Edit, Kind, Node, Problem, Source};

/// Ruby code that is ready to be placed as one expression.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expression {
    pub(crate) code: String,
    pub(crate) shape: Shape,
    /// Comments before or after the code, which must not swallow the rest of the line where it lands.
    pub(crate) comments: Vec<String>,
}

impl Expression {
    pub(crate) fn new(code: String, level: Level, kind: Kind) -> Self {
        Self { code, shape: Shape::new(level, kind), comments: Vec::new() }
    }

    /// The literal for a number, or for one that has no literal, the shortest code.
    pub(crate) fn number(number: &Number) -> Self {
        let code = number.literal();
        let (level, kind) = match code.as_bytes() {
            [b'-', b':', ..] => (Level::Negation, Kind::Send),
            [b':', ..] => (Level::Primary, Kind::Const),
            _ if code.contains('/') => (Level::Product, Kind::Send),
            _ => (Level::Primary, Kind::Int),
        };
        Self::new(code, level, kind)
    }
}

impl Source<'_> {
    /// Reads the code that a modifier has generated in place of a range. It may hold sigils.
    pub fn expression(&self, code: &str, replaced: Range<usize>) -> Result<Expression, Problem> {
        let snippet = self.snippet(code);
        let invalid = |reason: &str| {
            let shown: String = code.chars().take(80).collect();
            Problem::new(replaced.clone(), format!("the replacement `{shown}` {reason}")).help("fix the rule's action")
        };
        if !snippet.scan.heredocs.is_empty() {
            return Err(invalid("opens a heredoc, and must use a quoted string"));
        }
        let tree = snippet.tree().map_err(|problem| invalid(&format!("is not valid Ruby ({})", problem.message)))?;
        let (range, shape) = tree.root().map_or((0..0, Shape::EMPTY), |root| (root.range(), Shape::of(root)));
        let outside = snippet.comments(0..code.len()).filter(|comment| !range.contains(&comment.start));
        let comments = outside.map(|comment| code[comment].into()).collect();
        Ok(Expression { code: self.with_newlines(code[range].into()), shape, comments })
    }

    /// The edit that puts an expression in place of a node, with parentheses if they are needed. Comments in the node
    /// are kept, and no later line moves up.
    pub fn place(&self, node: Node, expression: &Expression) -> Result<Edit, Problem> {
        let slot = Slot::of(node);
        let needs_pin = slot.role == Role::PatternRangeEnd && !expression.shape.is_pattern;
        if slot.role == Role::Fixed || needs_pin || node.is_shorthand_value() {
            return Err(Problem::new(node.range(), "no other expression can stand here"));
        }
        let range = node.range();
        if self.scan.heredocs.iter().any(|heredoc| range.contains(&heredoc.opener.start)) {
            return Err(Problem::new(range, "this code opens a heredoc, whose body would be left behind"));
        }
        Ok(self.place_in(slot, range, expression))
    }

    pub(crate) fn place_in(&self, slot: Slot, range: Range<usize>, expression: &Expression) -> Edit {
        let comments = self.comments(range.clone()).map(|comment| &self.text()[comment]);
        let comments: Vec<_> = comments.chain(expression.comments.iter().map(String::as_str)).collect();
        let lost = count_breaks(&self.text()[range.clone()]).saturating_sub(count_breaks(&expression.code));
        let padding = line_padding(self, range.end, lost, &comments);
        let Wrap { open, close } = self.wrap(slot, &range, expression);
        let code = &expression.code;
        let text = match padding {
            Ok(padding) => format!("{open}{code}{close}{padding}"),
            Err(inner) => {
                let enclosed =
                    Expression { code: format!("({code}{inner})"), shape: Shape::PARENTHESIZED, comments: Vec::new() };
                let Wrap { open, close } = self.wrap(slot, &range, &enclosed);
                format!("{open}{}{close}", enclosed.code)
            }
        };
        Edit::replace(range, text)
    }

    pub(crate) fn wrap(&self, slot: Slot, range: &Range<usize>, expression: &Expression) -> Wrap {
        let neighbours = (&self.text()[..range.start], &self.text()[range.end..]);
        slot.wrap(expression.shape, &expression.code, neighbours, false)
    }
}

/// What to write after a replacement that ends at `end`, to keep its comments and make up for `lost` line breaks.
/// `Err` if that is only valid within parentheses.
pub(crate) fn line_padding(source: &Source, end: usize, lost: usize, comments: &[&str]) -> Result<String, String> {
    if lost == 0 && comments.is_empty() {
        return Ok(String::new());
    }
    let newline = source.newline();
    let rest = &source.text()[end..];
    let next = rest.lines().map(str::trim_start).find(|line| !line.is_empty() && !line.starts_with('#'));
    let continues = next.is_some_and(|line| [".", "&&", "&.", "||", "and ", "or "].iter().any(|s| line.starts_with(s)));
    let ends_line = source.is_line_end(end) || rest.trim_start_matches([' ', '\t']).starts_with('#');
    let ends_statement = ends_line && !continues;
    if !ends_statement && comments.is_empty() {
        return Ok(format!(" \\{newline}").repeat(lost));
    }
    let is_inline = |comment: &str| comment.starts_with('#');
    let mut padding = String::new();
    for comment in comments {
        padding +=
            &if is_inline(comment) { format!(" {comment}{newline}") } else { format!("{newline}{comment}{newline}") };
    }
    if ends_statement && count_breaks(&padding) > lost && source.is_line_end(end) {
        padding.truncate(padding.len() - newline.len());
    }
    padding += &newline.repeat(lost.saturating_sub(count_breaks(&padding)));
    if ends_statement { Ok(padding) } else { Err(padding) }
}
