//! The values, constants and methods that folding knows.

use std::cmp::Ordering;
use std::fmt;

use vernacular_numeric::{BinaryOp, Error, Limit, Number, Rounding, big, math, parse};

use crate::{Kind, Node, Problem};

/// The size of any number along the way.
const SIZE: Limit = Limit(1 << 20);

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Value {
    Nil,
    Bool(bool),
    Number(Number),
    /// `Math`, `Integer` or `Float`.
    Module(&'static str),
}

impl Value {
    pub fn is_truthy(&self) -> bool {
        !matches!(self, Self::Nil | Self::Bool(false))
    }

    fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(number.clone()) } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => f.write_str("nil"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(number) if number.class_name() == "Integer" => f.write_str("an Integer"),
            Self::Number(number) => write!(f, "a {}", number.class_name()),
            Self::Module(name) => f.write_str(name),
        }
    }
}

/// The steps that working with a number counts for. Multiplying and printing take more than linear time.
pub(super) fn cost(number: &Number) -> u64 {
    let words = number.bits() / 64;
    words / 4 + words * words / 1024
}

pub(super) fn explain(error: Error, node: Node) -> Problem {
    let (message, help) = match error {
        Error::ZeroDivision => ("division by zero".into(), "check the divisor"),
        Error::TooLarge => (format!("this number passes the size limit of {} bits", SIZE.0), "compute it at run time"),
        Error::FloatDomain(value) => (format!("{value} has no exact value"), "keep it a Float"),
        other => (other.to_string(), "check the operands"),
    };
    Problem::new(node.range(), message).help(help)
}

/// The value of an integer, float or rational literal.
pub(super) fn literal(node: Node) -> Result<Number, Problem> {
    let digits = node.value();
    let digits = digits.strip_suffix(b"r").unwrap_or(digits);
    SIZE.check(digits.len() as u64 * 3).map_err(|error| explain(error, node))?;
    let number = match node.kind() {
        Kind::Int => parse::integer(digits, None),
        Kind::Float => parse::float(digits).map(Number::from),
        _ => match parse::integer(digits, None) {
            Some(whole) => whole.to_rational().ok().map(|rational| rational.into_owned().into()),
            None => parse::rational(digits, SIZE).and_then(Result::ok).map(Number::from),
        },
    };
    number.ok_or_else(|| Problem::new(node.range(), "this number cannot be read"))
}

pub(super) fn constant(node: Node) -> Option<Value> {
    let Some(scope) = node.child(0).filter(|scope| scope.kind() != Kind::Cbase) else {
        return ["Math", "Integer", "Float"].into_iter().find(|name| *name == node.name()).map(Value::Module);
    };
    let value = match (Some(scope).filter(|scope| scope.kind() == Kind::Const).and_then(constant)?, node.name()) {
        (Value::Module("Math"), name) => math::constant(name)?,
        (Value::Module("Float"), "INFINITY") => f64::INFINITY,
        (Value::Module("Float"), "NAN") => f64::NAN,
        (Value::Module("Float"), "EPSILON") => f64::EPSILON,
        (Value::Module("Float"), "MAX") => f64::MAX,
        (Value::Module("Float"), "MIN") => f64::MIN_POSITIVE,
        _ => return None,
    };
    Some(Value::Number(value.into()))
}

/// Calls a method, or gives `None` if there is no such method for these arguments.
pub(super) fn call(receiver: Option<&Value>, name: &str, arguments: &[Value]) -> Option<Result<Value, Error>> {
    let truth = match (receiver, name, arguments) {
        (Some(value), "!", []) => !value.is_truthy(),
        (Some(value), "==" | "!=", [other]) => (value == other) == (name == "=="),
        (Some(Value::Number(a)), "<" | "<=" | ">" | ">=", [Value::Number(b)]) => match a.partial_cmp(b) {
            Some(Ordering::Less) => name.starts_with('<'),
            Some(Ordering::Greater) => name.starts_with('>'),
            equal => equal.is_some() && name.ends_with('='),
        },
        (Some(Value::Number(a)), "<=>", [Value::Number(b)]) => {
            return Some(Ok(a.partial_cmp(b).map_or(Value::Nil, |order| Value::Number((order as i64).into()))));
        }
        (Some(Value::Number(a)), "zero?", []) => a.is_zero(),
        (Some(Value::Number(a)), "negative?", []) => a.is_negative(),
        (Some(Value::Number(a)), "positive?", []) => *a > Number::Int(0),
        (Some(Value::Number(a)), "even?" | "odd?", []) => a.as_integer()?.bit(0) == (name == "odd?"),
        _ => {
            let arguments: Vec<_> = arguments.iter().map(Value::number).collect::<Option<_>>()?;
            let result = match receiver {
                Some(Value::Number(number)) => method(number, name, &arguments),
                Some(Value::Module("Math")) => math::call(name, &arguments).map(|result| result.map(Number::from)),
                _ => function(receiver, name, &arguments),
            };
            return result.map(|result| result.map(Value::Number));
        }
    };
    Some(Ok(Value::Bool(truth)))
}

