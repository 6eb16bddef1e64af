//! The parser of types, for annotations and for the method types of RBS comments.

use super::{Test, Type};
use crate::Problem;
use crate::names::is_word;

const MAX_DEPTH: usize = 32;

/// The parameters and result of `(A, ?B, *C, k: D, **E) -> F`.
#[derive(Debug, Default)]
pub(crate) struct MethodType {
    pub positional: Vec<Type>,
    pub rest: Option<Type>,
    pub keywords: Vec<(String, Type)>,
    pub keyword_rest: Option<Type>,
    /// `(?)`, which says nothing of the parameters.
    pub any_parameters: bool,
    pub returns: Option<Type>,
}

/// The type that starts at an offset, and its end. One that cannot be checked is an error.
pub(crate) fn parse_annotation(text: &str, at: usize) -> Result<(Type, usize), Problem> {
    let mut parser = Parser { text, at, depth: 0, variables: None };
    Ok((parser.spelled(Parser::union)?, parser.at))
}

/// The method type that is all of a text, or `None` if it has overloads. `variables` are the generics in scope.
pub(crate) fn parse_method_type(text: &str, variables: &[&str]) -> Result<Option<MethodType>, Problem> {
    let mut parser = Parser { text, at: 0, depth: 0, variables: Some(variables.to_vec()) };
    if parser.eat("[") {
        parser.list("]", Parser::variable)?;
    }
    let method = parser.callable()?;
    match parser.next_token() {
        "" => Ok(Some(method)),
        rest if rest.starts_with('|') => Ok(None),
        _ => Err(parser.unexpected()),
    }
}

pub(crate) fn malformed(text: &str, at: usize) -> Problem {
    let found = text[at..].chars().next().filter(|c| !c.is_whitespace());
    let message = found.map_or("a type is missing or cut short".into(), |c| format!("unexpected `{c}` in a type"));
    Problem::new(at..at + 1, message).help("types look like `Integer`, `A::B`, `A | B`, `A?`, `nil` or `Array[A]`")
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// The type variables, in an RBS comment. There, what cannot be checked passes.
    variables: Option<Vec<&'a str>>,
}

