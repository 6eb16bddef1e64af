//! The crate's modules depend one way.

use std::{fs, path::Path};

/// Each may use only those before it.
const LAYERS: &str = "prelude support system encoding inspection numeric enumerable range array hash string symbol regexp \
    time record set procs exception object module concurrency io process marshal loading language";

/// The top-level modules that some source names after `crate::`, alone or in a group.
fn modules_used(source: &str) -> Vec<String> {
    let first_word = |path: &str| path.trim_start().chars().take_while(char::is_ascii_lowercase).collect::<String>();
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
    used.retain(|module| !module.is_empty());
    used
}

fn check(path: &Path, allowed: &[&str]) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| check(&entry.unwrap().path(), allowed));
    }
    for module in modules_used(&fs::read_to_string(path).unwrap()) {
        assert!(allowed.contains(&&*module), "{} uses `{module}`, which is above it", path.display());
    }
}

#[test]
fn no_module_uses_a_later_one() {
    assert_eq!(modules_used("use crate::{io::{sys, self}, time};\ncrate::set::of(a, b)"), ["io", "time", "set"]);
    let layers: Vec<&str> = LAYERS.split_whitespace().collect();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            let rank = layers.iter().position(|layer| path.ends_with(layer)).expect("every module has a layer");
            check(&path, &layers[..=rank]);
        }
    }
}
