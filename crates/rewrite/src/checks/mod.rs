//! The Ruby that checks a method's arguments and result.
//!
//! On the common path it is `Class === value` and a branch, which a JIT folds away when it knows the class. It calls
//! nothing on `self` or the value, which may be a `BasicObject`, and it adds no line.

mod exits;

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::scan::{Annotation, Parameter, ParameterKind, Quoting, Signature, is_keyword};
use crate::types::{Test, Type};
use crate::{Edit, Problem, Source};
use exits::{Body, Extent, Return};

/// What to check in one method.
pub(crate) struct MethodChecks<'s> {
    pub signature: &'s Signature,
    /// The return annotation, which the body comes after.
    pub annotation: Option<&'s Annotation>,
    pub parameters: Vec<(&'s Parameter, &'s Type)>,
    pub returns: Option<&'s Type>,
}

impl MethodChecks<'_> {
    pub fn header(&self) -> Range<usize> {
        self.signature.keyword..self.annotation.map_or(self.signature.header_end, |annotation| annotation.range.end)
    }

    /// `= Type` is spelled like an endless method, but is none.
    fn is_endless(&self) -> bool {
        self.signature.is_endless && (self.annotation.is_none() || self.signature.returns.is_some())
    }
}

/// Writes the checks for the methods of one file.
pub(crate) struct Checker<'s, 'a> {
    source: &'s Source<'a>,
    /// The start of the names of temporaries. The file has no such text.
    prefix: String,
    bodies: OnceCell<Result<FxHashMap<usize, Body>, Problem>>,
}

impl<'s, 'a> Checker<'s, 'a> {
    pub fn new(source: &'s Source<'a>) -> Self {
        let taken = |prefix: &str| {
            ["result", "invalid", "item"].iter().any(|name| source.text().contains(&format!("{prefix}{name}")))
        };
        let mut prefix = String::from("__");
        while taken(&prefix) {
            prefix = prefix.repeat(2);
        }
        Self { source, prefix, bodies: OnceCell::new() }
    }

    /// The edit that takes an annotation out, and leaves its line breaks.
    pub fn removal(&self, annotation: &Annotation) -> Edit {
        let breaks = crate::lines::count_breaks(&self.source.text()[annotation.range.clone()]);
        let padding = if breaks == 0 { String::new() } else { format!(" \\{}", self.source.newline()).repeat(breaks) };
        Edit::replace(annotation.range.clone(), padding)
    }

    pub fn edits(&self, method: &MethodChecks) -> Result<Vec<Edit>, Problem> {
        let writer = Writer { prefix: &self.prefix, in_basic_object: method.signature.in_basic_object };
        let mut opening = Vec::new();
        for (parameter, wanted) in method.parameters.iter().filter(|(_, wanted)| wanted.test != Test::Anything) {
            opening.push(writer.parameter(parameter.kind, &self.source.text()[parameter.name.clone()], wanted));
        }
        let returns = method.returns.filter(|wanted| wanted.test != Test::Anything);
        let header = method.header();
        if opening.is_empty() && returns.is_none() {
            return Ok(Vec::new());
        }
        // The usual method with typed parameters needs nothing at its end, and so no parse.
        let may_have_clauses = self.source.scan.last_clause.is_some_and(|clause| clause > header.end);
        if returns.is_none() && !method.is_endless() && !may_have_clauses {
            return Ok(vec![self.open_body(header.end, &opening.join("; "))]);
        }

        let plain = method.signature.plain_end.filter(|_| !method.is_endless());
        let plain = plain.map(|end| Body { extent: Extent::UpTo(end), has_clauses: false, returns: Vec::new() });
        debug_assert!(
            plain.as_ref().is_none_or(|plain| self.body(&header).is_err() || self.body(&header) == Ok(plain))
        );
        let body = plain.as_ref().map_or_else(|| self.body(&header), Ok)?;
        let mut edits = Vec::new();
        let mut closing = None;
        if let Some(wanted) = returns {
            let deferred = body.returns.iter().any(|exit| exit.is_guarded);
            edits.extend(body.returns.iter().flat_map(|exit| writer.exit(exit, wanted, deferred)));
            let (open, close) = writer.result(wanted, deferred);
            opening.push(open);
            closing = Some(close);
        } else if body.has_clauses {
            opening.push("begin".into());
            closing = Some("end".into());
        }
        let opening = opening.join("; ");
        match &body.extent {
            Extent::UpTo(end) => {
                edits.insert(0, self.open_body(header.end, &opening));
                edits.extend(closing.map(|closing| Edit::insert(*end, format!("{closing}; "))));
            }
            Extent::Endless(body) => {
                edits.push(Edit::insert(body.start, format!("({opening}; ")));
                edits.push(Edit::insert(body.end, closing.map_or(")".into(), |closing| format!("; {closing})"))));
            }
        }
        Ok(edits)
    }

    fn body(&self, header: &Range<usize>) -> Result<&Body, Problem> {
        let bodies = self.bodies.get_or_init(|| exits::bodies(self.source)).as_ref().map_err(Problem::clone)?;
        bodies.get(&header.start).ok_or_else(|| Problem::new(header.clone(), "this is not a method's header"))
    }

    fn open_body(&self, at: usize, code: &str) -> Edit {
        let ends = self.source.is_line_end(at) || self.source.text()[at..].trim_start().starts_with([';', '#']);
        Edit::insert(at, format!("; {code}{}", if ends { "" } else { ";" }))
    }
}

