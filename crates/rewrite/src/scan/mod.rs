//! The one scan that says what is code.
//!
//! A file is not Ruby until the last modifier has run, so no parser can be asked where its strings and comments are.
//! This is a lexer that never fails. It follows Ruby's own rules for the ambiguous characters (`/`, `%`, `<<`, `?`,
//! `:`), which need the lexer's state and the names of the locals, and it knows every configured sigil and the
//! type annotations. It keeps its nesting in a list, so depth costs no stack, and it reads each byte about once.

mod code;
mod dialect;
mod literals;
mod locals;
mod signatures;
mod words;

use std::ops::Range;

use rustc_hash::FxHashSet;

pub(crate) use dialect::Dialect;
pub use dialect::{SigilBody, Syntax};
pub(crate) use literals::Quoting;
pub(crate) use signatures::{Annotation, Parameter, ParameterKind, Signature};
pub(crate) use words::is_keyword;

use crate::limits::MAX_NESTING;
use literals::Literal;

/// No parser takes code this deep, so the rest is not worth the memory.
const HOPELESS_NESTING: usize = 100 * MAX_NESTING;

/// What a scan found. Each list is in the order of the text.
#[derive(Debug, Default)]
pub(crate) struct Scan {
    /// All that is not code.
    pub regions: Vec<Region>,
    pub sigils: Vec<Sigil>,
    pub heredocs: Vec<Heredoc>,
    pub signatures: Vec<Signature>,
    /// Syntax that is newer than the grammar of the tree parser.
    pub novelties: Vec<(Novelty, Range<usize>)>,
    pub first_token: Option<usize>,
    /// The last `rescue` or `ensure`.
    pub last_clause: Option<usize>,
    /// Where brackets or prefix operators first nest past the limit.
    pub too_deep: Option<usize>,
}

#[derive(Debug, Clone)]
pub(crate) struct Region {
    pub range: Range<usize>,
    pub kind: RegionKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RegionKind {
    /// The contents of a string, symbol, regexp or heredoc.
    Text(Quoting),
    /// What closes one of those.
    Closer,
    Comment,
    SigilText,
    /// `__END__` and all after it.
    Data,
}

/// `~name(body)`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sigil {
    /// From the `~` to the closing parenthesis.
    pub range: Range<usize>,
    /// What lies between the parentheses.
    pub body: Range<usize>,
    /// The parts of the body that are text, each with any `#{` that ends it.
    pub(crate) texts: Vec<Range<usize>>,
    pub(crate) closed: bool,
    /// It follows an `in` or `=>` of its statement, so it may be in a pattern.
    pub(crate) maybe_pattern: bool,
}

impl Sigil {
    pub(crate) fn name<'a>(&self, text: &'a str) -> &'a str {
        &text[self.range.start + 1..self.body.start - 1]
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Heredoc {
    /// `<<~TEXT`.
    pub opener: Range<usize>,
    /// Whole lines, the terminator's too.
    pub body: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Novelty {
    /// A bare `*` or `**` as an argument.
    AnonymousSplat,
    /// The gap before a `&&`, `||`, `and` or `or` that starts a line.
    LeadingOperator,
    /// The space in `f (a; b)`, where the parentheses hold several statements.
    StatementsArgument,
}

impl Scan {
    pub fn new(text: &str, dialect: &Dialect) -> Self {
        let mut scanner = Scanner {
            text,
            bytes: text.as_bytes(),
            dialect,
            at: 0,
            state: State::Operand,
            frame: Frame::new(Nest::File),
            outer: Vec::new(),
            pending: Vec::new(),
            locals: FxHashSet::default(),
            scopes: 0,
            last_word: &[],
            token_end: 0,
            line_start: 0,
            statement_ended: false,
            prefixes: 0,
            last_return: None,
            ends_at_depth: None,
            found: Self::default(),
        };
        scanner.run();
        scanner.found
    }

    pub fn is_code(&self, offset: usize) -> bool {
        self.region_at(offset).is_none()
    }

    /// The region that holds an offset, or `None` in code.
    pub fn region_at(&self, offset: usize) -> Option<&Region> {
        self.regions_from(offset).first().filter(|region| region.range.start <= offset)
    }

    /// Each method's header, with its return type. `typed` are the indexes of those whose `= Type` is one.
    pub fn with_returns<'s>(
        &'s self,
        typed: &'s [usize],
    ) -> impl Iterator<Item = (&'s Signature, Option<&'s Annotation>)> {
        self.signatures.iter().enumerate().map(|(index, signature)| {
            let equals = signature.maybe_returns.as_ref().filter(|_| typed.binary_search(&index).is_ok());
            (signature, signature.returns.as_ref().or(equals))
        })
    }

    /// The regions that end after an offset.
    pub fn regions_from(&self, offset: usize) -> &[Region] {
        &self.regions[self.regions.partition_point(|region| region.range.end <= offset)..]
    }
}

