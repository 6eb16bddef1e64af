//! A list of modifiers, and the one way to run them over a file.

mod build;
mod catalogue;
mod examples;
mod run;
mod stage;

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use xxhash_rust::xxh3::Xxh3;

pub use catalogue::Bundled;
pub use examples::{Description, ExampleResult};
use stage::Stage;

use crate::config::{ConfigFile, Rule};
use crate::encoding::{Charset, split_mark};
use crate::error::suggest;
use crate::prism::Reading;
use crate::scan::Dialect;
use crate::source::Context;
use crate::{Config, Errors, Inspection, LineMap, Modifier, RubyActions, Source, rules};

/// Modifiers in order. Each makes one pass over the previous one's output.
#[derive(Clone)]
pub struct Pipeline {
    stages: Vec<Stage>,
    ruby: Option<Arc<dyn RubyActions>>,
}

/// A file to rewrite.
#[derive(Debug, Clone, Copy)]
pub struct Input<'a> {
    /// Its contents, in the encoding that its magic comment names.
    pub bytes: &'a [u8],
    /// Its name in errors.
    pub path: &'a Path,
    /// Its path from the project's folder, for rules with their own `include` or `exclude`.
    pub project_path: &'a Path,
}

impl<'a> Input<'a> {
    /// A file whose path is from the project's folder.
    pub fn new(bytes: &'a [u8], path: &'a Path) -> Self {
        Self { bytes, path, project_path: path }
    }
}

/// A rewritten file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rewritten<'a> {
    /// The result. It is borrowed exactly when it equals the input.
    pub bytes: Cow<'a, [u8]>,
    /// The way back to the lines as written.
    pub lines: LineMap,
}

/// One match and its replacement.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change<'a> {
    /// The modifier that asks for it.
    pub modifier: &'a str,
    /// The line and column, from 1, of its start in the file as written.
    pub start: (usize, usize),
    /// The line and column just past its end.
    pub end: (usize, usize),
    /// The text to replace, as earlier modifiers left it.
    pub before: &'a str,
    /// The text to put there.
    pub after: &'a str,
    /// The rest of the first line, to the left of the change.
    pub prefix: &'a str,
    /// The rest of the last line, to the right of it.
    pub suffix: &'a str,
}

/// Is shown each change before it is made, and returns whether to make it.
pub type Review<'a> = &'a mut dyn FnMut(&Change) -> bool;

/// Is shown a modifier's name and its output.
pub type Trace<'a> = &'a mut dyn FnMut(&str, &[u8]);

/// Ways to watch and steer one run.
#[derive(Default)]
pub struct RunOptions<'a> {
    /// Sees every change.
    pub review: Option<Review<'a>>,
    /// Sees the file after each modifier that changes it.
    pub trace: Option<Trace<'a>>,
    /// When the result is parsed to check it.
    pub check: Check,
}

/// When a run parses its result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Check {
    /// If a modifier changed the file.
    #[default]
    Changed,
    /// Always, to report all that loading the file would meet.
    Always,
    /// Never, because the caller is about to. If that fails, a run with another setting explains why.
    Never,
}

/// Which of a pipeline's modifiers run.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// If not empty, only these, whether they are codemods or not.
    pub only: Vec<String>,
    /// Not these.
    pub except: Vec<String>,
    /// The codemods, in place of the modifiers that run on load.
    pub codemods: bool,
}