struct Writer<'a> {
    prefix: &'a str,
    in_basic_object: bool,
}

impl Writer<'_> {
    fn parameter(&self, kind: ParameterKind, name: &str, wanted: &Type) -> String {
        let check = |value: &str| {
            format!("{} unless {}", raise("ArgumentError", "type", wanted, value), self.test(&wanted.test, value, 0))
        };
        let item = format!("{}item", self.prefix);
        match kind {
            ParameterKind::Rest => format!("{name}.each {{ |{item}| {} }} && nil", check(&item)),
            ParameterKind::KeywordRest => format!("{name}.each_value {{ |{item}| {} }} && nil", check(&item)),
            _ if is_keyword(name.as_bytes()) => check(&format!("::Kernel.binding.local_variable_get(:{name})")),
            _ => check(name),
        }
    }

    /// The code before and after a body. When `deferred`, a bad value sets a flag, and an `ensure` around the whole
    /// body raises, where no `rescue` of the method's own can catch it.
    fn result(&self, wanted: &Type, deferred: bool) -> (String, String) {
        let (result, invalid, test, raise) = self.result_parts(wanted);
        if deferred {
            let close = format!("end; {invalid} = !({test}); {result}; ensure {raise} if {invalid}; end");
            (format!("{invalid} = false; begin {result} = begin"), close)
        } else {
            (format!("{result} = begin"), format!("end; {raise} unless {test}; {result}"))
        }
    }

    /// The `return` is always under a condition, because Ruby refuses to assign a body that can only return.
    fn exit(&self, exit: &Return, wanted: &Type, deferred: bool) -> Vec<Edit> {
        let (result, invalid, test, raise) = self.result_parts(wanted);
        let leave = match deferred {
            true => format!("{invalid} = !({test}); return {result} if true"),
            false => format!("return {result} if {test}; {raise}"),
        };
        let Some(value) = &exit.value else {
            return vec![Edit::replace(exit.keyword.clone(), format!("({result} = nil; {leave})"))];
        };
        let (open, close) = exit.brackets;
        vec![
            Edit::replace(exit.keyword.clone(), format!("({result} =")),
            Edit::insert(value.start, format!("{}{open}", if value.start == exit.keyword.end { " " } else { "" })),
            Edit::insert(value.end, format!("{close}; {leave})")),
        ]
    }

    fn result_parts(&self, wanted: &Type) -> (String, String, String, String) {
        let result = format!("{}result", self.prefix);
        let (test, raise) =
            (self.test(&wanted.test, &result, 0), raise("RuntimeError", "return value", wanted, &result));
        (result, format!("{}invalid", self.prefix), test, raise)
    }

    /// A path, looked up as the user's own code there would look it up.
    fn constant(&self, path: &str) -> String {
        let may_be_hidden = self.in_basic_object && !path.starts_with("::");
        if may_be_hidden { format!("(defined?({path}) ? {path} : ::{path})") } else { path.into() }
    }

    /// Code that is true if a value passes. `depth` keeps the parameters of nested blocks apart.
    fn test(&self, test: &Test, value: &str, depth: usize) -> String {
        let item = |offset: usize| format!("{}item{}", self.prefix, depth + offset);
        let operand = |test: &Test, value: &str, depth| match test {
            Test::AnyOf(_) => format!("({})", self.test(test, value, depth)),
            _ => self.test(test, value, depth),
        };
        match test {
            Test::Anything => "true".into(),
            Test::Instance(path) => format!("{} === {value}", self.constant(path)),
            Test::Singleton(path) => format!("::Module === {value} && {value} <= {}", self.constant(path)),
            Test::Literal(literal) => format!("{literal}.eql?({value})"),
            Test::Each(path, inner) => {
                let all = match &**inner {
                    Test::Instance(path) => format!("all?({})", self.constant(path)),
                    _ => format!("all? {{ |{}| {} }}", item(1), self.test(inner, &item(1), depth + 1)),
                };
                format!("{} === {value} && {value}.{all}", self.constant(path))
            }
            Test::Hash(path, inner) => {
                let (key, item) = (item(1), item(2));
                let (keys, values) = (operand(&inner.0, &key, depth + 2), operand(&inner.1, &item, depth + 2));
                format!("{} === {value} && {value}.all? {{ |{key}, {item}| {keys} && {values} }}", self.constant(path))
            }
            Test::Tuple(tests) => {
                let each = tests
                    .iter()
                    .enumerate()
                    .map(|(at, test)| format!(" && {}", operand(test, &format!("{value}[{at}]"), depth)));
                format!("::Array === {value} && {value}.size == {}{}", tests.len(), each.collect::<String>())
            }
            Test::AnyOf(tests) => {
                tests.iter().map(|test| self.test(test, value, depth)).collect::<Vec<_>>().join(" || ")
            }
            Test::AllOf(tests) => tests.iter().map(|test| operand(test, value, depth)).collect::<Vec<_>>().join(" && "),
        }
    }
}

fn raise(class: &str, what: &str, wanted: &Type, value: &str) -> String {
    let wanted = Quoting::DOUBLE.escape(&wanted.spelling);
    let got = format!("::Kernel.instance_method(:class).bind_call({value})");
    format!("::Kernel.raise(::{class}, \"Invalid {what}, expected {wanted}, got #{{{got}}}\")")
}
