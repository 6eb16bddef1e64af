//! Runs a built program.
//!
//! Its files keep their paths, under a root. That is a folder which does not exist, unless the program looks for some
//! of them on disk: then those are unpacked. Either way, their code comes from the payload.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::{env, io};

use vernacular_bytecode::Image;
use vernacular_compiler::Options;
use vernacular_core::loading::{load_path, path_string};
use vernacular_runtime::{CommandLine, LoadFailure, Loader, Script};
use vernacular_vm::{Source, Vm};

use super::{Carried, IMAGINARY_ROOT, Payload};
use crate::loading::{File, Host};
use crate::{Error, Result, private};

/// Runs this process's payload, and exits as it does. Every argument is the program's.
pub fn start() -> Result<Infallible> {
    let (payload, checksum) = super::detach()?;
    let root = if payload.files.values().any(|file| file.content.is_some()) {
        let folder = env::temp_dir();
        unpack(&payload, &folder, checksum).map_err(Error::file("unpack the program's files into", &folder))?
    } else {
        IMAGINARY_ROOT.into()
    };
    let mut command = CommandLine::default();
    command.script = Script::File(under(&root, &payload.entry));
    command.arguments = env::args_os().skip(1).collect();

    let folders: Vec<_> = payload.load_path.iter().map(|folder| under(&root, folder)).collect();
    let host = Host::new(PayloadLoader { payload, root }).starting_with(move |vm| {
        folders.iter().for_each(|folder| load_path(vm).push(path_string(vm, folder).copy(vm)));
        Ok(())
    });
    vernacular_runtime::run(&command, host)
}

fn under(root: &Path, path: impl AsRef<Path>) -> PathBuf {
    root.join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}

/// Writes the files that are not there from an earlier run, and gives the root.
fn unpack(payload: &Payload, temporary: &Path, checksum: u64) -> io::Result<PathBuf> {
    let own = private::anchored_folder(&temporary.join(format!("vernacular-built-{}", private::user())))?;
    let root = own.join(format!("{checksum:016x}"));
    for (path, file) in &payload.files {
        let path = under(&root, path);
        // A path such as `bin/../templates` leads through a folder that may hold only code.
        path.parent().map_or(Ok(()), private::folder)?;
        file.content.as_ref().map_or(Ok(()), |content| private::file(&path, content))?;
    }
    Ok(root)
}

/// Loads what the payload has from there, and any other file as plain Ruby.
struct PayloadLoader {
    payload: Payload,
    root: PathBuf,
}

impl PayloadLoader {
    fn find(&self, path: &Path) -> Option<(&Carried, &[u8])> {
        let get = |key: &Path| self.payload.files.get(key.as_os_str());
        let file = match path.strip_prefix(&self.root) {
            Ok(inside) => get(&Path::new("/").join(inside)),
            Err(_) => get(path).or_else(|| get(path.strip_prefix(env::current_dir().ok()?).ok()?)),
        }?;
        Some((file, file.image.as_deref()?))
    }
}

impl Loader for PayloadLoader {
    fn compile(&self, bytes: &[u8], options: &Options) -> std::result::Result<Image, LoadFailure> {
        File { bytes, path: options.path.as_ref(), place: None }.image(options, None).map_err(LoadFailure::Syntax)
    }

    fn carries(&self, path: &Path) -> bool {
        self.find(path).is_some()
    }

    fn intercept(&self, vm: &Vm, path: &Path, _: &Path, _: &Options) -> vernacular_vm::Result<Option<Source>> {
        let Some((file, image)) = self.find(path) else { return Ok(None) };
        let image = Image::open(image.to_vec()).map_err(|invalid| vm.runtime_error(invalid.to_string()))?;
        let real = path_string(vm, &under(&self.root, &file.real));
        Ok(Some(vm.new_source(image, path_string(vm, path), Some(real), false)))
    }
}
