//! Works out operators on literals, with Ruby's arithmetic. What would raise, or has no literal, is left for run time.

use vernacular_numeric::{BinaryOp, Limit, Number};

use crate::tree::{Form, Node};

/// A larger result would cost more to store than to compute.
const LIMIT: Limit = Limit(4096);

pub fn negate(operand: Node) -> Form {
    match &operand.form {
        Form::Number(number) => Form::Number(number.neg()),
        _ => Form::Negate(Box::new(operand)),
    }
}

pub fn binary<'a>(operator: &'a str, left: Node<'a>, right: Node<'a>) -> Form<'a> {
    let folded = match (&left.form, &right.form) {
        (Form::Number(left), Form::Number(right)) => on_numbers(operator, left, right),
        _ => None,
    };
    folded.unwrap_or_else(|| Form::Binary(operator, Box::new([left, right])))
}

fn on_numbers(operator: &str, left: &Number, right: &Number) -> Option<Form<'static>> {
    Some(match operator {
        "==" => Form::Bool(left == right),
        "!=" => Form::Bool(left != right),
        "<" => Form::Bool(left < right),
        "<=" => Form::Bool(left <= right),
        ">" => Form::Bool(left > right),
        ">=" => Form::Bool(left >= right),
        _ => match left.binary(BinaryOp::from_name(operator)?, right, LIMIT).ok()? {
            Number::Rational(_) => return None,
            number => Form::Number(number),
        },
    })
}
