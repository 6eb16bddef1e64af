//! Ruby's own parser, which has the last word on what is valid and on which names are locals.

use std::ops::Range;

use ruby_prism::{Location, Options, ParseResult, Version};

use crate::Problem;
use crate::encoding::Charset;

/// How to read a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// A whole file, in the encoding that it declares.
    File,
    /// A whole file that was decoded from the encoding that it declares.
    Decoded,
    /// Part of a file, where `yield` or `next` may stand alone.
    Snippet,
}

impl Reading {
    /// How to read the text that was decoded from a file.
    pub fn of(charset: Charset) -> Self {
        if matches!(charset, Charset::Utf8 | Charset::Bytes { utf8: true }) { Self::File } else { Self::Decoded }
    }
}

/// Parses a text, and looks at the result if there are no errors. Otherwise gives the first error.
pub(crate) fn parse<T>(bytes: &[u8], reading: Reading, look: impl FnOnce(&ParseResult) -> T) -> Result<T, Problem> {
    let options = Options::default().version(Version::CRuby4_0);
    let options = match reading {
        Reading::File => options,
        Reading::Decoded => options.encoding("BINARY").encoding_locked(true),
        Reading::Snippet => options.partial_script(true).encoding_locked(true),
    }
    .build();
    let result = vernacular_prism::parse(bytes, &options).map_err(|error| Problem::new(0..0, error.to_string()))?;
    match result.errors().next() {
        None => Ok(look(&result)),
        Some(error) => {
            let message = format!("syntax error: {}", String::from_utf8_lossy(error.message()));
            let help = message.contains("invalid multibyte").then(|| {
                "save the file as UTF-8, or name its encoding on its first line: `# encoding: ISO-8859-1`".into()
            });
            Err(Problem { range: range(&error.location()), message, help })
        }
    }
}

pub(crate) fn range(location: &Location) -> Range<usize> {
    location.start() as usize..location.end() as usize
}

/// Bounds a visitor's recursion. Prism limits its own, but builds chains in a loop, so those can be of any depth.
#[derive(Debug, Default)]
pub(crate) struct Depth {
    pub level: usize,
    pub passed_at: Option<usize>,
}

impl Depth {
    pub fn check(&self) -> Result<(), Problem> {
        self.passed_at.map_or(Ok(()), |at| Err(crate::limits::too_deep(at, crate::limits::MAX_TREE_DEPTH)))
    }
}

/// The methods of a visitor, with a field `depth`, for the nodes that form chains.
macro_rules! bounded_chains {
    () => {
        $crate::prism::bounded_chains! {
            visit_call_node CallNode, visit_and_node AndNode, visit_or_node OrNode, visit_if_node IfNode,
            visit_unless_node UnlessNode, visit_while_node WhileNode, visit_until_node UntilNode,
            visit_rescue_node RescueNode, visit_rescue_modifier_node RescueModifierNode,
            visit_constant_path_node ConstantPathNode, visit_alternation_pattern_node AlternationPatternNode,
            visit_capture_pattern_node CapturePatternNode
        }
    };
    ($($visit:ident $node:ident),*) => {$(
        fn $visit(&mut self, node: &ruby_prism::$node<'pr>) {
            if self.depth.level == $crate::limits::MAX_TREE_DEPTH {
                self.depth.passed_at = Some(node.location().start() as usize);
                return;
            }
            self.depth.level += 1;
            ruby_prism::$visit(self, node);
            self.depth.level -= 1;
        }
    )*};
}
pub(crate) use bounded_chains;