impl<'a> Parser<'a> {
    /// The text from the next token on. Line breaks are skipped only within brackets and comments.
    fn next_token(&self) -> &'a str {
        let rest = &self.text[self.at..];
        if self.depth > 0 || self.variables.is_some() {
            rest.trim_start()
        } else {
            rest.trim_start_matches([' ', '\t'])
        }
    }

    fn skip_space(&mut self) {
        self.at = self.text.len() - self.next_token().len();
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.next_token().strip_prefix(token);
        rest.inspect(|rest| self.at = self.text.len() - rest.len()).is_some()
    }

    /// Like `eat`, with no space before the token.
    fn eat_adjacent(&mut self, token: &str) -> bool {
        self.text[self.at..].starts_with(token) && self.eat(token)
    }

    fn expect(&mut self, token: &str) -> Result<(), Problem> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> Problem {
        malformed(self.text, self.text.len() - self.next_token().len())
    }

    fn word(&mut self) -> &'a str {
        let start = self.at;
        self.at += self.text[start..].bytes().take_while(|&byte| is_word(byte)).count();
        &self.text[start..self.at]
    }

    fn spelled(&mut self, parse: fn(&mut Self) -> Result<Test, Problem>) -> Result<Type, Problem> {
        let start = self.at;
        let test = parse(self)?;
        Ok(Type { test, spelling: self.text[start..self.at].split_whitespace().collect::<Vec<_>>().join(" ") })
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Problem>) -> Result<T, Problem> {
        if self.depth == MAX_DEPTH {
            return Err(Problem::new(
                self.at..self.at,
                format!("a type is nested past the limit of {MAX_DEPTH} levels"),
            ));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Items with commas between them, up to a closing bracket.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        self.nested(|parser| {
            let mut items = Vec::new();
            while !parser.eat(close) {
                items.push(item(parser)?);
                if !parser.eat(",") {
                    parser.expect(close)?;
                    break;
                }
            }
            Ok(items)
        })
    }

    fn separated(&mut self, by: &str, item: fn(&mut Self) -> Result<Test, Problem>) -> Result<Vec<Test>, Problem> {
        let mut items = vec![item(self)?];
        while self.eat(by) {
            self.at = self.text.len() - self.text[self.at..].trim_start().len();
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn union(&mut self) -> Result<Test, Problem> {
        self.separated("|", |parser| parser.separated("&", Self::optional).map(Test::all_of)).map(Test::any_of)
    }

    /// A union in which `|` before a parameter list starts an overload.
    fn result(&mut self) -> Result<Test, Problem> {
        let start = self.at;
        self.union().or_else(|problem| {
            self.at = start;
            self.optional().map_err(|_| problem)
        })
    }

    fn optional(&mut self) -> Result<Test, Problem> {
        let test = self.primary()?;
        Ok(if self.eat_adjacent("?") { Test::any_of(vec![test, Test::core("NilClass")]) } else { test })
    }

    fn primary(&mut self) -> Result<Test, Problem> {
        self.skip_space();
        let start = self.at;
        let bytes = &self.text.as_bytes()[start..];
        match bytes {
            [b'(', ..] => {
                self.at += 1;
                let test = self.nested(|parser| parser.union().and_then(|test| parser.expect(")").map(|()| test)))?;
                if self.next_token().starts_with(['-', '{']) && self.variables.is_some() {
                    return Err(self.unexpected());
                }
                Ok(test)
            }
            [b'[', ..] => {
                self.at += 1;
                self.list("]", Self::union).map(Test::Tuple)
            }
            [b'^', ..] => {
                self.at += 1;
                self.nested(Self::callable).map(|_| Test::core("Proc"))
            }
            [b'{', ..] if self.variables.is_some() => {
                self.at += 1;
                self.list("}", Self::field).map(|_| Test::core("Hash"))
            }
            [b':', b':', ..] => self.named(),
            [b':', quote @ (b'"' | b'\''), ..] | [quote @ (b'"' | b'\''), ..] => {
                let open = start + usize::from(bytes[0] == b':') + 1;
                let len = self.text[open..].find([char::from(*quote), '\\', '#', '\n']).unwrap_or(0);
                self.at = open + len;
                if !self.eat_adjacent(&self.text[open - 1..open]) {
                    return Err(self.unexpected());
                }
                Ok(Test::Literal(self.text[start..self.at].into()))
            }
            [b':', next, ..] | [b'-', next @ b'0'..=b'9', ..] | [next @ b'0'..=b'9', ..] if is_word(*next) => {
                self.at += 1;
                self.word();
                Ok(Test::Literal(self.text[start..self.at].into()))
            }
            _ => self.named(),
        }
    }

    /// `A::B`, with the last part of it.
    fn path(&mut self) -> Result<(&'a str, &'a str), Problem> {
        self.skip_space();
        let start = self.at;
        self.eat("::");
        loop {
            let name = self.word();
            if name.is_empty() {
                return Err(malformed(self.text, self.at));
            }
            if !self.eat_adjacent("::") {
                return Ok((&self.text[start..self.at], name));
            }
        }
    }

    fn named(&mut self) -> Result<Test, Problem> {
        let start = self.at;
        let (path, name) = self.path()?;
        let end = self.at;
        let mut arguments = if self.eat_adjacent("[") { self.list("]", Self::union)? } else { Vec::new() };
        let is_checked = arguments.iter().any(|argument| *argument != Test::Anything);
        let is_variable = |variables: &Vec<&str>| {
            variables.contains(&path) || matches!(path.as_bytes(), [b'A'..=b'Z'] | [b'A'..=b'Z', b'0'..=b'9'])
        };
        Ok(match (path.trim_start_matches("::"), arguments.len()) {
            ("nil", 0) => Test::core("NilClass"),
            ("true", 0) => Test::core("TrueClass"),
            ("false", 0) => Test::core("FalseClass"),
            ("bool", 0) => Test::AnyOf(vec![Test::core("TrueClass"), Test::core("FalseClass")]),
            ("untyped" | "void" | "top" | "boolish", 0) => Test::Anything,
            ("singleton", 0) if self.eat_adjacent("(") => {
                let (class, _) = self.path()?;
                self.expect(")")?;
                Test::Singleton(class.into())
            }
            ("Array" | "Set", 1) if is_checked => Test::Each(path.into(), Box::new(arguments.remove(0))),
            ("Hash", 2) if is_checked => Test::Hash(path.into(), Box::new((arguments.remove(0), arguments.remove(0)))),
            ("Array" | "Set", 2..) | ("Hash", 1 | 3..) => {
                return Err(Problem::new(
                    start..self.at,
                    format!("the type `{name}` has the wrong number of arguments"),
                )
                .help("write `Array[A]`, `Set[A]` or `Hash[K, V]`; for a pair, `[A, B]`"));
            }
            _ if self.variables.as_ref().is_some_and(is_variable) => Test::Anything,
            _ if name.starts_with(char::is_uppercase) => Test::Instance(path.into()),
            _ if self.variables.is_some() => Test::Anything,
            _ => {
                return Err(Problem::new(start..end, format!("the type `{path}` cannot be checked at run time"))
                    .help("name a class or module, such as `Integer`, or write `untyped`"));
            }
        })
    }

    /// `key: Type` in a record.
    fn field(&mut self) -> Result<Test, Problem> {
        self.eat("?");
        if self.label().is_none() {
            self.primary()?;
            self.expect("=>")?;
        }
        self.union()
    }

    fn label(&mut self) -> Option<&'a str> {
        self.skip_space();
        let start = self.at;
        let name = self.word();
        if !name.is_empty() && !self.text[self.at..].starts_with("::") && self.eat_adjacent(":") {
            return Some(name);
        }
        self.at = start;
        None
    }

    /// `T`, or `T < Bound`.
    fn variable(&mut self) -> Result<(), Problem> {
        let (name, _) = self.path()?;
        self.variables.get_or_insert_default().push(name);
        if self.eat("<") { self.union().map(drop) } else { Ok(()) }
    }

    /// `(parameters) { block } -> result`.
    fn callable(&mut self) -> Result<MethodType, Problem> {
        let mut method = MethodType::default();
        if self.eat("(?)") {
            method.any_parameters = true;
        } else if self.eat("(") {
            self.list(")", |parser| parser.parameter(&mut method))?;
        }
        if self.eat("[") {
            self.list("]", Self::field)?;
        }
        if self.eat("?{") || self.eat("{") {
            self.nested(Self::callable)?;
            self.expect("}")?;
        }
        self.expect("->")?;
        method.returns = Some(self.spelled(if self.depth == 0 { Self::result } else { Self::optional })?);
        Ok(method)
    }

    fn parameter(&mut self, method: &mut MethodType) -> Result<(), Problem> {
        if self.eat("**") {
            method.keyword_rest = Some(self.spelled(Self::union)?);
        } else if self.eat("*") {
            method.rest = Some(self.spelled(Self::union)?);
        } else {
            self.eat("?");
            match self.label() {
                Some(name) => method.keywords.push((name.into(), self.spelled(Self::union)?)),
                None => method.positional.push(self.spelled(Self::union)?),
            }
        }
        self.skip_space();
        self.word();
        Ok(())
    }
}
