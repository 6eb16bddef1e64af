//! `vernacular build`: a program and all that it requires, as one executable.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use super::Status;
use super::subject::{Subject, write_output};
use crate::cache::Cache;
use crate::executable::{self, Plan};
use crate::loading::ProjectLoader;
use crate::project::real_path;
use crate::{Error, Result, console, sources};

#[derive(clap::Args)]
pub struct Args {
    /// The entry script
    file: PathBuf,
    /// Where to write the executable
    #[arg(short, long, value_name = "APP")]
    output: PathBuf,
    /// Also carry these files, which the program finds only as it runs. Quote it, and repeat it for more
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Add to $LOAD_PATH
    #[arg(short = 'I', value_name = "FOLDER")]
    load_path: Vec<PathBuf>,
}

pub(super) fn run(args: &Args, config: Option<&Path>) -> Result<Status> {
    let Subject { real: entry, projects, .. } = Subject::open(&args.file, config)?;
    let load_path = args.load_path.iter().map(|folder| real_path(folder)).collect::<Result<_>>()?;
    let mut included = args.include.iter().map(|glob| matches(glob)).collect::<Result<Vec<_>>>()?.concat();
    // A wide glob takes in the result of an earlier build.
    let earlier = real_path(&args.output).ok().filter(|output| executable::is_built(output));
    included.retain(|path| Some(path) != earlier.as_ref());

    let loader = ProjectLoader::new(projects, Cache::locate().ok());
    let payload = executable::collect(Plan { entry, load_path, included }, &loader)?;
    write_output(&args.output, &executable::attach(&payload)?[..], 0o755, payload.sources())?;
    let files = console::count(payload.sources().count(), "file");
    console::message(format_args!("{} holds {files}", args.output.display()));
    Ok(Status::Success)
}

/// The files that a glob names, or all those under it if it is a folder.
fn matches(glob: &str) -> Result<Vec<PathBuf>> {
    let is_plain = |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(['*', '?', '[', '{', '\\']);
    let start: PathBuf = Path::new(glob).iter().take_while(is_plain).collect();
    let rest: PathBuf = Path::new(glob).iter().skip(start.iter().count()).collect();
    let rest = if rest.as_os_str().is_empty() { "**".into() } else { rest.to_string_lossy() };
    let matcher = GlobBuilder::new(&rest).literal_separator(true).build().map_err(Error::other)?.compile_matcher();

    let mut found = Vec::new();
    if let Ok(start) = Path::new(".").join(start).canonicalize() {
        let depth = (!rest.contains("**")).then(|| rest.split('/').count());
        for entry in sources::walker(&start, |_| true).max_depth(depth).build() {
            let path = entry.map_err(Error::other)?.into_path();
            if path.is_file() && path.strip_prefix(&start).is_ok_and(|inside| matcher.is_match(inside)) {
                found.push(path);
            }
        }
    }
    found.sort();
    Some(found)
        .filter(|found| !found.is_empty())
        .ok_or_else(|| Error::other(format!("`--include {glob}` matches no file")))
}
