//! Runs the scripts in `tests/ruby`. Adding a test means adding a file.
//!
//! ```ruby
//! p [4, 5, 6].take(2)  # prints: [4, 5]
//! [4].take(-1)         # raises: ArgumentError
//! Integer("x")         # raises: ArgumentError: invalid value for Integer(): "x"
//! ```
//!
//! Each runs interpreted, with the JIT eager and under collector stress; and on CRuby, to confirm what it expects.
//! Those in `installed` need an installed Ruby's libraries.

mod support;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Interpreted,
    Eager,
    Stress,
    CRuby,
}

/// The script to run and the lines that it must print. A line that must raise is made to print what it raised.
fn prepare(text: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let (mut script, mut expected) = (Vec::new(), Vec::new());
    for line in text.split(|&byte| byte == b'\n') {
        let split = |mark: &[u8]| {
            let at = line.windows(mark.len()).position(|part| part == mark)?;
            Some((&line[..at], &line[at + mark.len()..]))
        };
        if let Some((_, printed)) = split(b"# prints:") {
            expected.extend([printed.strip_prefix(b" ").unwrap_or(printed), b"\n"].concat());
        } else if let Some((code, error)) = split(b"# raises: ") {
            let shown = if error.contains(&b' ') { r##""#{$!.class}: #{$!.message}""## } else { "$!.class" };
            let rest = format!("; puts \"nothing raised\"; rescue Exception; puts {shown}; end\n");
            script.extend([b"begin; ", code.trim_ascii_end(), rest.as_bytes()].concat());
            expected.extend([error, b"\n"].concat());
            continue;
        }
        script.extend([line, b"\n"].concat());
    }
    script.pop();
    (script, expected)
}

fn run(path: &Path, mode: Mode, program: &Path) -> Result<(), Failed> {
    let (script, expected) = prepare(&fs::read(path)?);
    if expected.is_empty() {
        return Err("the script expects nothing".into());
    }
    let (folder, name) = (tempfile::tempdir()?, path.file_name().ok_or("a script needs a name")?);
    fs::write(folder.path().join(name), script)?;
    let mut command = Command::new(program);
    match mode {
        Mode::Interpreted => command.args(["--no-cache", "--jit=off"]),
        Mode::Eager => command.args(["--no-cache", "--jit=eager"]),
        Mode::Stress => command.args(["--no-cache", "--jit=off"]).env("VERNACULAR_GC_STRESS", "1"),
        Mode::CRuby => &mut command,
    };
    command.arg(name).current_dir(folder.path());

    let output = support::run(command)?;
    if output.status.success() && output.stdout == expected {
        return Ok(());
    }
    let [expected, stdout, stderr] = [&expected, &output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    let same = expected.lines().zip(stdout.lines()).take_while(|(wanted, got)| wanted == got).count();
    let [wanted, got] = [&expected, &stdout].map(|text| text.lines().nth(same).unwrap_or("(nothing)"));
    Err(format!("{}\nline {} of the output\nwanted: {wanted}\ngot:    {got}\n{stderr}", output.status, same + 1).into())
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let (folder, ruby) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ruby"), support::find_ruby());
    let mut trials = Vec::new();
    for entry in ignore::WalkBuilder::new(&folder).standard_filters(false).sort_by_file_path(Path::cmp).build() {
        let path = entry?.into_path();
        if path.extension().is_none_or(|extension| extension != "rb") {
            continue;
        }
        for mode in [Mode::Interpreted, Mode::Eager, Mode::Stress, Mode::CRuby] {
            let name = format!("{} ({mode:?})", path.strip_prefix(&folder)?.display());
            let program =
                if mode == Mode::CRuby { ruby.clone() } else { Some(env!("CARGO_BIN_EXE_vernacular").into()) };
            let lacks_gems = ruby.is_none() && path.starts_with(folder.join("installed"));
            let (path, ignored) = (path.clone(), program.is_none() || lacks_gems);
            let test = move || run(&path, mode, &program.ok_or("there is no CRuby 4.0 in $RUBY or on PATH")?);
            trials.push(Trial::test(name, test).with_ignored_flag(ignored));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
