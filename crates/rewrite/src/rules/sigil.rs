//! Rules that match `~name(text)`.

use std::ops::Range;

use super::{Action, Identity, Written, identified};
use crate::names::is_word;
use crate::placement::Slot;
use crate::scan::{Dialect, Quoting, RegionKind};
use crate::source::Context;
use crate::{CaptureKey, Edits, Modifier, Problem, SigilBody, Source, Syntax};

const TEXT: &str = "TEXT";

pub(super) struct SigilRule {
    identity: Identity,
    sigil: String,
    opener: String,
    action: Action<Template>,
}

/// A template, and each `$TEXT` in it with its surroundings.
struct Template {
    text: String,
    holes: Vec<(Range<usize>, Surroundings)>,
}

enum Surroundings {
    /// The text is escaped, to stay text.
    Literal(Quoting),
    /// The text is an expression.
    Code(Slot),
    /// It is part of a word, or of another sigil.
    Raw,
}

impl SigilRule {
    pub fn new(identity: Identity, sigil: Written, action: Action<Written>) -> Result<Self, Problem> {
        let name = sigil.text();
        if name.is_empty() || !name.is_ascii() || !name.bytes().all(is_word) || name.starts_with(char::is_numeric) {
            let problem = Problem::new(0..name.len(), "a sigil's name is a word of ASCII letters, digits and `_`");
            return Err(sigil.locate(problem.help("for `~m(...)`, write `sigil = \"m\"`")));
        }
        Ok(Self { identity, sigil: name.into(), opener: format!("~{name}("), action: action.compile(Template::new)? })
    }
}

impl Template {
    fn new(written: Written) -> Result<Self, Problem> {
        let text = written.text();
        let dialect = Dialect::open();
        let template = Source::new(text, Context::for_snippets(&dialect));
        let scan = &template.scan;
        let mut holes = Vec::new();
        for range in super::pattern::hole_ranges(text) {
            let is_joined = range.start > 0
                && (is_word(text.as_bytes()[range.start - 1]) || text[..range.start].ends_with([':', '.', '@']));
            let surroundings = match scan.region_at(range.start).map(|region| region.kind) {
                Some(RegionKind::Text(quoting)) => Surroundings::Literal(quoting),
                None if !is_joined => {
                    let node =
                        template.tree().ok().and_then(|tree| tree.nodes().rev().find(|node| node.range() == range));
                    Surroundings::Code(node.map_or(Slot::UNKNOWN, Slot::of))
                }
                _ => Surroundings::Raw,
            };
            if &text[range.start + 1..range.end] == TEXT {
                holes.push((range, surroundings));
            } else if scan.region_at(range.start).is_none() {
                return Err(written.unbound(range, [TEXT]));
            }
        }
        Ok(Self { text: text.into(), holes })
    }

    fn fill(&self, source: &Source, body: &str) -> String {
        let mut filled = String::new();
        let mut done = 0;
        for (hole, surroundings) in &self.holes {
            filled += &self.text[done..hole.start];
            done = hole.end;
            filled += &match surroundings {
                Surroundings::Literal(quoting) => quoting.escape(body),
                Surroundings::Code(slot) => self.as_operand(source, body, hole, *slot),
                Surroundings::Raw => body.into(),
            };
        }
        filled + &self.text[done..]
    }

    /// The text with the parentheses that its place needs. If it is no one expression, as in `f($TEXT)` with
    /// `1, 2`, it goes in as it is.
    fn as_operand(&self, source: &Source, body: &str, hole: &Range<usize>, slot: Slot) -> String {
        match source.expression(body, 0..0) {
            Ok(expression) if expression.shape.kind.is_some() => {
                source.snippet(&self.text).place_in(slot, hole.clone(), &expression).text
            }
            _ => body.into(),
        }
    }
}

impl Modifier for SigilRule {
    identified!();

    fn may_match(&self, bytes: &[u8]) -> bool {
        memchr::memmem::find(bytes, self.opener.as_bytes()).is_some()
    }

    fn syntax(&self) -> Option<Syntax<'_>> {
        Some(Syntax::Sigil(&self.sigil, SigilBody::Text))
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        source.expand_sigils(&self.sigil, edits, |sigil| {
            let body = &source.text()[sigil.body.clone()].replace("\r\n", "\n");
            let code = match &self.action {
                Action::Replace(template) => Some(template.fill(source, body)),
                Action::Ruby(script) => {
                    script.run(source, sigil.range.clone(), body, &[(CaptureKey::Name(TEXT), Some(body))])?
                }
            };
            code.map(|code| source.expression(&code, sigil.range.clone())).transpose()
        });
    }
}
