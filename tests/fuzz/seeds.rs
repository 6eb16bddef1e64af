//! The project's own tests and examples, as seeds.

use std::fs;
use std::path::Path;

use toml::{Table, Value};

/// The contents of a folder's files with an extension, in the order of their names.
pub fn files(folder: &str, extension: &str) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

fn texts(folder: &str) -> impl Iterator<Item = String> {
    files(folder, "toml").into_iter().map(|bytes| String::from_utf8(bytes).unwrap())
}

/// The tables of an array such as `[[case]]`.
pub fn tables(table: &Table, key: &str) -> Vec<Table> {
    table.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_table).cloned().collect()
}

pub fn text<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}

/// Every test of the rewriter and of the commands, but for those that run into a limit, which are slow.
pub fn cases() -> Vec<Table> {
    let files = texts("crates/rewrite/tests/cases").chain(texts("tests/cases"));
    let cases = files.flat_map(|file| tables(&file.parse().unwrap(), "case"));
    cases.filter(|case| !case.to_string().contains("limit")).collect()
}

/// Each config, or none, with a source that it was written for.
pub fn projects() -> Vec<(String, String)> {
    let mut projects = Vec::new();
    for case in cases() {
        let rule = text(&case, "rule").map(|keys| format!("[[modifier]]\nname = \"rule\"\n{keys}"));
        let config = rule.as_deref().or(text(&case, "config")).unwrap_or_default();
        projects.push((config.into(), text(&case, "input").or(text(&case, "source")).unwrap_or_default().into()));
    }
    for config in texts("modifiers") {
        let mut table: Table = config.parse().unwrap();
        let examples = tables(&table, "modifier").iter().flat_map(|rule| tables(rule, "examples")).collect::<Vec<_>>();
        // Only a rule file has one.
        table.remove("description");
        projects.extend(examples.iter().filter_map(|it| Some((table.to_string(), text(it, "input")?.into()))));
    }
    let tour = files("examples", "rb").into_iter().map(|source| String::from_utf8(source).unwrap());
    projects.extend(tour.flat_map(|source| texts("examples").map(move |config| (config, source.clone()))));
    projects
}

/// The scripts that test the language. Lines that must raise are rescued, so that each script runs to its end.
pub fn scripts() -> Vec<String> {
    let rescued = |line: &str| match line.split_once("# raises:") {
        Some((code, _)) => format!("begin; {code}; rescue Exception; end\n"),
        None => format!("{line}\n"),
    };
    let scripts = files("tests/ruby/language", "rb");
    scripts.iter().map(|script| String::from_utf8_lossy(script).lines().map(rescued).collect()).collect()
}