fn function(receiver: Option<&Value>, name: &str, arguments: &[Number]) -> Option<Result<Number, Error>> {
    match (receiver, name, arguments) {
        (Some(Value::Module("Integer")), "sqrt", [a]) => Some(a.integer_sqrt()),
        (None, "Integer", [a]) => method(a, "to_i", &[]),
        (None, "Float", [a]) => method(a, "to_f", &[]),
        (None, "Rational", [a]) => method(a, "to_r", &[]),
        (None, "Rational", [a, b]) if a.as_integer().is_some() && b.as_integer().is_some() => {
            method(&method(a, "to_r", &[])?.ok()?, "/", std::slice::from_ref(b))
        }
        _ => None,
    }
}

pub(super) fn method(a: &Number, name: &str, arguments: &[Number]) -> Option<Result<Number, Error>> {
    let rounding = match name {
        "round" => Some(Rounding::HalfUp),
        "floor" => Some(Rounding::Floor),
        "ceil" => Some(Rounding::Ceil),
        "truncate" => Some(Rounding::Truncate),
        _ => None,
    };
    Some(match (name, arguments) {
        (_, []) if rounding.is_some() => a.round(0, rounding?, SIZE),
        (_, [Number::Int(digits)]) if rounding.is_some() => a.round(i32::try_from(*digits).ok()?, rounding?, SIZE),
        ("-@", []) => Ok(a.neg()),
        ("+@", []) => Ok(a.clone()),
        ("~", []) => a.not(),
        ("abs" | "magnitude", []) => Ok(a.abs()),
        ("to_i", []) => a.to_integer(),
        ("to_f", []) => Ok(a.to_f64().into()),
        ("to_r", []) => a.to_rational().map(|rational| rational.into_owned().into()),
        ("succ" | "pred", []) => {
            a.as_integer()?;
            a.binary(
                if name == "succ" { BinaryOp::from_name("+")? } else { BinaryOp::from_name("-")? },
                &1.into(),
                SIZE,
            )
        }
        ("bit_length", []) => Ok((big::bit_length(&*a.as_integer()?) as i64).into()),
        ("div", [b]) => a.floor_div(b),
        ("fdiv", [b]) => Ok(a.fdiv(b).into()),
        ("modulo", [_]) => return method(a, "%", arguments),
        ("pow", [_]) => return a.as_integer().and_then(|_| method(a, "**", arguments)),
        ("pow", [exponent, modulus]) if !exponent.is_negative() => {
            let (exponent, modulus) = (exponent.as_integer()?, modulus.as_integer()?);
            // Each bit of the exponent costs a multiplication.
            let work = SIZE.check(exponent.bits().saturating_mul(modulus.bits() / 16));
            let base = a.as_integer()?;
            work.and_then(|()| big::pow_mod(&base, &exponent, &modulus)).map(Number::from)
        }
        ("gcd", [b]) => Ok(big::gcd(&*a.as_integer()?, &*b.as_integer()?).into()),
        ("lcm", [b]) if a.is_zero() || b.is_zero() => a.as_integer().and(b.as_integer()).map(|_| Ok(0.into()))?,
        ("lcm", [b]) => {
            let part = &*a.as_integer()? / big::gcd(&*a.as_integer()?, &*b.as_integer()?);
            method(&part.into(), "*", arguments)?.map(|product| product.abs())
        }
        (_, [b]) => a.binary(BinaryOp::from_name(name)?, b, SIZE),
        _ => return None,
    })
}
