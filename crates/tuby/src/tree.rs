//! The tree that the parser builds, and its form as s-expressions.

use std::{fmt, ops::Range, slice::from_ref};

use vernacular_numeric::Number;

/// A file, or the inside of an `impl`.
pub struct Scope<'a> {
    /// The parameters, and then the other locals.
    pub locals: Vec<&'a str>,
    pub parameters: usize,
    pub body: Vec<Node<'a>>,
    /// Where an error about the whole of it points.
    pub range: Range<usize>,
    pub end_line: i32,
}

pub struct Node<'a> {
    pub form: Form<'a>,
    pub line: i32,
    /// How many levels there are from here down.
    pub height: usize,
    /// Whether running it may change a local.
    pub assigns: bool,
}

/// A local's name, and its place in [`Scope::locals`].
#[derive(Clone, Copy)]
pub struct Local<'a>(pub &'a str, pub usize);

pub enum Form<'a> {
    Nil,
    Bool(bool),
    /// An integer or a float.
    Number(Number),
    Local(Local<'a>),
    /// A path from the top level.
    Constant(Vec<&'a str>),
    Assign(Local<'a>, Box<Node<'a>>),
    Negate(Box<Node<'a>>),
    Binary(&'a str, Box<[Node<'a>; 2]>),
    Call {
        receiver: Option<Box<Node<'a>>>,
        name: &'a str,
        arguments: Vec<Node<'a>>,
    },
    If {
        condition: Box<Node<'a>>,
        then: Vec<Node<'a>>,
        otherwise: Vec<Node<'a>>,
    },
    While {
        condition: Box<Node<'a>>,
        body: Vec<Node<'a>>,
    },
    Impl {
        module: Vec<&'a str>,
        name: &'a str,
        scope: Box<Scope<'a>>,
    },
}

impl<'a> Node<'a> {
    pub fn new(form: Form<'a>, line: i32) -> Self {
        let children = || form.children().into_iter().flatten();
        let height = 1 + children().map(|child| child.height).max().unwrap_or(0);
        let assigns = matches!(form, Form::Assign(..)) || children().any(|child| child.assigns);
        Self { form, line, height, assigns }
    }
}

impl<'a> Form<'a> {
    fn children(&self) -> [&[Node<'a>]; 3] {
        match self {
            Self::Nil | Self::Bool(_) | Self::Number(_) | Self::Local(_) | Self::Constant(_) => [&[], &[], &[]],
            Self::Assign(_, value) | Self::Negate(value) => [from_ref::<Node>(value), &[], &[]],
            Self::Binary(_, operands) => [&operands[..], &[], &[]],
            Self::Call { receiver, arguments, .. } => [receiver.as_deref().map_or(&[], from_ref), arguments, &[]],
            Self::If { condition, then, otherwise } => [from_ref::<Node>(condition), then, otherwise],
            Self::While { condition, body } => [from_ref::<Node>(condition), body, &[]],
            Self::Impl { scope, .. } => [&scope.body, &[], &[]],
        }
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let each = |out: &mut fmt::Formatter, nodes: &[Node]| nodes.iter().try_for_each(|node| write!(out, " {node}"));
        match &self.form {
            Form::Nil => return write!(out, "nil"),
            Form::Bool(truth) => return write!(out, "{truth}"),
            Form::Number(number) => return write!(out, "{number}"),
            Form::Local(Local(name, _)) => return write!(out, "{name}"),
            Form::Constant(path) => return write!(out, "{}", path.join("::")),
            Form::If { condition, then, otherwise } => {
                write!(out, "(if {condition} (then")?;
                each(out, then)?;
                write!(out, ") (else")?;
                return each(out, otherwise).and_then(|()| write!(out, "))"));
            }
            Form::Assign(Local(name, _), _) => write!(out, "(= {name}"),
            Form::Negate(_) => write!(out, "(-"),
            Form::Binary(operator, _) => write!(out, "({operator}"),
            Form::Call { receiver, name, .. } => {
                write!(out, "({} {name}", if receiver.is_some() { "send" } else { "call" })
            }
            Form::While { .. } => write!(out, "(while"),
            Form::Impl { module, name, scope } => {
                write!(out, "(impl {}::{name} ({})", module.join("::"), scope.locals[..scope.parameters].join(" "))
            }
        }?;
        self.form.children().into_iter().try_for_each(|nodes| each(out, nodes))?;
        write!(out, ")")
    }
}
