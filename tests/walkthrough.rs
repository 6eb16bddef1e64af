//! Keeps docs/walkthrough.md true: each `console` block is a command and what it prints.
//! With `UPDATE_DOCS=1`, the page is brought up to date instead.
#![cfg(target_arch = "x86_64")]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const OPENER: &str = "```console\n$ ";

fn output_of(command: &str, folder: &Path) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_vernacular")).parent().unwrap();
    let output = Command::new("bash")
        .args(["-eo", "pipefail", "-c", command])
        .current_dir(folder)
        .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()))
        .env("VERNACULAR_CACHE_DIR", folder.join("cache"))
        .env("NO_COLOR", "1")
        .output()
        .unwrap();
    assert!(output.status.success(), "{command}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_page_shows_what_the_commands_print() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/walkthrough.md");
    let (page, folder) = (fs::read_to_string(path).unwrap(), tempfile::tempdir().unwrap());
    let (introduction, blocks) = page.split_once(OPENER).unwrap();
    let mut updated = introduction.to_owned();
    for block in blocks.split(OPENER) {
        let (command, rest) = block.split_once('\n').unwrap();
        let (shown, prose) = rest.split_once("```").unwrap();
        let printed = output_of(command, folder.path());
        let is_right = shown == printed || env::var_os("UPDATE_DOCS").is_some();
        assert!(is_right, "`{command}` now prints this; UPDATE_DOCS=1 puts it on the page\n{printed}");
        updated += &format!("{OPENER}{command}\n{printed}```{prose}");
    }
    if updated != page {
        fs::write(path, updated).unwrap();
    }
}
