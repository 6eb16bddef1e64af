//! `vernacular.toml` and rule files: their keys, with the place of each value so that errors can point at it.

mod file;
mod filter;
mod shorthand;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

pub(crate) use file::ConfigFile;
pub use filter::FileFilter;
pub use shorthand::{OneOrMany, TextOr};

use crate::Errors;

/// The settings of a Vernacular project.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "vernacular.toml")]
pub struct Config {
    /// The modifiers to run, in order: bundled ones, this file's own, and paths of rule files ending in `.toml`.
    /// By default, number_sigil, date_sigil, uri_sigil, typed_params and typed_returns.
    #[serde(rename = "use")]
    #[schemars(with = "Option<Vec<String>>")]
    pub uses: Option<Vec<Spanned<String>>>,
    /// Globs of the files to rewrite, from the project's folder. By default, all.
    #[schemars(with = "Option<Vec<String>>")]
    pub include: Option<Vec<Spanned<String>>>,
    /// Globs of files to leave alone.
    #[schemars(with = "Option<Vec<String>>")]
    pub exclude: Option<Vec<Spanned<String>>>,
    /// The project's own rules. They run before those in `use`, in this order, unless `use` names them.
    #[serde(default, rename = "modifier")]
    #[schemars(with = "Vec<Rule>", !default)]
    pub rules: Vec<Spanned<Rule>>,
    #[serde(skip)]
    pub(crate) file: ConfigFile,
}

impl Config {
    /// Reads a config's contents. `path` names it in errors, and rule files are found from its folder.
    pub fn parse(contents: impl AsRef<[u8]>, path: &Path) -> Result<Self, Errors> {
        let file = ConfigFile::decode(contents.as_ref(), path)?;
        Ok(Self { file: file.clone(), ..file.parse()? })
    }

    /// The project's `include` and `exclude`.
    pub fn files(&self) -> Result<FileFilter, Errors> {
        Ok(FileFilter::new(self.include.as_deref(), self.exclude.as_deref()).map_err(|p| self.file.locate(p))?)
    }

    /// The paths of the rule files that `use` names.
    pub fn rule_files(&self) -> impl Iterator<Item = PathBuf> {
        self.uses.iter().flatten().filter_map(|name| self.rule_file(name.get_ref()))
    }

    pub(crate) fn rule_file(&self, name: &str) -> Option<PathBuf> {
        name.ends_with(".toml").then(|| self.file.path.with_file_name("").join(name))
    }
}

/// A file of rules, named in `use` or bundled.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleFile {
    pub description: Option<String>,
    #[serde(default, rename = "modifier")]
    pub rules: Vec<Spanned<Rule>>,
}

/// A modifier: one matcher (`sigil`, `regex` or `pattern`) and one action (`replace` or `ruby`).
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Its name in `use`, `--only`, disable comments and errors.
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// What it does, for `vernacular modifiers`.
    pub description: Option<String>,
    /// Matches `~NAME(...)`. The text between the balanced parentheses is `$TEXT`, or `text` in `ruby`.
    #[schemars(with = "Option<String>")]
    pub sigil: Option<Spanned<String>>,
    /// Matches a regular expression, in the syntax of Rust's `regex` crate. Its groups are `$1` and `${name}`.
    #[schemars(with = "Option<String>")]
    pub regex: Option<Spanned<String>>,
    /// Matches Ruby code as a tree. `$NAME` is one node or a whole body, `*$NAME` any number of arguments.
    #[schemars(with = "Option<String>")]
    pub pattern: Option<Spanned<String>>,
    /// The template of the replacement.
    #[schemars(with = "Option<String>")]
    pub replace: Option<Spanned<String>>,
    /// Ruby code whose value is the replacement; `nil` leaves the match. It sees `text` and `captures`.
    #[schemars(with = "Option<String>")]
    pub ruby: Option<Spanned<String>>,
    /// Where a `regex` match may begin. By default, in code.
    #[schemars(with = "Option<Scope>")]
    pub scope: Option<Spanned<Scope>>,
    /// Narrows what the names of a `pattern` match.
    #[serde(rename = "where")]
    #[schemars(with = "Option<BTreeMap<String, TextOr<Constraint>>>")]
    pub constraints: Option<BTreeMap<Spanned<String>, Spanned<TextOr<Constraint>>>>,
    /// Narrows a `pattern` to code within a node of some kind, or one that matches another pattern.
    #[schemars(with = "Option<TextOr<Constraint>>")]
    pub inside: Option<Spanned<TextOr<Constraint>>>,
    /// Globs of the files that this rule rewrites. By default, all.
    #[schemars(with = "Option<Vec<String>>")]
    pub include: Option<Vec<Spanned<String>>>,
    /// Globs of files that this rule leaves alone.
    #[schemars(with = "Option<Vec<String>>")]
    pub exclude: Option<Vec<Spanned<String>>>,
    /// The rule is for editing source: it never runs on load, and `rewrite --codemods` runs only such rules.
    #[serde(default)]
    pub codemod: bool,
    /// What `vernacular test` checks.
    #[serde(default)]
    #[schemars(with = "Vec<Example>", !default)]
    pub examples: Vec<Spanned<Example>>,
}

impl Rule {
    /// A rule with no matcher or action yet.
    pub(crate) fn named(name: &str) -> Self {
        Self {
            name: Spanned::new(0..0, name.into()),
            description: None,
            sigil: None,
            regex: None,
            pattern: None,
            replace: None,
            ruby: None,
            scope: None,
            constraints: None,
            inside: None,
            include: None,
            exclude: None,
            codemod: false,
            examples: Vec::new(),
        }
    }
}

/// Where a regex's match may begin.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Outside strings and comments. `#{...}` is code.
    #[default]
    Code,
    /// In the text of strings, quoted symbols, regexps and heredocs.
    Strings,
    /// In comments.
    Comments,
    /// Anywhere.
    All,
}

/// A test of a node, which must pass each key that is given. A plain string is a kind, or else a pattern.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Constraint {
    /// The node's type, as the `parser` gem names it (`lvar`, `send`, `str`...), or a list of types.
    #[schemars(with = "Option<OneOrMany>")]
    pub kind: Option<Spanned<OneOrMany>>,
    /// A regular expression that is found in the node's text.
    #[schemars(with = "Option<String>")]
    pub regex: Option<Spanned<String>>,
    /// A pattern that the node matches.
    #[schemars(with = "Option<String>")]
    pub pattern: Option<Spanned<String>>,
    /// A test that must fail.
    #[schemars(with = "Option<TextOr<Constraint>>")]
    pub not: Option<Box<Spanned<TextOr<Constraint>>>>,
}

/// Code, and what one modifier on its own makes of it.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Example {
    /// The code as written.
    pub input: String,
    /// The code as rewritten. With neither this nor `error`, the input must be left as it is.
    pub output: Option<String>,
    /// Part of the error's message, for code that must be refused.
    pub error: Option<String>,
}
