//! A file as one modifier sees it: its text, what in it is code, and on demand its tree.

mod disable;
mod return_types;

use std::cell::OnceCell;
use std::ops::Range;

use ruby_prism::ParseResult;

use crate::limits::{self, MAX_NESTING};
use crate::lines::Lines;
use crate::mask::Mask;
use crate::prism::{self, Reading};
use crate::scan::{Annotation, Dialect, RegionKind, Scan, Sigil, Signature};
use crate::survey::Survey;
use crate::{Problem, RubyActions, Tree};
use disable::Disabled;

/// What stays the same for a file from one modifier to the next.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub dialect: &'a Dialect,
    pub reading: Reading,
    pub ruby: Option<&'a dyn RubyActions>,
    /// Is asked if the file does not parse.
    pub foreign: Option<&'a FindForeign<'a>>,
}

/// Finds the expressions that other modifiers will replace, and that may not be Ruby.
type FindForeign<'a> = dyn Fn(&Source) -> Vec<Range<usize>> + 'a;

impl<'a> Context<'a> {
    pub fn for_snippets(dialect: &'a Dialect) -> Self {
        Self { dialect, reading: Reading::Snippet, ruby: None, foreign: None }
    }
}

/// A file as earlier modifiers left it. The text is UTF-8 whatever the file's encoding, and offsets are into it.
pub struct Source<'a> {
    text: &'a str,
    pub(crate) context: Context<'a>,
    pub(crate) scan: Scan,
    lines: OnceCell<Lines<'a>>,
    disabled: OnceCell<Disabled<'a>>,
    /// Which signatures' `= Type` are return types.
    equals_types: OnceCell<Vec<usize>>,
    tree: OnceCell<Result<Tree<'a>, Problem>>,
    syntax_error: OnceCell<Problem>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: &'a str, context: Context<'a>) -> Self {
        Self {
            text,
            context,
            scan: Scan::new(text, context.dialect),
            lines: OnceCell::new(),
            disabled: OnceCell::new(),
            equals_types: OnceCell::new(),
            tree: OnceCell::new(),
            syntax_error: OnceCell::new(),
        }
    }

    /// A piece of code with the same sigils as this file.
    pub(crate) fn snippet<'b>(&self, text: &'b str) -> Source<'b>
    where
        'a: 'b,
    {
        Source::new(text, Context { reading: Reading::Snippet, ..self.context })
    }

    /// The whole text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Whether an offset is in code, and not in a string, a comment, a sigil's text or after `__END__`.
    pub fn is_code(&self, offset: usize) -> bool {
        self.scan.is_code(offset)
    }

    /// The comments that begin within a range.
    pub fn comments(&self, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let regions = self.scan.regions_from(within.start).iter().take_while(move |r| r.range.start < within.end);
        regions
            .filter(move |region| region.kind == RegionKind::Comment && region.range.start >= within.start)
            .map(|region| region.range.clone())
    }

    /// The sigils with a name, which some modifier must have declared as its [`Syntax`](crate::Syntax).
    pub fn sigils(&self, name: &str) -> impl Iterator<Item = &Sigil> {
        self.scan.sigils.iter().filter(move |sigil| sigil.name(self.text) == name)
    }

    /// The file's tree, in which sigils are opaque and annotations are absent. It is parsed once.
    pub fn tree(&self) -> Result<&Tree<'a>, Problem> {
        let tree = self.tree.get_or_init(|| {
            self.survey(&[]).and_then(|(survey, mask)| Tree::new(self.text, &self.scan, &survey, mask))
        });
        tree.as_ref().map_err(Problem::clone)
    }

    /// Surveys the file for a rule that can match only around some offsets, or with none, anywhere.
    pub(crate) fn survey(&self, anchors: &[usize]) -> Result<(Survey, Mask<'a>), Problem> {
        let (survey, mask) = self.parse(|parsed, mask| Survey::new(parsed, mask, anchors, Default::default()))?;
        Ok((survey?, mask))
    }

    /// Parses the file with Prism, with stand-ins for what is not Ruby yet.
    pub(crate) fn parse<T>(&self, mut look: impl FnMut(&ParseResult, &Mask) -> T) -> Result<(T, Mask<'a>), Problem> {
        self.check_nesting()?;
        let mut attempt = |foreign: &[Range<usize>]| {
            let mask = Mask::new(self.text, &self.scan, self.equals_types(), foreign);
            let seen = prism::parse(mask.text.as_bytes(), self.context.reading, |parsed| look(parsed, &mask))?;
            Ok((seen, mask))
        };
        attempt(&[]).or_else(|problem: Problem| {
            let foreign = self.context.foreign.map(|find| find(self)).unwrap_or_default();
            let retried = if foreign.is_empty() { None } else { attempt(&foreign).ok() };
            retried.ok_or_else(|| self.syntax_error.get_or_init(|| problem).clone())
        })
    }

    /// The masked text. It needs no parse, so the file may be unfinished.
    pub(crate) fn masked(&self) -> String {
        Mask::new(self.text, &self.scan, &[], &[]).text.into()
    }

    pub(crate) fn check_nesting(&self) -> Result<(), Problem> {
        self.scan.too_deep.map_or(Ok(()), |at| Err(limits::too_deep(at, MAX_NESTING)))
    }

    /// Whether a problem is the one that kept the file from parsing.
    pub(crate) fn is_syntax_error(&self, problem: &Problem) -> bool {
        self.syntax_error.get() == Some(problem)
    }

    fn equals_types(&self) -> &[usize] {
        self.equals_types.get_or_init(|| return_types::settle(self))
    }

    /// Each method's header, with its return type in either spelling.
    pub(crate) fn signatures(&self) -> impl Iterator<Item = (&Signature, Option<&Annotation>)> {
        self.scan.with_returns(self.equals_types())
    }

    pub(crate) fn lines(&self) -> &Lines<'a> {
        self.lines.get_or_init(|| Lines::new(self.text))
    }

    /// The line break that this file uses.
    pub(crate) fn newline(&self) -> &'static str {
        if self.text[self.lines().content(0).end..].starts_with('\r') { "\r\n" } else { "\n" }
    }

    /// Generated text, with this file's line breaks.
    pub(crate) fn with_newlines(&self, text: String) -> String {
        let converts = text.contains('\n') && self.newline() == "\r\n";
        if converts { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }

    /// The white space that starts the line of an offset.
    pub(crate) fn indentation(&self, offset: usize) -> &'a str {
        let line = &self.text[self.lines().content(self.lines().index(offset))];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Whether nothing but white space follows an offset on its line.
    pub(crate) fn is_line_end(&self, offset: usize) -> bool {
        matches!(self.text[offset..].trim_start_matches([' ', '\t']).as_bytes(), [] | [b'\r' | b'\n', ..])
    }

    /// What its disable comments exempt.
    pub(crate) fn disabled(&self) -> &Disabled<'a> {
        self.disabled.get_or_init(|| Disabled::new(self))
    }
}
