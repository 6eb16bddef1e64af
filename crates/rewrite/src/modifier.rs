//! The trait that every modifier implements, and what one may ask for.

use std::ops::Range;

use crate::limits::MAX_ERRORS;
use crate::{Edit, Problem, Source, Syntax};

/// One pass over a file. It reads a [`Source`] and asks for [`Edits`]; the pipeline applies them, leaves out those
/// that a comment disables, checks the result and locates errors.
pub trait Modifier: Send + Sync {
    /// The name in `use`, `--only`, disable comments and errors.
    fn name(&self) -> &str;

    /// Text that differs whenever this modifier would behave differently. It becomes part of cache keys.
    fn fingerprint(&self) -> &str;

    /// A quick test on a file's bytes. When it is false, the file is neither scanned nor parsed for this modifier.
    fn may_match(&self, bytes: &[u8]) -> bool;

    /// Finds the changes to make, and the problems to report.
    fn modify(&self, source: &Source, edits: &mut Edits);

    /// The syntax that this modifier adds to Ruby, which the shared scan must know about.
    fn syntax(&self) -> Option<Syntax<'_>> {
        None
    }

    /// Expressions that this modifier will replace and that may not be Ruby. If a file does not parse for an earlier
    /// modifier, that one sees them as opaque.
    fn foreign(&self, _source: &Source) -> Vec<Range<usize>> {
        Vec::new()
    }
}

/// Edits that stand or fall together.
#[derive(Debug)]
pub(crate) struct Group {
    /// What matched. A disable comment on its first or last line exempts it.
    pub matched: Range<usize>,
    pub edits: Vec<Edit>,
}

/// What a modifier asks for: changes and problems.
#[derive(Debug, Default)]
pub struct Edits<'a> {
    pub(crate) groups: Vec<Group>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) libraries: Vec<&'static str>,
    /// The modifier has seen for itself that its result is valid Ruby.
    pub(crate) verified: bool,
    /// The names by which a comment can disable the modifier.
    pub(crate) names: [&'a str; 2],
}

impl Edits<'_> {
    /// Asks for a change of one edit.
    pub fn push(&mut self, edit: Edit) {
        self.push_group(edit.range.clone(), vec![edit]);
    }

    /// Asks for a change of several edits, which a reviewer accepts or declines together.
    pub fn push_group(&mut self, matched: Range<usize>, edits: Vec<Edit>) {
        self.groups.push(Group { matched, edits });
    }

    /// Makes the file `require` a library, if any change is made. That goes on its first line of code.
    pub fn require(&mut self, library: &'static str) {
        self.libraries.push(library);
    }

    /// Reports a problem, which fails the file.
    pub fn fail(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// Whether a disable comment exempts a match. The pipeline drops such changes anyway, but a modifier that asks
    /// first can also spare them its errors.
    pub fn is_exempt(&self, source: &Source, matched: &Range<usize>) -> bool {
        source.disabled().covers(source, matched, &self.names)
    }

    /// Whether there are as many problems as will be shown.
    pub(crate) fn is_hopeless(&self) -> bool {
        self.problems.len() >= MAX_ERRORS
    }
}