/// The matcher of a rule given on the command line.
#[derive(Debug, Clone, Copy)]
pub enum OneOff<'a> {
    /// `--pattern`.
    Pattern(&'a str),
    /// `--regex`.
    Regex(&'a str),
}

impl Default for Pipeline {
    /// The five default modifiers.
    fn default() -> Self {
        Self { stages: catalogue::default_stages().collect(), ruby: None }
    }
}

impl Pipeline {
    /// A pipeline with no modifiers.
    pub fn empty() -> Self {
        Self { stages: Vec::new(), ruby: None }
    }

    /// The modifiers of a config, with those of its rule files. Codemods do not run until they are selected.
    pub fn from_config(config: &Config) -> Result<Self, Errors> {
        Ok(Self { stages: build::stages(config)?, ruby: None })
    }

    /// Adds a modifier to run before the others, as a project's own rules do.
    pub fn prepend(mut self, modifier: impl Modifier + 'static) -> Self {
        self.stages.insert(0, Stage::new(Arc::new(modifier)));
        self
    }

    /// Adds a modifier to run after the others.
    pub fn append(mut self, modifier: impl Modifier + 'static) -> Self {
        self.stages.push(Stage::new(Arc::new(modifier)));
        self
    }

    /// Supplies the VM for `ruby` actions. Without one, such a rule fails where it matches.
    pub fn with_ruby(mut self, ruby: Arc<dyn RubyActions>) -> Self {
        self.ruby = Some(ruby);
        self
    }

    /// Chooses the modifiers that run. The syntax of the others is left as it is.
    /// An unknown name is an error, whose text suggests the nearest.
    pub fn select(mut self, selection: &Selection) -> Result<Self, String> {
        let known = || self.stages.iter().flat_map(Stage::names);
        if let Some(name) = selection.only.iter().chain(&selection.except).find(|name| !known().any(|k| k == *name)) {
            if Bundled::find(name).is_some() {
                return Err(format!("`{name}` is not in use: add it to `use` in vernacular.toml"));
            }
            let mut known: Vec<_> = known().collect();
            known.dedup();
            return Err(format!("unknown modifier `{name}`: {}", suggest(name, known)));
        }
        for stage in &mut self.stages {
            let among = |names: &[String]| stage.names().any(|own| names.iter().any(|name| name == own));
            let wanted =
                if selection.only.is_empty() { stage.codemod == selection.codemods } else { among(&selection.only) };
            stage.running = wanted && !among(&selection.except);
        }
        Ok(self)
    }

    /// Runs one rule alone. This pipeline's sigils and annotations are left as they are.
    pub fn one_off(mut self, matcher: OneOff, replace: &str) -> Result<Self, Errors> {
        let (OneOff::Pattern(code) | OneOff::Regex(code)) = matcher;
        let name = if matches!(matcher, OneOff::Pattern(_)) { "pattern" } else { "regex" };
        // Errors point into this text as they would into a config.
        let text = format!("--{name} '{code}' --replace '{replace}'");
        let value = |end: usize, text: &str| Some(Spanned::new(end - text.len() - 2..end, text.to_string()));
        let code = value(name.len() + code.len() + 5, code);
        let mut rule = Rule::named(name);
        rule.replace = value(text.len(), replace);
        *(if name == "pattern" { &mut rule.pattern } else { &mut rule.regex }) = code;

        let file = ConfigFile { path: "(command line)".into(), text };
        let modifier = rules::compile(&rule, &file.text, false).map_err(|problem| file.locate(problem))?;
        self.stages.iter_mut().for_each(|stage| stage.running = false);
        self.stages.insert(0, Stage::new(modifier));
        Ok(self)
    }

    /// A quick test. When it is false, the file comes out as it went in.
    pub fn may_change(&self, input: Input) -> bool {
        self.stages.iter().any(|stage| stage.runs_on(input.project_path) && stage.modifier.may_match(input.bytes))
    }

    /// A hash of all that decides a file's output, apart from its contents and the build of this crate.
    /// It is the same in every process.
    pub fn fingerprint(&self, project_path: &Path) -> u128 {
        let mut hash = Xxh3::new();
        for stage in &self.stages {
            let modifier = &stage.modifier;
            for part in [modifier.name(), modifier.fingerprint(), stage.bundle.unwrap_or_default()] {
                hash.update(&(part.len() as u64).to_le_bytes());
                hash.update(part.as_bytes());
            }
            hash.update(&[stage.running.into(), stage.files.allows(project_path).into()]);
        }
        hash.digest128()
    }

    /// Rewrites a file.
    pub fn rewrite<'a>(&self, input: Input<'a>) -> Result<Rewritten<'a>, Errors> {
        self.run(input, RunOptions::default())
    }

    /// Rewrites a file, with a reviewer, a trace or another kind of check.
    pub fn run<'a>(&self, input: Input<'a>, options: RunOptions) -> Result<Rewritten<'a>, Errors> {
        if options.check != Check::Always && !self.may_change(input) {
            return Ok(Rewritten { bytes: input.bytes.into(), lines: LineMap::default() });
        }
        crate::limits::with_deep_stack(|| run::run(self, input, options))
    }

    /// A file's tokens or tree.
    pub fn inspect(&self, input: Input, inspection: Inspection) -> Result<String, Errors> {
        self.read(input, |source| {
            crate::inspect::inspect(source, inspection)
                .map_err(|problem| problem.in_file(input.path, source.text()).into())
        })
    }

    /// A file's text, with a number in place of each sigil and blanks in place of each annotation.
    pub fn masked(&self, input: Input) -> String {
        self.read(input, |source| source.masked())
    }

    /// Lends a file to `look` as the first modifier would see it.
    fn read<T>(&self, input: Input, look: impl FnOnce(&Source) -> T) -> T {
        let (charset, text) = Charset::decode(split_mark(input.bytes).1);
        let dialect = self.dialect(|_| true);
        let context = Context { dialect: &dialect, reading: Reading::of(charset), ruby: None, foreign: None };
        crate::limits::with_deep_stack(|| look(&Source::new(&text, context)))
    }

    /// The expressions that the stages that pass a test will replace, and that may not be Ruby.
    fn foreign(&self, source: &Source, wanted: impl Fn(&Stage) -> bool) -> Vec<Range<usize>> {
        self.stages.iter().filter(|stage| wanted(stage)).flat_map(|stage| stage.modifier.foreign(source)).collect()
    }

    /// The syntax added by the stages that pass a test.
    fn dialect(&self, wanted: impl Fn(&Stage) -> bool) -> Dialect {
        self.stages.iter().filter(|stage| wanted(stage)).filter_map(|stage| stage.modifier.syntax()).collect()
    }
}
