//! `# vernacular:disable [NAME...]`, which exempts its line or, above all code, the file.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Source;
use crate::Problem;
use crate::error::is_near;

const DIRECTIVE: &str = "vernacular:disable";

#[derive(Default)]
pub(crate) struct Disabled<'a> {
    /// The names of each comment. None means every modifier.
    file: Vec<Vec<&'a str>>,
    lines: FxHashMap<usize, Vec<&'a str>>,
}

impl<'a> Disabled<'a> {
    pub fn new(source: &Source<'a>) -> Self {
        let mut disabled = Self::default();
        let text = source.text();
        for at in memchr::memmem::find_iter(text.as_bytes(), DIRECTIVE) {
            let Some(region) = source.scan.region_at(at) else { continue };
            let rest = &text[(at + DIRECTIVE.len()).min(region.range.end)..region.range.end];
            let is_directive = region.kind == crate::scan::RegionKind::Comment
                && text[region.range.start..at].trim_end().ends_with('#')
                && rest.chars().next().is_none_or(char::is_whitespace);
            if !is_directive {
                continue;
            }
            // A reason, or another tool's directive, may follow the names.
            let words = rest.split([' ', '\t', ',']).filter(|word| !word.is_empty());
            let names = words.take_while(|word| word.starts_with(|c: char| c.is_alphanumeric() || c == '_')).collect();
            if source.scan.first_token.is_none_or(|code| at < code) {
                disabled.file.push(names);
            } else {
                disabled.lines.insert(source.lines().index(at), names);
            }
        }
        disabled
    }

    /// The first name in a comment that is unknown, and nearly one of these.
    pub fn misspelling(&self, source: &Source, names: &[&str], is_known: impl Fn(&str) -> bool) -> Option<Problem> {
        let listed = self.file.iter().chain(self.lines.values()).flatten().filter(|word| !is_known(word));
        let slips = listed.filter_map(|word| Some((word, names.iter().find(|name| is_near(word, name))?)));
        let (word, name) = slips.min_by_key(|(word, _)| word.as_ptr())?;
        let start = word.as_ptr().addr() - source.text().as_ptr().addr();
        Some(
            Problem::new(start..start + word.len(), format!("unknown modifier `{word}`"))
                .help(format!("did you mean `{name}`?")),
        )
    }

    pub fn covers_file(&self, names: &[&str]) -> bool {
        self.file.iter().any(|listed| applies(listed, names))
    }

    /// Whether the first or last line of a match is exempt.
    pub fn covers(&self, source: &Source, matched: &Range<usize>, names: &[&str]) -> bool {
        let on_line =
            |offset| self.lines.get(&source.lines().index(offset)).is_some_and(|listed| applies(listed, names));
        !self.lines.is_empty() && (on_line(matched.start) || on_line(matched.end.saturating_sub(1).max(matched.start)))
    }
}

fn applies(listed: &[&str], names: &[&str]) -> bool {
    listed.is_empty() || listed.iter().any(|name| names.contains(name))
}
