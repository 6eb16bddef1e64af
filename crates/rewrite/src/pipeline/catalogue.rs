//! The bundled modifiers. Each has a file in `modifiers/` with its description and examples, and the rule itself
//! where that is not Rust. The files are read only on demand, so the default pipeline costs nothing to build.

use std::sync::Arc;

use super::stage::{Stage, rule_stage};
use crate::config::{ConfigFile, RuleFile};
use crate::{Modifier, bundled};

/// A modifier, or a set of rules, that `use` can name.
pub struct Bundled {
    name: &'static str,
    toml: &'static str,
    native: Option<fn() -> Arc<dyn Modifier>>,
}

macro_rules! bundled {
    ($name:literal) => {
        Bundled { name: $name, toml: include_str!(concat!("../../modifiers/", $name, ".toml")), native: None }
    };
    ($name:literal, $modifier:expr) => {
        Bundled { native: Some(|| Arc::new($modifier)), ..bundled!($name) }
    };
}

/// How many of the first in the catalogue are on by default.
const DEFAULTS: usize = 5;

static CATALOGUE: &[Bundled] = &[
    bundled!("number_sigil", bundled::NumberSigil),
    bundled!("date_sigil", bundled::DateSigil),
    bundled!("uri_sigil", bundled::UriSigil),
    bundled!("typed_params", bundled::TypedParams),
    bundled!("typed_returns", bundled::TypedReturns),
    bundled!("rbs_comments", bundled::RbsComments),
    bundled!("fold_constants", bundled::FoldConstants),
    bundled!("fast_idioms"),
    bundled!("durations"),
    bundled!("money_sigil"),
    bundled!("path_sigil"),
    bundled!("debug_print"),
    bundled!("modern_ruby"),
];

pub(super) fn default_stages() -> impl Iterator<Item = Stage> {
    CATALOGUE[..DEFAULTS].iter().flat_map(Bundled::stages)
}

impl Bundled {
    /// All of them, the defaults first.
    pub fn all() -> &'static [Self] {
        CATALOGUE
    }

    /// The one with a name.
    pub fn find(name: &str) -> Option<&'static Self> {
        CATALOGUE.iter().find(|bundled| bundled.name == name)
    }

    /// Its name in `use`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it runs when there is no `use`.
    pub fn is_default(&self) -> bool {
        CATALOGUE[..DEFAULTS].iter().any(|default| default.name == self.name)
    }

    /// Its file in `modifiers/`.
    pub fn toml(&self) -> &'static str {
        self.toml
    }

    /// What it does. The first line is a summary.
    pub fn description(&self) -> String {
        let (rules, _) = self.read();
        rules.description.or_else(|| rules.rules.first()?.get_ref().description.clone()).unwrap_or_default()
    }

    pub(super) fn read(&self) -> (RuleFile, Arc<ConfigFile>) {
        let file = ConfigFile { path: format!("modifiers/{}.toml", self.name).into(), text: self.toml.into() };
        (file.parse().expect("bundled files are tested"), Arc::new(file))
    }

    pub(super) fn stages(&self) -> Vec<Stage> {
        if let Some(native) = self.native {
            return vec![Stage { bundle: Some(self.name), ..Stage::new(native()) }];
        }
        let (RuleFile { rules, .. }, file) = self.read();
        rules.iter().map(|rule| rule_stage(rule, &file, Some(self.name)).expect("bundled rules are tested")).collect()
    }
}
