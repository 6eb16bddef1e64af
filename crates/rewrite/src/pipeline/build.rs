//! From a config to the stages of a pipeline.

use std::sync::Arc;

use toml::Spanned;

use super::catalogue::{self, Bundled};
use super::stage::{Stage, rule_stage};
use crate::config::{Config, ConfigFile, Rule, RuleFile};
use crate::error::suggest;
use crate::reading::{MAX_BYTES, read_file};
use crate::{Error, Errors, Problem};

/// The stages that a config asks for, in order.
pub(super) fn stages(config: &Config) -> Result<Vec<Stage>, Errors> {
    let file = Arc::new(config.file.clone());
    let uses = config.uses.as_deref().unwrap_or_default();
    let mut builder = Builder::default();
    let is_used = |rule: &&Spanned<Rule>| uses.iter().any(|name| name.get_ref() == rule.get_ref().name.get_ref());
    for rule in config.rules.iter().filter(|rule| !is_used(rule)) {
        builder.add_rule(rule, &file);
    }
    for name in uses {
        if let Err(errors) = builder.add_used(name, config, &file) {
            builder.errors.extend(errors.0);
        }
    }
    if config.uses.is_none() {
        builder.stages.extend(catalogue::default_stages());
    }
    if builder.errors.is_empty() { Ok(builder.stages) } else { Err(Errors(builder.errors)) }
}

#[derive(Default)]
struct Builder {
    stages: Vec<Stage>,
    errors: Vec<Error>,
    used: Vec<String>,
}

impl Builder {
    fn add_used(&mut self, entry: &Spanned<String>, config: &Config, file: &Arc<ConfigFile>) -> Result<(), Errors> {
        let name = entry.get_ref();
        let fault =
            |message: String, help: String| Errors::from(file.locate(Problem::new(entry.span(), message).help(help)));
        if self.used.contains(name) {
            return Err(fault(format!("`{name}` is named twice"), "remove one of them".into()));
        }
        self.used.push(name.clone());

        let own: Vec<_> = config.rules.iter().filter(|rule| rule.get_ref().name.get_ref() == name).collect();
        if !own.is_empty() {
            own.into_iter().for_each(|rule| self.add_rule(rule, file));
        } else if let Some(path) = config.rule_file(name) {
            let bytes = read_file(&path, MAX_BYTES).map_err(|error| {
                fault(format!("cannot read {}: {error}", path.display()), "paths start at this file's folder".into())
            })?;
            let file = Arc::new(ConfigFile::decode(&bytes, &path)?);
            file.parse::<RuleFile>()?.rules.iter().for_each(|rule| self.add_rule(rule, &file));
        } else if let Some(bundled) = Bundled::find(name) {
            if let Some(clash) = bundled.stages().iter().find(|stage| self.has(stage.modifier.name())) {
                let message = format!("`{name}` has a modifier `{}`, and so does this project", clash.modifier.name());
                return Err(fault(message, "rename the project's".into()));
            }
            self.stages.extend(bundled.stages());
        } else {
            let own = config.rules.iter().map(|rule| rule.get_ref().name.get_ref().as_str());
            let known = own.chain(Bundled::all().iter().map(|bundled| bundled.name()));
            return Err(fault(format!("unknown modifier `{name}`"), suggest(name, known)));
        }
        Ok(())
    }

    fn has(&self, name: &str) -> bool {
        self.stages.iter().any(|stage| stage.modifier.name() == name)
    }

    fn add_rule(&mut self, rule: &Spanned<Rule>, file: &Arc<ConfigFile>) {
        let name = &rule.get_ref().name;
        let is_default = |bundled: &Bundled| bundled.is_default();
        let result = if self.has(name.get_ref()) || Bundled::find(name.get_ref()).is_some_and(is_default) {
            let message = format!("there is already a modifier named `{}`", name.get_ref());
            Err(Problem::new(name.span(), message).help("give each its own name"))
        } else {
            rule_stage(rule, file, None)
        };
        match result {
            Ok(stage) => self.stages.push(stage),
            Err(problem) => self.errors.push(file.locate(problem)),
        }
    }
}
