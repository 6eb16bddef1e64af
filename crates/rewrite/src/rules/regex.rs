//! Rules that match a regular expression. Their replacements are spliced in as they are.

use std::ops::Range;

use regex::{Captures, Regex, RegexBuilder};

use super::{Action, Identity, Written, identified};
use crate::config::Scope;
use crate::encoding::split_mark;
use crate::scan::RegionKind;
use crate::{CaptureKey, Edit, Edits, Modifier, Problem, Source};

pub(super) struct RegexRule {
    identity: Identity,
    regex: Regex,
    scope: Scope,
    action: Action<Vec<Piece>>,
}

enum Piece {
    Text(String),
    Group(usize),
}

/// A regex in which `^` and `$` match at each line, as in Ruby.
pub(super) fn compile(written: Written) -> Result<Regex, Problem> {
    RegexBuilder::new(written.text()).multi_line(true).crlf(true).build().map_err(|error| {
        let message = error.to_string();
        let reason = message.rsplit("error: ").next().unwrap_or_default().trim();
        let problem = Problem::new(0..written.text().len(), format!("invalid regex: {reason}"));
        written
            .locate(problem.help("the syntax is that of Rust's `regex` crate, with no look-around or back-references"))
    })
}

impl RegexRule {
    pub fn new(
        identity: Identity,
        regex: Written,
        action: Action<Written>,
        scope: Option<Scope>,
    ) -> Result<Self, Problem> {
        let regex = compile(regex)?;
        let action = action.compile(|template| pieces(template, &regex))?;
        Ok(Self { identity, regex, scope: scope.unwrap_or_default(), action })
    }

    /// The matches that begin in scope. One that begins elsewhere hides none that it overlaps.
    fn matches<'s>(&self, source: &Source<'s>) -> impl Iterator<Item = (Range<usize>, Captures<'s>)> {
        let text = source.text();
        let (mut at, mut last_end) = (0, None);
        std::iter::from_fn(move || {
            while at <= text.len() {
                let found = self.regex.find_at(text, at)?.range();
                let next_char =
                    if found.start < text.len() { text.ceil_char_boundary(found.start + 1) } else { usize::MAX };
                match self.skip(source, found.start) {
                    Some(resume) => at = next_char.max(resume),
                    None if found.is_empty() && last_end == Some(found.end) => at = next_char,
                    None => {
                        (at, last_end) = (found.end.max(next_char), Some(found.end));
                        return Some((found.clone(), self.regex.captures_at(text, found.start)?));
                    }
                }
            }
            None
        })
    }

    /// If an offset is out of scope, where the scope may next begin.
    fn skip(&self, source: &Source, offset: usize) -> Option<usize> {
        let region = source.scan.region_at(offset);
        let is_in_scope = match (self.scope, region.map(|region| region.kind)) {
            (Scope::All, _) => true,
            (Scope::Code, kind) => kind.is_none(),
            (Scope::Strings, kind) => matches!(kind, Some(RegionKind::Text(_))),
            (Scope::Comments, kind) => kind == Some(RegionKind::Comment),
        };
        let next_region = || source.scan.regions_from(offset).first().map_or(usize::MAX, |next| next.range.start);
        (!is_in_scope).then(|| region.map_or_else(next_region, |region| region.range.end))
    }

    fn replacement(&self, source: &Source, range: Range<usize>, found: &Captures) -> Result<Option<String>, Problem> {
        let group = |index| found.get(index).map(|group| group.as_str());
        match &self.action {
            Action::Replace(pieces) => Ok(Some(pieces.iter().fold(String::new(), |filled, piece| match piece {
                Piece::Text(text) => filled + &source.with_newlines(text.clone()),
                Piece::Group(index) => filled + group(*index).unwrap_or_default(),
            }))),
            Action::Ruby(script) => {
                let keys = self.regex.capture_names().enumerate().flat_map(|(index, name)| {
                    [Some(CaptureKey::Number(index)), name.map(CaptureKey::Name)].map(|key| Some((key?, group(index))))
                });
                let replacement = script.run(source, range, &found[0], &keys.flatten().collect::<Vec<_>>())?;
                Ok(replacement.map(|text| source.with_newlines(text)))
            }
        }
    }
}

/// Reads `$1`, `$name`, `${name}` and `$$`. Digits end a number, so `$1h` is group 1 and an `h`.
fn pieces(template: Written, regex: &Regex) -> Result<Vec<Piece>, Problem> {
    let text = template.text();
    let mut pieces = Vec::new();
    let mut at = 0;
    while let Some(dollar) = text[at..].find('$').map(|offset| at + offset) {
        pieces.push(Piece::Text(text[at..dollar].into()));
        let rest = &text[dollar + 1..];
        let run = |test: fn(char) -> bool| &rest[..rest.find(|c| !test(c)).unwrap_or(rest.len())];
        let (name, len) = match rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Some((name, _)) => (name, name.len() + 2),
            None if rest.starts_with('$') => ("", 1),
            None if rest.starts_with(|c: char| c.is_ascii_digit()) => (run(|c| c.is_ascii_digit()), 0),
            None => (run(|c| c.is_alphanumeric() || c == '_'), 0),
        };
        at = dollar + 1 + len.max(name.len());
        let numbered = name.parse().ok().filter(|&index| index < regex.captures_len());
        match numbered.or_else(|| regex.capture_names().position(|group| group == Some(name))) {
            Some(index) => pieces.push(Piece::Group(index)),
            None if name.is_empty() => pieces.push(Piece::Text("$".into())),
            None => {
                let groups =
                    regex.capture_names().enumerate().map(|(index, name)| name.map_or(index.to_string(), Into::into));
                let mut problem = template.unbound(dollar..at, groups.collect::<Vec<_>>().iter().map(String::as_str));
                problem.help = problem.help.map(|help| format!("{help} For a dollar sign, write `$$`"));
                return Err(problem);
            }
        }
    }
    pieces.push(Piece::Text(text[at..].into()));
    Ok(pieces)
}

impl Modifier for RegexRule {
    identified!();

    fn may_match(&self, bytes: &[u8]) -> bool {
        // Text in another encoding can be searched only once it is decoded.
        str::from_utf8(split_mark(bytes).1).ok().is_none_or(|text| self.regex.is_match(text))
    }

    fn foreign(&self, source: &Source) -> Vec<Range<usize>> {
        let matches = self.matches(source).map(|(range, _)| range);
        matches.filter(|range| self.scope == Scope::Code && !range.is_empty()).collect()
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        let mut size = 0;
        for (range, found) in self.matches(source) {
            if edits.is_exempt(source, &range) {
                continue;
            }
            match self.replacement(source, range.clone(), &found) {
                Ok(None) => {}
                Ok(Some(text)) => {
                    size += text.len();
                    edits.push(Edit::replace(range, text));
                }
                Err(problem) => edits.fail(problem),
            }
            if edits.is_hopeless() || size > crate::limits::MAX_BYTES {
                break;
            }
        }
    }
}
