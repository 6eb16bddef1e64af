//! One run of a pipeline over one file: decode, each modifier in turn, check, encode.

use std::borrow::Cow;
use std::ops::Range;

use super::{Change, Check, Input, Pipeline, Rewritten, RunOptions, Stage};
use crate::edit::{self, OffsetMap};
use crate::encoding::{Charset, split_mark};
use crate::limits::{self, MAX_BYTES, MAX_ERRORS};
use crate::lines::Lines;
use crate::modifier::Group;
use crate::prism::{self, Reading};
use crate::source::Context;
use crate::{Bundled, Edit, Edits, Error, Errors, LineMap, Problem, Source};

pub(super) fn run<'a>(pipeline: &Pipeline, input: Input<'a>, options: RunOptions) -> Result<Rewritten<'a>, Errors> {
    if input.bytes.len() > MAX_BYTES {
        return Err(Error::locate(limits::too_large(0..0), input.path, &Lines::new("")).into());
    }
    let (mark, bytes) = split_mark(input.bytes);
    let (charset, text) = Charset::decode(bytes);
    let dialect = pipeline.dialect(|_| true);
    let foreign = |source: &Source| pipeline.foreign(source, |_| true);
    let reading = Reading::of(charset);
    let context = Context { dialect: &dialect, reading, ruby: pipeline.ruby.as_deref(), foreign: Some(&foreign) };
    let history = History { written: &text, steps: Vec::new(), lines: Default::default() };
    let mut run = Run { pipeline, input, charset, context, options, history, errors: Vec::new() };

    let mut stages = pipeline.stages.iter().filter(|stage| stage.runs_on(input.project_path));
    while let Some(step) = run.next_step(&mut stages) {
        if let (Some(trace), Ok(bytes)) = (&mut run.options.trace, charset.encode(&step.output)) {
            trace(step.modifier, &[mark, &bytes].concat());
        }
        run.history.steps.push(step);
    }
    run.finish(mark)
}

/// What one modifier did.
struct Step<'a> {
    modifier: &'a str,
    output: String,
    map: OffsetMap,
    /// The output is known to be valid Ruby.
    verified: bool,
}

/// The text as written, and after each modifier that changed it.
struct History<'a> {
    written: &'a str,
    steps: Vec<Step<'a>>,
    lines: std::cell::OnceCell<Lines<'a>>,
}

impl<'a> History<'a> {
    fn text_after(&self, steps: usize) -> &str {
        self.steps[..steps].last().map_or(self.written, |step| &step.output)
    }

    fn text(&self) -> &str {
        self.text_after(self.steps.len())
    }

    fn lines(&self) -> &Lines<'a> {
        self.lines.get_or_init(|| Lines::new(self.written))
    }

    /// Where an offset in the text after some steps was written.
    fn origin(&self, steps: usize, offset: usize) -> usize {
        self.steps[..steps].iter().rev().fold(offset, |offset, step| step.map.origin(offset))
    }

    fn range_origin(&self, steps: usize, range: &Range<usize>) -> Range<usize> {
        let start = self.origin(steps, range.start);
        start..if range.is_empty() { start } else { (self.origin(steps, range.end - 1) + 1).max(start) }
    }

    /// Each line stands for the place of its first byte of code.
    fn line_map(&self) -> LineMap {
        if self.steps.iter().all(|step| step.map.keeps_lines) {
            return LineMap::default();
        }
        let mut start = 0;
        let lines = self.text().split_inclusive('\n').map(|line| {
            let code = start + line.len() - line.trim_start_matches([' ', '\t']).len();
            start += line.len();
            self.lines().index(self.origin(self.steps.len(), code)) as u32 + 1
        });
        LineMap::new(lines.collect())
    }
}

struct Run<'a, 'i, 'o> {
    pipeline: &'a Pipeline,
    input: Input<'i>,
    charset: Charset,
    context: Context<'a>,
    options: RunOptions<'o>,
    history: History<'a>,
    errors: Vec<Error>,
}

