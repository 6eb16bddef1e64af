//! `include` and `exclude` globs, of a project or of one rule.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use toml::Spanned;

use crate::Problem;

/// Says which files are rewritten. `*` stays within a folder and `**` crosses folders. A glob that matches a folder
/// matches all that is in it, and one with no `/` matches a name at any depth.
#[derive(Debug, Clone, Default)]
pub struct FileFilter {
    include: Option<GlobSet>,
    exclude: Option<GlobSet>,
}

impl FileFilter {
    pub(crate) fn new(
        include: Option<&[Spanned<String>]>,
        exclude: Option<&[Spanned<String>]>,
    ) -> Result<Self, Problem> {
        Ok(Self { include: include.map(compile).transpose()?, exclude: exclude.map(compile).transpose()? })
    }

    /// Whether a file is rewritten. Its path is from the project's folder.
    pub fn allows(&self, path: &Path) -> bool {
        let holds = |globs: &GlobSet| path.ancestors().any(|part| !part.as_os_str().is_empty() && globs.is_match(part));
        self.include.as_ref().is_none_or(holds) && !self.exclude.as_ref().is_some_and(holds)
    }
}

fn compile(globs: &[Spanned<String>]) -> Result<GlobSet, Problem> {
    let invalid = |span, error: globset::Error| Problem::new(span, format!("invalid glob: {}", error.kind()));
    let mut set = GlobSet::builder();
    for glob in globs {
        let text = glob.get_ref().trim_end_matches('/');
        let anchored = match text {
            "." => "**".into(),
            _ if text.contains('/') => text.trim_start_matches("./").trim_start_matches('/').into(),
            _ => format!("**/{text}"),
        };
        set.add(GlobBuilder::new(&anchored).literal_separator(true).build().map_err(|e| invalid(glob.span(), e))?);
    }
    set.build().map_err(|error| invalid(globs.first().map(Spanned::span).unwrap_or_default(), error))
}
