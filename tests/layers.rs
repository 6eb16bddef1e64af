//! The modules of each crate depend one way.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;

/// The part of the VM that is as circular as Ruby: a class is an object, and a hash calls methods. It counts as one.
const RUBY_MODEL: &str = "builtin class code convert errors exec globals jit memory object recursion vm warnings";

/// What each module uses.
type Uses = BTreeMap<String, BTreeSet<String>>;

/// The names that some source takes from its crate's root, alone or in a group.
fn names_used(source: &str) -> Vec<&str> {
    fn first_word(path: &str) -> &str {
        path.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
    }
    let mut used = Vec::new();
    for path in source.split("crate::").skip(1) {
        used.push(first_word(path));
        let mut depth = 0;
        for (at, mark) in path.char_indices() {
            depth += i32::from(mark == '{') - i32::from(mark == '}');
            match (depth, mark) {
                (0, _) => break,
                (1, '{' | ',') => used.push(first_word(&path[at + 1..])),
                _ => {}
            }
        }
    }
    used.retain(|name| !name.is_empty());
    used
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// The Rust in a file or a folder, without comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return entries(path).iter().map(|path| code(path)).collect();
    }
    let text =
        if path.extension().is_some_and(|it| it == "rs") { fs::read_to_string(path).unwrap() } else { "".into() };
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn uses(sources: &Path) -> Uses {
    let mut modules: BTreeMap<String, String> =
        entries(sources).iter().map(|path| (path.file_stem().unwrap().to_str().unwrap().into(), code(path))).collect();
    let root = modules.remove("lib").unwrap();
    let mut homes: BTreeMap<&str, &str> = modules.keys().map(|module| (&**module, &**module)).collect();
    let (export, word) = (Regex::new(r"use (\w+)::([^;]*)").unwrap(), Regex::new(r"\w+").unwrap());
    for (_, [module, names]) in export.captures_iter(&root).map(|found| found.extract()) {
        for name in word.find_iter(names).filter(|_| modules.contains_key(module)) {
            homes.entry(name.as_str()).or_insert(module);
        }
    }
    let is_model = |module: &str| sources.ends_with("vm/src") && RUBY_MODEL.split(' ').any(|part| part == module);
    let layer = |module: &str| String::from(if is_model(module) { "Ruby's model" } else { module });
    let mut uses = Uses::new();
    for (module, source) in &modules {
        let used = names_used(source).into_iter().filter_map(|name| homes.get(name)).map(|home| layer(home));
        uses.entry(layer(module)).or_default().extend(used.filter(|used| *used != layer(module)));
    }
    uses
}

/// The modules that are in a cycle, or that use one.
fn tangled(mut uses: Uses) -> Uses {
    while let Some(lowest) = uses.keys().find(|module| uses[*module].iter().all(|used| !uses.contains_key(used))) {
        uses.remove(&lowest.clone());
    }
    uses
}

#[test]
fn no_crate_has_a_cycle() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    for folder in entries(&project.join("crates")).iter().chain([&project.into()]) {
        assert_eq!(tangled(uses(&folder.join("src"))), Uses::new(), "in {}", folder.display());
    }
}

#[test]
fn a_cycle_is_found() {
    assert_eq!(names_used("use crate::{io::{sys, self}, Time};\ncrate::set::of(a, b)"), ["io", "Time", "set"]);
    let mut uses = uses(&Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/vm/src"));
    uses.get_mut("value").unwrap().insert("heap".into());
    assert!(tangled(uses).contains_key("heap"));
}
