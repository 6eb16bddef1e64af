//! `#: (Integer) -> String` above a `def` becomes the checks that annotations would give.

use std::ops::Range;

use super::{contains, named};
use crate::checks::{Checker, MethodChecks};
use crate::names::is_word;
use crate::scan::{Parameter, ParameterKind, Signature};
use crate::types::{self, MethodType, Type};
use crate::{Edits, Modifier, Problem, Source};

pub(crate) struct RbsComments;

impl Modifier for RbsComments {
    named!("rbs_comments");

    fn may_match(&self, bytes: &[u8]) -> bool {
        contains(bytes, "#:") && contains(bytes, "def")
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        let checker = Checker::new(source);
        let generics = generics(source);
        for (signature, annotation) in source.signatures() {
            let Some(comment) = type_comment(source, signature) else { continue };
            let method = MethodChecks { signature, annotation, parameters: Vec::new(), returns: None };
            let matched = comment.start..method.header().end;
            if edits.is_exempt(source, &matched)
                || edits.is_exempt(source, &method.header())
                || is_checked(source, signature)
            {
                continue;
            }
            // With the comment's marks blanked, offsets hold.
            let text = source.text()[comment.clone()].replace("#:", "  ").replace("#|", "  ");
            let text: Vec<_> = text.split('\n').map(blank_remark).collect();
            let group = types::parse_method_type(&text.join("\n"), &generics)
                .map_err(|problem| problem.shifted(comment.start))
                .and_then(|declared| {
                    let Some(declared) = &declared else { return Ok(Vec::new()) };
                    let parameters = pair(source, signature, declared).map_err(|message| {
                        Problem::new(comment.clone(), message)
                            .help("make the comment agree with the method's parameters")
                    })?;
                    let returns = declared.returns.as_ref();
                    checker.edits(&MethodChecks { parameters, returns, ..method })
                });
            match group {
                Ok(group) if group.is_empty() => {}
                Ok(group) => edits.push_group(matched, group),
                Err(problem) => edits.fail(problem),
            }
        }
    }
}

fn blank_remark(line: &str) -> String {
    let code = line.find(" # ").map_or(line, |at| &line[..at]);
    format!("{code}{}", " ".repeat(line.len() - code.len()))
}

/// Whether an earlier `rewrite --write` has put the checks in.
fn is_checked(source: &Source, signature: &Signature) -> bool {
    let rest = source.text()[signature.header_end..].trim_start_matches([';', ' ', '=', '(']);
    let line = &rest[..rest.floor_char_boundary(rest.find('\n').unwrap_or(rest.len()).min(400))];
    ["\"Invalid type, expected ", "__result = begin"].iter().any(|check| line.contains(check))
}

/// The `#:` line above a method, with the `#|` lines that continue it. Several `#:` lines are overloads, which pass.
fn type_comment(source: &Source, signature: &Signature) -> Option<Range<usize>> {
    let (text, lines) = (source.text(), source.lines());
    let above = (0..lines.index(signature.keyword)).rev().map(|index| lines.content(index)).map_while(|line| {
        let start = line.end - text[line.clone()].trim_start().len();
        source.comments(start..start + 1).next().filter(|comment| comment.start == start)
    });
    let (mut found, mut end) = (None, None);
    for comment in above {
        let line = &text[comment.clone()];
        let starts_type =
            line.strip_prefix("#:").is_some_and(|rest| rest.trim_start().starts_with(['(', '[', '-', '{', '?']));
        if line.starts_with("#|") {
            end = end.or(Some(comment.end));
        } else if starts_type && found.replace(comment.start..end.unwrap_or(comment.end)).is_some() {
            return None;
        } else {
            end = None;
        }
    }
    // Of several methods on a line, the comment is the first's.
    let before = &text[lines.content(lines.index(signature.keyword)).start..signature.keyword];
    found.filter(|_| !before.contains("def "))
}

/// The type variables that the file's classes declare, as `# @rbs generic Elem` or `#: [Elem]`.
fn generics<'a>(source: &Source<'a>) -> Vec<&'a str> {
    let comments = source.comments(0..source.text().len()).map(|comment| &source.text()[comment]);
    let declarations = comments.filter_map(|comment| {
        let list =
            || comment.strip_prefix("#:")?.trim().strip_prefix('[')?.strip_suffix(']').filter(|l| !l.contains("->"));
        comment.split_once("@rbs generic ").map(|(_, rest)| rest).or_else(list)
    });
    let name = |declaration: &'a str| {
        let mut words = declaration.split(|c: char| !is_word(c as u8) && c.is_ascii());
        words.find(|word| word.starts_with(char::is_uppercase))
    };
    declarations.flat_map(|list| list.split(',')).filter_map(name).collect()
}

/// Each named parameter with its type.
fn pair<'s>(
    source: &Source,
    signature: &'s Signature,
    declared: &'s MethodType,
) -> Result<Vec<(&'s Parameter, &'s Type)>, String> {
    let parameters = &signature.parameters;
    if declared.any_parameters || parameters.iter().any(|parameter| parameter.kind == ParameterKind::Forwarding) {
        return Ok(Vec::new());
    }
    let has = |kind| parameters.iter().any(|parameter| parameter.kind == kind);
    let name = |parameter: &Parameter| &source.text()[parameter.name.clone()];
    let positional = parameters.iter().filter(|parameter| parameter.kind == ParameterKind::Positional).count();
    if declared.positional.len() != positional {
        // A splat may take what the comment spells out.
        let spelled = declared.positional.len();
        let message = format!("the comment has {spelled} positional parameters, and the method has {positional}");
        return if has(ParameterKind::Rest) || !declared.keywords.is_empty() { Ok(Vec::new()) } else { Err(message) };
    }
    let is_named = |keyword: &str| parameters.iter().any(|p| p.kind == ParameterKind::Keyword && name(p) == keyword);
    let unnamed = declared.keywords.iter().find(|(keyword, _)| !is_named(keyword));
    if let Some((keyword, _)) = unnamed.filter(|_| !has(ParameterKind::KeywordRest) && !has(ParameterKind::Rest)) {
        return Err(format!("the comment has a keyword `{keyword}`, and the method does not"));
    }

    let mut positional = declared.positional.iter();
    let paired = parameters.iter().filter_map(|parameter| {
        let wanted = match parameter.kind {
            ParameterKind::Positional => positional.next(),
            ParameterKind::Rest => declared.rest.as_ref(),
            ParameterKind::Keyword => {
                declared.keywords.iter().find(|(keyword, _)| keyword == name(parameter)).map(|k| &k.1)
            }
            ParameterKind::KeywordRest => declared.keyword_rest.as_ref().filter(|_| unnamed.is_none()),
            ParameterKind::Block | ParameterKind::Forwarding => None,
        };
        Some((parameter, wanted?)).filter(|_| !parameter.name.is_empty())
    });
    Ok(paired.collect())
}
