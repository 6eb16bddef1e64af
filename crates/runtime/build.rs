//! Compiles the Ruby parts of the core and bundled libraries, so that starting a VM parses nothing.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::exit,
};

use vernacular_compiler::{Options, compile};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn ruby_files(folder: &Path, found: &mut Vec<PathBuf>) -> Outcome<()> {
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => ruby_files(&path, found)?,
            path if path.extension().is_some_and(|extension| extension == "rb") => found.push(path),
            _ => {}
        }
    }
    Ok(())
}

/// A Rust slice of each file's name and image, sorted by name.
fn table(part: &str, out: &Path) -> Outcome<String> {
    let (folder, mut files, mut rows) = (Path::new("ruby").join(part), Vec::new(), Vec::new());
    ruby_files(&folder, &mut files)?;
    for file in files {
        let name = file.strip_prefix(&folder)?.with_extension("").display().to_string();
        let options = Options { path: file.display().to_string(), core: true, ..Options::default() };
        let program = compile(&fs::read(&file)?, &options).map_err(|error| error.to_string())?;
        let image = out.join(format!("{part}-{}.bin", name.replace('/', "-")));
        fs::write(&image, program.encode())?;
        rows.push((name.clone(), format!("({name:?}, include_bytes!({image:?})),\n")));
    }
    rows.sort();
    Ok(format!("&[\n{}]", rows.into_iter().map(|(_, row)| row).collect::<String>()))
}

fn main() {
    println!("cargo::rerun-if-changed=ruby");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    for part in ["core", "lib"] {
        if let Err(error) = table(part, &out).and_then(|table| Ok(fs::write(out.join(format!("{part}.rs")), table)?)) {
            eprintln!("{error}");
            exit(1);
        }
    }
}
