//! What the names of files and folders say in a Ruby project.

use std::ffi::OsStr;
use std::path::Path;

use super::CONFIG_NAME;

/// Whether a file's name marks it as Ruby. A file that is run, loaded or named by the user is Ruby whatever its name.
pub fn is_ruby_file(path: &Path) -> bool {
    matches!(text(path.extension()), "rb" | "rake" | "gemspec" | "ru")
        || matches!(text(path.file_name()), "Rakefile" | "Gemfile")
}

/// Whether a folder within a project holds other people's code: vendored code, installed gems or a standard library.
pub(crate) fn is_foreign(folder: &Path, is_root: impl Fn(&Path) -> bool) -> bool {
    let Some(parent) = folder.parent() else { return false };
    let beside = |name| parent.join(name).exists();
    match text(folder.file_name()) {
        // Deeper down, as in `app/models/vendor`, it is the name of one of the project's own modules.
        "vendor" => is_root(parent) || ["Gemfile", CONFIG_NAME, ".git"].into_iter().any(beside),
        // A gem home has the gems from a registry in `gems`, and those from Git in `bundler/gems`.
        "gems" | "bundler" => beside("specifications"),
        "site_ruby" | "vendor_ruby" => parent.ends_with("lib/ruby"),
        version => version.starts_with(|first: char| first.is_ascii_digit()) && parent.ends_with("lib/ruby"),
    }
}

fn text(name: Option<&OsStr>) -> &str {
    name.and_then(OsStr::to_str).unwrap_or_default()
}
