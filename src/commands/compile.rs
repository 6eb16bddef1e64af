//! `vernacular compile`: one source file to one compiled file.

use std::path::{Path, PathBuf};

use super::Status;
use super::subject::{Subject, write_output};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// A Ruby or Tuby file
    file: PathBuf,
    /// Where to write [default: FILE, ending in .vbc]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
}

pub(super) fn run(args: &Args, config: Option<&Path>) -> Result<Status> {
    let subject = Subject::open(&args.file, config)?;
    if subject.file().is_compiled() {
        return Err(Error::other(format!("{} is compiled already", args.file.display())));
    }
    let bytes = subject.file().to_compiled(&subject.options()).map_err(Error::other)?;
    let output = args.output.clone().unwrap_or_else(|| args.file.with_extension("vbc"));
    write_output(&output, &bytes[..], 0o644, [&*subject.real].into_iter()).map(|()| Status::Success)
}
