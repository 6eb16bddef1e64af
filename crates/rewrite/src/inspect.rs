//! A file's tokens and tree, as text.

use crate::{Problem, Source};

/// A view of a file before any modifier has run. Sigils appear as the number 0, and annotations not at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inspection {
    /// One token a line: its place, its type and its text.
    Tokens,
    /// S-expressions, as `ruby-parse` prints them.
    Ast,
}

pub(crate) fn inspect(source: &Source, inspection: Inspection) -> Result<String, Problem> {
    let (survey, mask) = source.survey(&[])?;
    let parsed = crate::tree::parse_with_tokens(&source.scan, &survey, &mask)?;
    let lines = source.lines();
    Ok(match inspection {
        Inspection::Ast => parsed.ast.map_or("nil".into(), |root| crate::sexp::translate(&root.inspect(0))) + "\n",
        Inspection::Tokens => {
            let tokens = parsed.tokens.iter().map(|token| {
                let (line, column) = lines.position(token.loc.begin);
                let text = source.text().get(token.loc.to_range()).unwrap_or_default();
                format!("{line}:{column} {} {text:?}\n", token.token_name())
            });
            tokens.collect()
        }
    })
}
