//! A modifier in a pipeline, with what the config says of when it runs.

use std::path::Path;
use std::sync::Arc;

use toml::Spanned;

use crate::config::{ConfigFile, Rule};
use crate::{FileFilter, Modifier, Problem, rules};

#[derive(Clone)]
pub(super) struct Stage {
    pub modifier: Arc<dyn Modifier>,
    pub files: FileFilter,
    pub codemod: bool,
    /// A stage that is not running still lends its syntax to the scan.
    pub running: bool,
    /// The name in the catalogue, which selects and disables it as its own name does.
    pub bundle: Option<&'static str>,
    pub definition: Option<Arc<(Rule, Arc<ConfigFile>)>>,
}

impl Stage {
    pub fn new(modifier: Arc<dyn Modifier>) -> Self {
        Self { modifier, files: FileFilter::default(), codemod: false, running: true, bundle: None, definition: None }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.modifier.name()).chain(self.bundle)
    }

    pub fn runs_on(&self, project_path: &Path) -> bool {
        self.running && self.files.allows(project_path)
    }
}

/// The stage for one `[[modifier]]`. `bundle` is the bundled modifier that it is part of.
pub(super) fn rule_stage(
    rule: &Spanned<Rule>,
    file: &Arc<ConfigFile>,
    bundle: Option<&'static str>,
) -> Result<Stage, Problem> {
    let rule = rule.get_ref();
    let name = rule.name.get_ref();
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-/.".contains(c)) {
        return Err(Problem::new(rule.name.span(), "a modifier's name is one word")
            .help("use letters, digits and `_`, `-`, `/` or `.`"));
    }
    Ok(Stage {
        files: FileFilter::new(rule.include.as_deref(), rule.exclude.as_deref())?,
        codemod: rule.codemod,
        running: !rule.codemod,
        bundle,
        definition: Some(Arc::new((rule.clone(), file.clone()))),
        modifier: rules::compile(rule, &file.text, bundle.is_some())?,
    })
}
