//! Our side of the load hook in CRuby. The Ruby side is the gem, whose files this executable also carries.

mod server;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

pub use server::serve;

use crate::cache::{BUILD, Cache};
use crate::{Error, Result, private};

macro_rules! gem_files {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../../gem/lib/", $path)))),*] };
}

const LIBRARY: [(&str, &str); 7] = gem_files![
    "vernacular.rb",
    "vernacular/connection.rb",
    "vernacular/entry.rb",
    "vernacular/hook.rb",
    "vernacular/rewriter.rb",
    "vernacular/setup.rb",
    "vernacular/version.rb"
];

const SETUP: &str = "-rvernacular/setup";
const ENTRY: &str = "-rvernacular/entry";

/// Puts the gem's files in the cache, which the user may have linked to somewhere else.
pub fn unpack_into(cache: &Cache) -> io::Result<PathBuf> {
    unpack(cache.folder().canonicalize().as_deref().unwrap_or(cache.folder()))
}

/// Puts the gem's files in a folder under `parent`, for CRuby's load path.
fn unpack(parent: &Path) -> io::Result<PathBuf> {
    let folder = private::anchored_folder(parent)?.join(format!("hook-{BUILD}"));
    [&*folder, &folder.join("vernacular")].into_iter().try_for_each(private::folder)?;
    LIBRARY.iter().try_for_each(|(path, text)| private::file(&folder.join(path), text.as_bytes()))?;
    Ok(folder)
}

/// The temporary folder comes first, since programs that are running must outlive the removal of the cache.
fn library() -> Result<PathBuf> {
    let temporary = env::temp_dir().join(format!("vernacular-{}", private::user()));
    unpack(&temporary).or_else(|_| unpack_into(&Cache::locate().map_err(io::Error::other)?)).map_err(|error| {
        Error::other(format!("cannot write the load hook to {} or to the cache: {error}", temporary.display()))
    })
}

/// A command whose environment puts the hook in every CRuby that it starts.
pub fn command(program: &OsStr, config: Option<&Path>) -> Result<Command> {
    let inherited = |name| env::var_os(name).filter(|value| !value.is_empty());
    let others = inherited("RUBYLIB").into_iter().flat_map(|list| env::split_paths(&list).collect::<Vec<_>>());
    let load_path = env::join_paths([library()?].into_iter().chain(others)).map_err(Error::other)?;
    // The entry script runs inside its `-r`, so that one comes after all others.
    let options = inherited("RUBYOPT").unwrap_or_default().to_string_lossy().replace(SETUP, "").replace(ENTRY, "");
    let options: Vec<_> = [SETUP, &options, ENTRY].into_iter().flat_map(str::split_whitespace).collect();

    let mut command = Command::new(program);
    command.env("RUBYLIB", load_path).env("RUBYOPT", options.join(" ")).env("VERNACULAR_EXECUTABLE", executable()?);
    if let Some(config) = config {
        command.env("VERNACULAR_CONFIG", std::path::absolute(config).map_err(Error::file("find", config))?);
    }
    // Ruby loads the libraries on its command line before those in `RUBYOPT`.
    let name = Path::new(program).file_name().and_then(OsStr::to_str).unwrap_or_default();
    if name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.') == "ruby" {
        command.arg(SETUP);
    }
    Ok(command)
}

/// The path of this executable.
pub fn executable() -> Result<PathBuf> {
    env::current_exe().map_err(Error::file("find", Path::new("this executable")))
}
