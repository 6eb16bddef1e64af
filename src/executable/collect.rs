//! Gathers a program's files by following its requires. The program is not run: a VM is asked only where `require`
//! would look, so that `build` and `run` agree.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use vernacular_bytecode::Image;
use vernacular_compiler::Options;
use vernacular_core::exception::render_uncaught;
use vernacular_core::loading::{load_path, needs_choice, path_string};
use vernacular_core::prelude::{Array, Vm};
use vernacular_runtime::{LIBRARIES, LoadFailure, Loader, PlainLoader};

use super::requests::{self, Need, Request};
use super::{Carried, Payload};
use crate::loading::ProjectLoader;
use crate::project::{is_foreign, real_path};
use crate::{Error, Result, console, interrupt};

/// What the user asks to have built. The paths are absolute.
pub struct Plan {
    pub entry: PathBuf,
    pub load_path: Vec<PathBuf>,
    pub included: Vec<PathBuf>,
}

/// The payload for a plan. What it has to leave out, it reports on standard error.
pub fn collect(plan: Plan, loader: &ProjectLoader) -> Result<Payload> {
    let vm = Vm::new();
    vm.provide::<Box<dyn Loader>>(Box::new(PlainLoader));
    let (built_in, has_rubygems, seen, queue, on_disk, payload) = Default::default();
    let mut collector =
        Collector { vm: &vm, loader, plan: &plan, built_in, has_rubygems, seen, queue, on_disk, payload };
    vm.enter(|| collector.run()).map_err(Error::other)??;
    Ok(collector.payload)
}

struct Collector<'a> {
    vm: &'a Vm,
    loader: &'a ProjectLoader,
    plan: &'a Plan,
    built_in: Vec<PathBuf>,
    /// Once RubyGems has had to choose a version, it finds every gem.
    has_rubygems: bool,
    seen: HashSet<PathBuf>,
    /// The requests that are yet to be followed, each with the file that makes it.
    queue: VecDeque<(PathBuf, Request)>,
    /// The files to unpack, with their content. A later entry for a path wins.
    on_disk: Vec<(PathBuf, Vec<u8>)>,
    payload: Payload,
}

