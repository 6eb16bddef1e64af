//! Names the build by a hash of its sources, so that no build takes another's cache entries for its own.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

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

fn main() -> io::Result<()> {
    // A published package has no `crates`; its lock file names their versions.
    let crates = entries(Path::new("crates")).unwrap_or_default().into_iter().map(|folder| folder.join("src"));
    let mut hasher = DefaultHasher::new();
    for path in ["Cargo.lock", "gem/lib", "modifiers", "src"].map(PathBuf::from).into_iter().chain(crates) {
        if path.exists() {
            println!("cargo::rerun-if-changed={}", path.display());
            hash(&path, &mut hasher)?;
        }
    }
    // Relocating the parsers' and the JIT's tables would take a quarter of start-up.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux")
        && std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|libc| libc == "gnu")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rustc-env=VERNACULAR_BUILD={:016x}", hasher.finish());
    Ok(())
}
