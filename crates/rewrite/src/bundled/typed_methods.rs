//! `def f(a : Integer) : String` becomes a method that checks its argument and its result.

use super::{contains, named};
use crate::checks::{Checker, MethodChecks};
use crate::scan::{Annotation, Parameter, ParameterKind};
use crate::types::Type;
use crate::{Edits, Modifier, Problem, Source, Syntax};

pub(crate) struct TypedParams;

impl Modifier for TypedParams {
    named!("typed_params");

    fn may_match(&self, bytes: &[u8]) -> bool {
        contains(bytes, "def") && has_loose_colon(bytes)
    }

    fn syntax(&self) -> Option<Syntax<'_>> {
        Some(Syntax::ParameterTypes)
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        let checker = Checker::new(source);
        for (signature, annotation) in source.signatures() {
            let typed = || signature.parameters.iter().filter_map(|p| Some((p, p.annotation.as_ref()?)));
            let mut method = MethodChecks { signature, annotation, parameters: Vec::new(), returns: None };
            for (parameter, annotation) in typed() {
                match parameter_type(parameter, annotation) {
                    Ok(wanted) => method.parameters.push((parameter, wanted)),
                    Err(problem) => edits.fail(problem),
                }
            }
            rewrite(&checker, &method, typed().map(|(_, annotation)| annotation), edits);
        }
    }
}

pub(crate) struct TypedReturns;

impl Modifier for TypedReturns {
    named!("typed_returns");

    fn may_match(&self, bytes: &[u8]) -> bool {
        let starts_type =
            |rest: &[u8]| rest.trim_ascii_start().first().is_some_and(|&b| b.is_ascii_uppercase() || b == b':');
        contains(bytes, "def")
            && (has_loose_colon(bytes) || memchr::memchr_iter(b'=', bytes).any(|at| starts_type(&bytes[at + 1..])))
    }

    fn syntax(&self) -> Option<Syntax<'_>> {
        Some(Syntax::ReturnTypes)
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        let checker = Checker::new(source);
        for (signature, annotation) in source.signatures() {
            match annotation.map(|annotation| annotation.parsed.as_ref()).transpose() {
                Ok(returns) => {
                    let method = MethodChecks { signature, annotation, parameters: Vec::new(), returns };
                    rewrite(&checker, &method, annotation.into_iter(), edits);
                }
                Err(problem) => edits.fail(problem.clone()),
            }
        }
    }
}

/// Whether some colon is neither part of `::` nor the end of a label, nor plainly the start of a symbol.
fn has_loose_colon(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b':', bytes).any(|at| {
        let before = at.checked_sub(1).map_or(b':', |before| bytes[before]);
        let after = bytes.get(at + 1).copied().unwrap_or(b' ');
        before != b':' && after != b':' && !after.is_ascii_lowercase() && !before.is_ascii_lowercase()
    })
}

fn parameter_type<'s>(parameter: &Parameter, annotation: &'s Annotation) -> Result<&'s Type, Problem> {
    if parameter.name.is_empty() {
        let help = match parameter.kind {
            ParameterKind::Positional => "give the whole argument a name, and take it apart in the body",
            _ => "give it a name, as in `*values : Integer`",
        };
        return Err(Problem::new(annotation.range.clone(), "a parameter with no name cannot have a type").help(help));
    }
    annotation.parsed.as_ref().map_err(Problem::clone)
}

/// Takes a method's annotations out, and puts its checks in.
fn rewrite<'s>(
    checker: &Checker,
    method: &MethodChecks,
    annotations: impl Iterator<Item = &'s Annotation>,
    edits: &mut Edits,
) {
    let mut group: Vec<_> = annotations.map(|annotation| checker.removal(annotation)).collect();
    if group.is_empty() || !edits.problems.is_empty() {
        return;
    }
    match checker.edits(method) {
        Ok(checks) => {
            group.extend(checks);
            edits.push_group(method.header(), group);
        }
        Err(problem) => edits.fail(problem),
    }
}