impl<'a, 'i> Run<'a, 'i, '_> {
    /// Runs modifiers until one changes the text. Those that do not, share one scan and one tree.
    fn next_step(&mut self, stages: &mut impl Iterator<Item = &'a Stage>) -> Option<Step<'a>> {
        let text = self.history.text();
        let mut source = None;
        for Stage { modifier, bundle, .. } in stages.filter(|stage| stage.modifier.may_match(text.as_bytes())) {
            let source = source.get_or_insert_with(|| Source::new(text, self.context));
            let name = modifier.name();
            let mut edits = Edits { names: [name, bundle.unwrap_or(name)], ..Edits::default() };
            if source.disabled().covers_file(&edits.names) {
                continue;
            }
            modifier.modify(source, &mut edits);

            if !edits.groups.is_empty() {
                let is_known = |word: &str| {
                    Bundled::find(word).is_some()
                        || self.pipeline.stages.iter().flat_map(Stage::names).any(|name| name == word)
                };
                edits.problems.extend(source.disabled().misspelling(source, &edits.names, is_known));
            }

            let asked = edits.groups.len();
            let mut groups = std::mem::take(&mut edits.groups);
            groups.retain(|group| edits.problems.is_empty() && !edits.is_exempt(source, &group.matched));
            if let Some(review) = &mut self.options.review {
                groups.retain(|group| self.history.show(name, group, source, review));
            }
            if !groups.is_empty() {
                let requires = requires(source, &edits.libraries, &groups);
                let all = requires.iter().chain(groups.iter().rev().flat_map(|group| &group.edits));
                match source.check_nesting().and_then(|()| edit::apply(text, 0..text.len(), all)) {
                    Ok((output, _)) if output == text => {}
                    Ok((output, map)) => {
                        return Some(Step {
                            modifier: name,
                            output,
                            map,
                            verified: edits.verified && groups.len() == asked,
                        });
                    }
                    Err(problem) => edits.fail(problem),
                }
            }
            for problem in edits.problems.into_iter().take(MAX_ERRORS) {
                let error = match source.is_syntax_error(&problem) {
                    // After another error, it is likely to be only an echo of that.
                    true if !self.errors.is_empty() => continue,
                    true => self.blame(problem),
                    false => self.locate(problem, self.history.steps.len(), Some(name)),
                };
                self.errors.push(error);
            }
        }
        None
    }

    fn finish(mut self, mark: &[u8]) -> Result<Rewritten<'i>, Errors> {
        let changed = self.history.text() != self.history.written;
        let encoded = match self.charset.encode(self.history.text()) {
            Ok(bytes) if self.errors.is_empty() => {
                self.check(&bytes, changed).map(|()| bytes).map_err(|p| self.blame(p))
            }
            Ok(bytes) => Ok(bytes),
            Err(at) => {
                let problem =
                    Problem::new(at..at + 1, "the replacement has a character that this file's encoding lacks");
                Err(self.locate(problem.help("use an escape such as \\u20AC"), self.history.steps.len(), None))
            }
        };
        let bytes = match encoded {
            Ok(bytes) if changed => Cow::Owned([mark, &bytes].concat()),
            Ok(_) => Cow::Borrowed(self.input.bytes),
            Err(error) => return Err(error.into()),
        };
        if self.errors.is_empty() {
            return Ok(Rewritten { bytes, lines: if changed { self.history.line_map() } else { LineMap::default() } });
        }
        self.errors.sort_by_key(|error| (error.line, error.column));
        self.errors.dedup_by(|a, b| (a.line, a.column, &a.message) == (b.line, b.column, &b.message));
        self.errors.truncate(MAX_ERRORS);
        Err(Errors(self.errors))
    }

    /// Checks that the result is Ruby, apart from the syntax of modifiers that are not running.
    fn check(&self, bytes: &[u8], changed: bool) -> Result<(), Problem> {
        let verified = self.charset == Charset::Utf8 && self.history.steps.last().is_some_and(|step| step.verified);
        match self.options.check {
            Check::Changed if changed && !verified => {}
            Check::Always if !verified => {}
            _ => return Ok(()),
        }
        let is_idle = |stage: &Stage| !stage.running && !stage.codemod;
        if self.pipeline.stages.iter().any(is_idle) {
            let foreign = |source: &Source| self.pipeline.foreign(source, is_idle);
            let dialect = self.pipeline.dialect(is_idle);
            let context = Context { dialect: &dialect, foreign: Some(&foreign), ..self.context };
            return Source::new(self.history.text(), context).parse(|_, _| ()).map(drop);
        }
        let decoded = |offset: usize| Charset::decode(&bytes[..offset.min(bytes.len())]).1.len();
        prism::parse(bytes, Reading::File, |_| ())
            .map_err(|problem| Problem { range: decoded(problem.range.start)..decoded(problem.range.end), ..problem })
    }

    /// Lays a syntax error in the current text at the door of the modifier that made it, or else of the file.
    fn blame(&self, problem: Problem) -> Error {
        let History { steps, .. } = &self.history;
        if steps.is_empty() {
            return self.locate(problem, 0, None);
        }
        let parses =
            |after: &usize| Source::new(self.history.text_after(*after), self.context).parse(|_, _| ()).is_ok();
        let Some(index) = (0..=steps.len()).rev().find(parses).filter(|&after| after < steps.len()) else {
            return self.locate(problem, steps.len(), None);
        };
        let offset = steps[index + 1..].iter().rev().fold(problem.range.start, |offset, step| step.map.origin(offset));
        let at = steps[index].map.nearest_edit(offset).unwrap_or(0);
        let line = self.history.text()[..self.history.text().floor_char_boundary(problem.range.start)].trim_end();
        let start = line.rfind('\n').map_or(0, |at| at + 1);
        let shown: String =
            self.history.text()[start..].lines().next().unwrap_or_default().trim().chars().take(120).collect();
        let name = steps[index].modifier;
        let problem = Problem::new(at..at + 1, format!("`{name}` makes invalid Ruby of this: {}", problem.message))
            .help(format!("the result is `{shown}`; fix the rule, or add `# vernacular:disable {name}`"));
        self.locate(problem, index, Some(name))
    }

    /// An error for a problem in the text after some steps.
    fn locate(&self, problem: Problem, steps: usize, modifier: Option<&str>) -> Error {
        let problem = Problem { range: self.history.range_origin(steps, &problem.range), ..problem };
        Error { modifier: modifier.map(Into::into), ..Error::locate(problem, self.input.path, self.history.lines()) }
    }
}