impl Collector<'_> {
    fn run(&mut self) -> Result<()> {
        let plan = self.plan;
        self.checked(vernacular_runtime::boot(self.vm))?;
        // No program is running that could handle a signal.
        interrupt::install();
        self.built_in = self.checked(built_in_features(self.vm))?;
        plan.load_path.iter().for_each(|folder| self.add_folder(folder));
        self.payload.entry = plan.entry.clone().into();
        self.add_code(&plan.entry, &plan.entry)?;
        for path in &plan.included {
            // Code is there only to be listed, so its text stays out.
            let is_code = path.extension().is_some_and(|extension| extension == "rb");
            let content = if is_code { self.add_code(path, path).map(|()| Vec::new())? } else { read(path)? };
            self.on_disk.push((path.clone(), content));
        }
        // A file that is missing may turn up once another has added to the load path.
        let mut missing = Vec::new();
        while let Some((asker, request)) = self.queue.pop_front() {
            let folders = self.payload.load_path.len();
            if !self.follow(&request.need)? {
                missing.push((asker, request));
            } else if self.payload.load_path.len() > folders {
                self.queue.extend(missing.drain(..));
            }
        }
        for (path, content) in self.on_disk.drain(..) {
            let data = Carried { real: path.clone().into(), image: None, content: None };
            self.payload.files.entry(path.into()).or_insert(data).content = Some(content);
        }
        missing.iter().try_for_each(|(asker, request)| self.report(asker, request))
    }

    fn checked<T>(&self, result: vernacular_vm::Result<T>) -> Result<T> {
        match self.vm.rescue(self.vm.classes.exception, result) {
            Ok(outcome) => outcome.map_err(|exception| Error::other(render_uncaught(self.vm, exception))),
            Err(_) => Err(Error::other("the search for a file was cut short")),
        }
    }

    fn add_folder(&mut self, folder: &Path) {
        load_path(self.vm).push(path_string(self.vm, folder));
        self.keep_folder(folder);
    }

    fn keep_folder(&mut self, folder: &Path) {
        if !self.payload.load_path.iter().any(|known| known == folder) {
            self.payload.load_path.push(folder.into());
        }
    }

    /// Carries the file at `path` under `key`.
    fn add_code(&mut self, key: &Path, path: &Path) -> Result<()> {
        if !self.seen.insert(key.into()) {
            return Ok(());
        }
        let bundled = path.to_str().and_then(|path| path.strip_prefix("<bundled>/")?.strip_suffix(".rb"));
        if let Some(&(_, image)) = LIBRARIES.iter().find(|(name, _)| Some(*name) == bundled) {
            // Every executable has it, but it may require what is not bundled.
            return self.scan(&Image::open(image).map_err(Error::other)?, path, path);
        }
        let (real, main_script) = (real_path(path)?, key == self.plan.entry);
        let options = Options { path: shown(path), main_script, ..Options::default() };
        let image = self.loader.load(path, &real, &options).map_err(|failure| match failure {
            LoadFailure::Syntax(error) => Error::other(error),
            LoadFailure::Io(error) => Error::file("read", path)(error),
        })?;
        self.scan(&image, path, &real)?;
        let data = |length| read(path).map(|text| text[text.len().saturating_sub(length as usize)..].to_vec());
        let content = image.header().data_length.filter(|_| main_script).map(data).transpose()?;
        self.payload
            .files
            .insert(key.into(), Carried { real: real.into(), image: Some(image.bytes().into()), content });
        Ok(())
    }

    fn scan(&mut self, image: &Image, path: &Path, real: &Path) -> Result<()> {
        let requests = requests::find(image, path, real).map_err(Error::other)?;
        self.queue.extend(requests.into_iter().map(|request| (path.into(), request)));
        Ok(())
    }

    /// Whether the need could be met.
    fn follow(&mut self, need: &Need) -> Result<bool> {
        let name = match need {
            Need::Unknown => return Ok(false),
            Need::Data(path) => {
                if path.is_file() && !super::is_built(path) {
                    if !is_library(path) {
                        console::message(format_args!(
                            "note: {} is carried as it is, since the program opens it",
                            shown(path)
                        ));
                    }
                    self.on_disk.push((path.clone(), read(path)?));
                }
                return Ok(true);
            }
            Need::Folder(folder) => {
                fs::canonicalize(folder).into_iter().for_each(|folder| self.add_folder(&folder));
                return Ok(true);
            }
            Need::Feature(name) if self.built_in.contains(&Path::new(name).with_extension("")) => return Ok(true),
            Need::Feature(name) => name,
        };
        let found = self.resolve(name);
        let Some(path) = self.checked(found)? else { return Ok(false) };
        let mut key = &*path;
        if name.as_bytes().starts_with(b"./") {
            key = path.strip_prefix(env::current_dir().unwrap_or_default()).unwrap_or(&path);
        } else if let Some(folder) = path.ancestors().nth(Path::new(name).iter().count())
            && path.is_absolute()
            && !matches!(name.as_bytes(), [b'/' | b'~', ..])
        {
            self.keep_folder(folder);
        }
        self.add_code(key, &path).map(|()| true)
    }

    /// The Ruby file that `require` would load.
    fn resolve(&mut self, name: &OsStr) -> vernacular_vm::Result<Option<PathBuf>> {
        let (vm, feature) = (self.vm, [self.vm.string(name.as_bytes()).value()]);
        let search = || vm.call(load_path(vm), "resolve_feature_path", &feature);
        let mut found = search()?;
        if found.is_nil() && (self.has_rubygems || needs_choice(vm, name.as_bytes())) {
            self.has_rubygems = true;
            vm.call(vm.main, "require", &[vm.string("rubygems").value()])?;
            found = vm.call(vm.constant_at("Gem")?, "try_activate", &feature).and_then(|_| search())?;
        }
        let path = found.as_array().and_then(|pair| pair.iter().last()?.as_string());
        Ok(path.filter(|path| path.bytes().ends_with(b".rb")).map(|path| OsStr::from_bytes(path.bytes()).into()))
    }

    /// Libraries often try for files that they can do without, so of theirs only a certain failure is reported.
    fn report(&self, asker: &Path, request: &Request) -> Result<()> {
        let is_library = is_library(asker);
        let place = format!("{}:{}", shown(asker), request.line);
        match &request.need {
            Need::Feature(name) => {
                let fault = format!("{place}: `{}` is not found, or is a C extension", shown(name.as_ref()));
                if request.is_certain && asker == self.plan.entry {
                    return Err(Error::other(format!("{fault}; install it, or name its folder with -I")));
                }
                if request.is_certain || !is_library {
                    console::message(format_args!("warning: {fault}, so it is left out"));
                }
            }
            _ if self.plan.included.is_empty() && (!is_library || asker.iter().any(|part| part == "gems")) => {
                console::message(format_args!(
                    "warning: {place}: this file is named only at run time; add it with --include"
                ));
            }
            _ => {}
        }
        Ok(())
    }
}

fn is_library(path: &Path) -> bool {
    !path.is_absolute() || path.ancestors().any(|folder| is_foreign(folder, |_| false))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(Error::file("read", path))
}

fn shown(path: &Path) -> String {
    path.strip_prefix(env::current_dir().unwrap_or_default()).unwrap_or(path).display().to_string()
}

/// The features that count as loaded from the start, without their endings.
fn built_in_features(vm: &Vm) -> vernacular_vm::Result<Vec<PathBuf>> {
    let loaded: Array = vm.convert(vm.global("$LOADED_FEATURES")?)?;
    Ok(loaded.iter().filter_map(|feature| Some(Path::new(&*feature.as_string()?.lossy()).with_extension(""))).collect())
}
