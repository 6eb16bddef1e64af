//! `vernacular init`: a first config, which spells out the defaults.

use std::path::Path;

use vernacular_rewrite::Bundled;

use super::Status;
use crate::{CONFIG_NAME, Error, Result, atomic, console};

const GUIDE: &str = r#"
# The files to rewrite, as globs from this folder. By default, all but vendored code.
# include = ["app/**", "lib/**"]
# exclude = ["lib/generated/**"]

# A rule of your own. `vernacular test` runs its examples.
# [[modifier]]
# name = "exist"
# pattern = 'File.exists?($PATH)'
# replace = 'File.exist?($PATH)'
# examples = [{ input = "File.exists?(name)", output = "File.exist?(name)" }]
"#;

pub(super) fn run(config: Option<&Path>) -> Result<Status> {
    let path = config.unwrap_or(Path::new(CONFIG_NAME));
    let entry =
        |bundled: &Bundled| format!("  {}\"{}\",\n", if bundled.is_default() { "" } else { "# " }, bundled.name());
    let entries: String = Bundled::all().iter().map(entry).collect();
    let text = format!(
        "# The modifiers to run, in order. `vernacular modifiers` explains them.\nuse = [\n{entries}]\n{GUIDE}"
    );

    atomic::create_new(path, text.as_bytes()).map_err(Error::file("create", path))?;
    console::message(format_args!("created {}", path.display()));
    Ok(Status::Success)
}