impl History<'_> {
    /// Shows a change to a reviewer, unless it changes nothing.
    fn show(&self, modifier: &str, group: &Group, source: &Source, review: super::Review) -> bool {
        let (text, lines) = (source.text(), source.lines());
        let ranges = || group.edits.iter().map(|edit| &edit.range);
        let hull =
            ranges().map(|range| range.start).min().unwrap_or(0)..ranges().map(|range| range.end).max().unwrap_or(0);
        // Edits that cannot be applied are reported when all are.
        let Ok((after, _)) = edit::apply(text, hull.clone(), &group.edits) else { return true };
        let written = self.range_origin(self.steps.len(), &hull);
        let (first, last) = (lines.content(lines.index(hull.start)), lines.content(lines.index(hull.end)));
        text[hull.clone()] == after
            || review(&Change {
                modifier,
                start: self.lines().position(written.start),
                end: self.lines().position(written.end),
                before: &text[hull.clone()],
                after: &after,
                prefix: &text[first.start.min(hull.start)..hull.start],
                suffix: &text[hull.end..last.end.max(hull.end)],
            })
    }
}

/// The edits that load libraries before any other code, on a line that is there already.
fn requires(source: &Source, libraries: &[&str], groups: &[Group]) -> Vec<Edit> {
    let first_use = groups.iter().map(|group| group.matched.start).min().unwrap_or(0);
    let is_loaded = |library: &str| {
        ['"', '\''].iter().any(|quote| {
            source.text()[..first_use].match_indices(&format!("require {quote}{library}{quote}")).any(|(at, found)| {
                let lines = source.lines();
                let ends = source.is_line_end(at + found.len()) || source.text()[at + found.len()..].starts_with(';');
                lines.content(lines.index(at)).start == at && source.is_code(at) && ends
            })
        })
    };
    let at = source.scan.first_token.unwrap_or(0);
    let missing = libraries.iter().filter(|library| !is_loaded(library));
    missing.map(|library| Edit::insert(at, format!("require \"{library}\"; "))).collect()
}
