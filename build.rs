//! Names the build by a hash of its sources, so that no build takes another's cache entries for its own.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The parts of a crate that the executable is not made from.
const NOT_BUILT: [&str; 2] = ["examples", "tests"];

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        return entries(path)?.iter().filter(|entry| entry.exists()).try_for_each(|entry| hash(entry, hasher));
    }
    (path, fs::read(path)?).hash(hasher);
    Ok(())
}

/// What the executable is made from. A published package has no `crates`, but its lock file has their checksums.
fn inputs() -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::from(["Cargo.lock", "Cargo.toml", "gem/lib", "src"].map(PathBuf::from));
    for folder in entries(Path::new("crates")).unwrap_or_default().iter().filter(|folder| folder.is_dir()) {
        paths.extend(entries(folder)?.into_iter().filter(|part| !NOT_BUILT.iter().any(|name| part.ends_with(name))));
    }
    Ok(paths)
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // A sigil's arithmetic uses the system's `Math`.
    env::var_os("TARGET").hash(&mut hasher);
    for path in inputs()? {
        println!("cargo::rerun-if-changed={}", path.display());
        hash(&path, &mut hasher)?;
    }
    // Relocating the parsers' and the JIT's tables would take a quarter of start-up.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux")
        && env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|libc| libc == "gnu")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rustc-env=VERNACULAR_BUILD={:016x}", hasher.finish());
    Ok(())
}