/// What the last token lets the next one be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    /// An operand must follow, on this line or the next.
    Operand,
    /// One may follow on this line: after `return` or a label.
    MaybeOperand,
    /// After a name, which takes arguments unless it is a local.
    Argument,
    /// An operand has just ended.
    Operator,
    /// After a dot, where keywords and operators are the names of methods.
    Selector,
    /// After `alias` or `undef`, with this many names to come.
    MethodNames(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Nest {
    File,
    /// Closed by this byte.
    Bracket(u8),
    Interpolation,
    /// The code in the sigil with this index.
    Sigil(usize),
    /// The parameters of the signature with this index.
    Parameters {
        signature: usize,
        parenthesized: bool,
    },
    /// Closed by `end`.
    Keyword,
    /// The condition of a loop, whose `do` opens nothing.
    LoopHead,
    /// Closed by the end of the statement.
    EndlessDef,
    Literal(Literal),
}

#[derive(Debug, Clone, Copy)]
struct Frame {
    nest: Nest,
    /// How many `?` await their `:`.
    ternaries: u32,
    brackets: usize,
    /// Which `def` or class body owns the locals.
    scope: u32,
    binding: Binding,
    maybe_pattern: bool,
    /// It is brackets around elements, arguments or parameters, and not around statements.
    is_list: bool,
    /// Its statement has come to arguments without parentheses.
    has_arguments: bool,
    in_basic_object: bool,
    /// The space before the parenthesis that opened it, if that starts a command's first argument.
    argument_space: Option<usize>,
    /// The index of the signature whose body it is.
    method: Option<usize>,
}

/// Why the names being read are new locals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Binding {
    No,
    BlockParameters,
    LambdaParameters,
    /// After `for`, or the `in` or `=>` of a pattern.
    Targets,
}

impl Frame {
    fn new(nest: Nest) -> Self {
        Self {
            nest,
            ternaries: 0,
            brackets: 0,
            scope: 0,
            binding: Binding::No,
            maybe_pattern: false,
            is_list: false,
            has_arguments: false,
            in_basic_object: false,
            argument_space: None,
            method: None,
        }
    }
}

struct Scanner<'a> {
    text: &'a str,
    bytes: &'a [u8],
    dialect: &'a Dialect,
    at: usize,
    state: State,
    frame: Frame,
    outer: Vec<Frame>,
    /// Heredocs whose bodies start after the next line break.
    pending: Vec<Literal>,
    locals: FxHashSet<(u32, &'a [u8])>,
    scopes: u32,
    /// The name that put the scanner in `State::Argument`, if it could be a local.
    last_word: &'a [u8],
    token_end: usize,
    line_start: usize,
    /// A line break has come since the last token.
    statement_ended: bool,
    /// How many tokens in a row have wanted an operand and been none.
    prefixes: usize,
    /// The last `return`.
    last_return: Option<usize>,
    /// The code has ended, once the heredocs beyond this many outer frames have.
    ends_at_depth: Option<usize>,
    found: Scan,
}

impl Scanner<'_> {
    fn run(&mut self) {
        self.start_line();
        while self.at < self.bytes.len() {
            if self.outer.len() > HOPELESS_NESTING {
                self.found.too_deep.get_or_insert(self.at - 1);
                return;
            }
            match self.frame.nest {
                Nest::Literal(literal) => self.literal(literal),
                _ => self.code(),
            }
        }
    }

    /// The byte this far ahead, or 0 past the end.
    fn peek(&self, ahead: usize) -> u8 {
        self.byte(self.at + ahead)
    }

    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    fn skip_while(&self, from: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.bytes.get(from..).unwrap_or_default();
        (from + rest.iter().take_while(|&&byte| test(byte)).count()).min(self.bytes.len())
    }

    fn skip_blanks(&self, from: usize) -> usize {
        self.skip_while(from, |byte| matches!(byte, b' ' | b'\t'))
    }

    /// The offset of the next line break, or the end of the text.
    fn line_end(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.bytes[from..]).map_or(self.bytes.len(), |offset| from + offset)
    }

    fn push(&mut self, nest: Nest) {
        let mut frame = Frame { nest, ternaries: 0, argument_space: None, method: None, ..self.frame };
        (frame.is_list, frame.has_arguments) = (false, false);
        if !matches!(nest, Nest::Bracket(_)) {
            frame.binding = Binding::No;
            frame.maybe_pattern = false;
        }
        if matches!(nest, Nest::Bracket(_) | Nest::Interpolation | Nest::Sigil(_)) {
            frame.brackets += 1;
            if frame.brackets > MAX_NESTING {
                self.found.too_deep.get_or_insert(self.at - 1);
            }
        }
        self.outer.push(std::mem::replace(&mut self.frame, frame));
    }

    fn push_scope(&mut self) {
        self.push(Nest::Keyword);
        self.scopes += 1;
        self.frame.scope = self.scopes;
    }

    fn pop(&mut self) {
        self.frame = self.outer.pop().unwrap_or(Frame::new(Nest::File));
    }

    fn region(&mut self, range: Range<usize>, kind: RegionKind) {
        if !range.is_empty() {
            self.found.regions.push(Region { range, kind });
        }
    }
}
