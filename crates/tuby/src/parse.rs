//! The parser. Operators bind as Ruby's do.
//!
//! ```text
//! file        = { impl | expression }                         with a newline or `;` between them
//! impl        = "impl" path "::" name "(" names ")" block
//! block       = "{" { expression } "}"
//! expression  = name "=" expression | "-" expression | expression operator expression | operand { "." call }
//! operand     = number | "nil" | "true" | "false" | name | call | path [ "::" call ] | "(" expression ")"
//!             | "if" expression block [ "else" ( if | block ) ] | "while" expression block
//! call        = name "(" expressions ")"                      after a dot, the parentheses are optional
//! ```

use std::{collections::HashMap, mem};

use vernacular_numeric::{Number, parse as numbers};

use crate::token::{Kind, Token};
use crate::tree::{Form, Local, Node, Scope};
use crate::{Error, MAX_DEPTH, Result, fold};

/// Binds more tightly than `*`, and less so than `**`.
const NEGATION: u8 = 5;

/// How tightly an operator binds its left operand, and its right one.
fn binding(operator: &str) -> Option<(u8, u8)> {
    Some(match operator {
        "==" | "!=" => (1, 2),
        "<" | "<=" | ">" | ">=" => (2, 3),
        "+" | "-" => (3, 4),
        "*" | "/" | "%" => (4, 5),
        "**" => (6, 6),
        _ => return None,
    })
}

pub fn file<'a>(tokens: &[Token<'a>]) -> Result<Scope<'a>> {
    let mut parser = Parser { tokens, locals: HashMap::new(), depth: 0, in_parentheses: false };
    let body = parser
        .statements(|parser| if parser.peek().text == "impl" { parser.definition() } else { parser.expression(0) })?;
    match parser.peek() {
        Token { kind: Kind::End, .. } => Ok(scope(parser.locals, 0, body, tokens[0], 1)),
        brace => Err(Error::new(brace.range(), "this `}` closes nothing", "remove it")),
    }
}

fn scope<'a>(
    locals: HashMap<&'a str, usize>,
    parameters: usize,
    body: Vec<Node<'a>>,
    at: Token,
    end_line: i32,
) -> Scope<'a> {
    let mut names = vec![""; locals.len()];
    locals.into_iter().for_each(|(name, index)| names[index] = name);
    Scope { locals: names, parameters, body, range: at.range(), end_line }
}

struct Parser<'t, 'a> {
    /// Those that are left. The last is never taken.
    tokens: &'t [Token<'a>],
    locals: HashMap<&'a str, usize>,
    depth: usize,
    /// There, a newline does not end an expression.
    in_parentheses: bool,
}

