//! What each modifier says of itself, and its examples as tests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Input, Pipeline, Stage};
use crate::config::{ConfigFile, Rule};
use crate::lines::Lines;
use crate::{Bundled, Errors, Example, FileFilter};

/// A modifier, as `vernacular modifiers` lists it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Description {
    /// Its name.
    pub name: String,
    /// What it does, if it says. The first line is a summary.
    pub description: String,
    /// The name in the catalogue of which it is the whole or a part.
    pub bundle: Option<&'static str>,
    /// Whether it is only for editing source.
    pub codemod: bool,
    /// Whether the pipeline runs it.
    pub running: bool,
    /// Its examples.
    pub examples: Vec<Example>,
}

/// What came of one example.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExampleResult {
    /// The modifier's name.
    pub modifier: String,
    /// The file that holds the example.
    pub path: PathBuf,
    /// Its line in that file.
    pub line: usize,
    /// The example.
    pub example: Example,
    /// What the modifier made of its input.
    pub actual: Result<String, Errors>,
}

impl ExampleResult {
    /// Whether the modifier did as the example says.
    pub fn passed(&self) -> bool {
        let Example { input, output, error } = &self.example;
        match (&self.actual, error) {
            (Ok(actual), None) => actual == output.as_ref().unwrap_or(input),
            (Err(errors), Some(wanted)) => errors.0.iter().any(|error| error.message.contains(wanted)),
            _ => false,
        }
    }
}

impl Stage {
    /// The `[[modifier]]` that defines or, for one written in Rust, describes this stage.
    fn rule(&self) -> Option<(Rule, Arc<ConfigFile>)> {
        self.definition.as_deref().cloned().or_else(|| {
            let (mut rules, file) = Bundled::find(self.bundle?)?.read();
            Some((rules.rules.pop()?.into_inner(), file))
        })
    }

    fn describe(&self) -> Description {
        let name = self.modifier.name();
        let rule = self.rule().map_or_else(|| Rule::named(name), |(rule, _)| rule);
        Description {
            name: name.into(),
            description: rule.description.unwrap_or_default(),
            bundle: self.bundle,
            codemod: self.codemod,
            running: self.running,
            examples: rule.examples.into_iter().map(toml::Spanned::into_inner).collect(),
        }
    }
}

impl Bundled {
    /// The modifiers that it consists of, with their examples.
    pub fn modifiers(&self) -> Vec<Description> {
        self.stages().iter().map(Stage::describe).collect()
    }
}

impl Pipeline {
    /// Its modifiers in order, those that are not running too.
    pub fn modifiers(&self) -> Vec<Description> {
        self.stages.iter().map(Stage::describe).collect()
    }

    /// Runs the examples of every modifier, codemods too. Each modifier runs alone.
    pub fn test_examples(&self) -> Vec<ExampleResult> {
        let mut results = Vec::new();
        for (index, stage) in self.stages.iter().enumerate() {
            let Some((rule, file)) = stage.rule() else { continue };
            let mut alone = self.clone();
            alone.stages.iter_mut().enumerate().for_each(|(other, stage)| stage.running = other == index);
            alone.stages[index].files = FileFilter::default();
            let lines = Lines::new(&file.text);
            for example in rule.examples {
                let line = lines.index(example.span().start) + 1;
                let example = example.into_inner();
                let actual = alone
                    .rewrite(Input::new(example.input.as_bytes(), Path::new("example.rb")))
                    .map(|rewritten| String::from_utf8_lossy(&rewritten.bytes).into_owned());
                let modifier = stage.modifier.name().into();
                results.push(ExampleResult { modifier, path: file.path.clone(), line, example, actual });
            }
        }
        results
    }
}