impl<'a> Parser<'_, 'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[0]
    }

    fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.tokens = &self.tokens[usize::from(token.kind != Kind::End)..];
        if self.in_parentheses {
            self.skip_newlines();
        }
        token
    }

    fn skip_newlines(&mut self) {
        while self.peek().kind == Kind::Newline {
            self.tokens = &self.tokens[1..];
        }
    }

    fn accept(&mut self, text: &str) -> bool {
        (self.peek().text == text).then(|| self.take()).is_some()
    }

    fn unexpected(&self, wanted: &str, help: &str) -> Error {
        let token = self.peek();
        let found = match token.kind {
            Kind::End => "the end of the file".into(),
            Kind::Newline => "the end of the line".into(),
            _ => format!("`{}`", token.text),
        };
        Error::new(token.range(), format!("expected {wanted}, found {found}"), help)
    }

    fn expect(&mut self, kind: Kind, wanted: &str, help: &str) -> Result<Token<'a>> {
        if self.peek().kind == kind { Ok(self.take()) } else { Err(self.unexpected(wanted, help)) }
    }

    /// Parses what stands between a pair of brackets. It also gives the line of the closing one.
    fn enclosed<T>(
        &mut self,
        [open, close]: [&str; 2],
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, i32)> {
        if self.peek().text != open {
            return Err(self.unexpected(&format!("`{open}`"), &format!("add `{open}` before this")));
        }
        let outside = mem::replace(&mut self.in_parentheses, open == "(");
        let opener = self.take();
        let content = inside(self)?;
        self.in_parentheses = outside;
        match self.peek() {
            token if token.text == close => Ok((content, self.take().line)),
            Token { kind: Kind::End, .. } => {
                Err(Error::new(opener.range(), format!("this `{open}` is never closed"), format!("add `{close}`")))
            }
            _ => Err(self.unexpected(&format!("`{close}`"), &format!("close the `{open}` of line {}", opener.line))),
        }
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = |parser: &mut Self| {
            let mut items = Vec::new();
            while parser.peek().text != ")" && (items.is_empty() || parser.accept(",") && parser.peek().text != ")") {
                items.push(item(parser)?);
            }
            Ok(items)
        };
        Ok(self.enclosed(["(", ")"], items)?.0)
    }

    fn statements(&mut self, statement: fn(&mut Self) -> Result<Node<'a>>) -> Result<Vec<Node<'a>>> {
        let mut body = Vec::new();
        loop {
            while self.accept("\n") || self.accept(";") {}
            if matches!(self.peek().text, "}" | "") {
                return Ok(body);
            }
            body.push(statement(self)?);
            if !matches!(self.peek().text, "\n" | ";" | "}" | "") {
                return Err(self.unexpected("the end of the statement", "add an operator, a `;` or a line break"));
            }
        }
    }

    fn block(&mut self) -> Result<(Vec<Node<'a>>, i32)> {
        self.skip_newlines();
        self.enclosed(["{", "}"], |parser| parser.statements(|parser| parser.expression(0)))
    }

    fn definition(&mut self) -> Result<Node<'a>> {
        const HELP: &str = "write `impl Module::name(parameters) { ... }`";
        let keyword = self.take();
        let first = self.expect(Kind::Constant, "a module's name", HELP)?;
        let (module, has_name) = self.path(first)?;
        if !has_name {
            return Err(self.unexpected("`::`", HELP));
        }
        let name = self.expect(Kind::Name, "a function's name", HELP)?;
        let outer = mem::take(&mut self.locals);
        let parameters = self.list(|parser| {
            let parameter = parser.expect(Kind::Name, "a parameter's name", HELP)?;
            if parser.locals.contains_key(parameter.text) {
                return Err(Error::new(parameter.range(), "two parameters have this name", "rename one"));
            }
            Ok(parser.declare(parameter.text))
        })?;
        let (body, end_line) = self.block()?;
        let scope = Box::new(scope(mem::replace(&mut self.locals, outer), parameters.len(), body, name, end_line));
        node(Form::Impl { module, name: name.text, scope }, keyword)
    }

    /// The constants of `A::B`, and whether a `::` that something else follows has been taken too.
    fn path(&mut self, first: Token<'a>) -> Result<(Vec<&'a str>, bool)> {
        let mut path = vec![first.text];
        while self.accept("::") {
            if self.peek().kind != Kind::Constant {
                return Ok((path, true));
            }
            path.push(self.take().text);
            // Each part of an `impl`'s path is printed with all those before it.
            if path.len() > MAX_DEPTH {
                return Err(too_deep(first));
            }
        }
        Ok((path, false))
    }

    fn declare(&mut self, name: &'a str) -> Local<'a> {
        let next = self.locals.len();
        Local(name, *self.locals.entry(name).or_insert(next))
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Node<'a>>) -> Result<Node<'a>> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep(self.peek()));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// An expression whose operators bind at least this tightly.
    fn expression(&mut self, least: u8) -> Result<Node<'a>> {
        self.skip_newlines();
        let mut left = self.nested(Self::operand)?;
        loop {
            let token = self.peek();
            left = match binding(token.text) {
                _ if self.accept(".") => self.method_call(left)?,
                Some((on_left, on_right)) if on_left >= least => {
                    self.take();
                    let right = self.nested(|parser| parser.expression(on_right))?;
                    node(fold::binary(token.text, left, right), token)?
                }
                _ => return Ok(left),
            };
        }
    }

    fn operand(&mut self) -> Result<Node<'a>> {
        let token = match (self.peek().kind, self.peek().text) {
            (_, "(") => return Ok(self.enclosed(["(", ")"], |parser| parser.expression(0))?.0),
            (_, "impl") => {
                return Err(Error::new(self.peek().range(), "an `impl` cannot be nested", "move it to the top level"));
            }
            (Kind::Number | Kind::Name | Kind::Constant, _) | (_, "-" | "nil" | "true" | "false" | "if" | "while") => {
                self.take()
            }
            _ => return Err(self.unexpected("an expression", "write a number, a variable or a call")),
        };
        let form = match (token.kind, token.text) {
            (Kind::Number, _) => Form::Number(number(token)?),
            (Kind::Name, _) => self.named(token)?,
            (Kind::Constant, _) => match self.path(token)? {
                (path, true) => return self.method_call(Node::new(Form::Constant(path), token.line)),
                (path, false) => Form::Constant(path),
            },
            // As in Ruby, `-2.abs` is 2 and `-2 ** 2` is -4.
            (_, "-")
                if self.peek().kind == Kind::Number
                    && self.peek().start == token.start + 1
                    && self.tokens[1].text == "." =>
            {
                Form::Number(number(self.take())?.neg())
            }
            (_, "-") => fold::negate(self.expression(NEGATION)?),
            (_, "if") => self.conditional()?,
            (_, "while") => Form::While { condition: Box::new(self.expression(0)?), body: self.block()?.0 },
            (_, "nil") => Form::Nil,
            (_, truth) => Form::Bool(truth == "true"),
        };
        node(form, token)
    }

    fn named(&mut self, token: Token<'a>) -> Result<Form<'a>> {
        let name = token.text;
        if self.peek().text == "(" {
            return Ok(Form::Call { receiver: None, name, arguments: self.list(|parser| parser.expression(0))? });
        }
        if self.accept("=") {
            let value = Box::new(self.expression(0)?);
            return Ok(Form::Assign(self.declare(name), value));
        }
        let help = || format!("assign it first, or write `{name}(...)` to call a function");
        let index = self
            .locals
            .get(name)
            .ok_or_else(|| Error::new(token.range(), format!("unknown variable `{name}`"), help()))?;
        Ok(Form::Local(Local(name, *index)))
    }

    fn method_call(&mut self, receiver: Node<'a>) -> Result<Node<'a>> {
        let name = self.expect(Kind::Name, "a method's name", "write `receiver.name(arguments)`")?;
        let arguments = if self.peek().text == "(" { self.list(|parser| parser.expression(0))? } else { Vec::new() };
        node(Form::Call { receiver: Some(Box::new(receiver)), name: name.text, arguments }, name)
    }

    fn conditional(&mut self) -> Result<Form<'a>> {
        let (condition, then) = (Box::new(self.expression(0)?), self.block()?.0);
        let after = self.tokens;
        self.skip_newlines();
        let otherwise = if !self.accept("else") {
            self.tokens = after;
            Vec::new()
        } else if self.peek().text == "if" {
            vec![self.nested(Self::operand)?]
        } else {
            self.block()?.0
        };
        Ok(Form::If { condition, then, otherwise })
    }
}

fn node<'a>(form: Form<'a>, token: Token) -> Result<Node<'a>> {
    Some(Node::new(form, token.line)).filter(|node| node.height <= MAX_DEPTH).ok_or_else(|| too_deep(token))
}

fn too_deep(token: Token) -> Error {
    Error::new(token.range(), format!("the code is nested past the limit of {MAX_DEPTH} levels"), "split it up")
}

fn number(token: Token) -> Result<Number> {
    let text = token.text.as_bytes();
    let float = || numbers::float(text).filter(|_| token.text.contains(['.', 'e', 'E'])).map(Number::Float);
    let invalid =
        || Error::new(token.range(), format!("`{}` is not a number", token.text), "write one such as `42` or `1.5e3`");
    numbers::integer(text, None).or_else(float).ok_or_else(invalid)
}
