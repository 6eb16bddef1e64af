//! Runs the cases in `tests/cases/*.toml` against the built executable. Adding a test means adding a `[[case]]`.
//!
//! A case runs in a folder of its own, once in each mode that it says something about.

mod support;

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{collections::BTreeMap, env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;

const MODES: &[Mode] = &[Mode::Vm, Mode::Eager, Mode::Rewrite, Mode::Hook];

/// A way to run a program.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Mode {
    /// On the VM, with the JIT off and then on.
    Vm,
    /// On the VM, compiling as early as possible.
    Eager,
    /// Under CRuby, after `rewrite --out-dir`.
    Rewrite,
    /// Under CRuby with the load hook, cold and then cached.
    Hook,
}

impl Mode {
    fn scripts(self) -> &'static [&'static str] {
        match self {
            Self::Vm => &["vernacular run --jit=off main.rb", "vernacular run main.rb"],
            Self::Eager => &["vernacular run --jit=eager main.rb"],
            Self::Rewrite => &["vernacular rewrite --out-dir ../out . >&2 && cd ../out && ruby main.rb"],
            Self::Hook => &["vernacular exec -- ruby main.rb"; 2],
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    case: Vec<Case>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    /// The content of `main.rb`.
    source: Option<String>,
    /// The content of `vernacular.toml`.
    config: Option<String>,
    /// Other files, by path.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// The output of `main.rb` in every mode, or of `shell`.
    prints: Option<String>,
    /// Texts in the error that `main.rb` is refused with.
    refused: Option<Vec<String>>,
    /// The output of `rewrite main.rb`.
    rewrites_to: Option<String>,
    /// Whether that output is the source itself.
    #[serde(default)]
    unchanged: bool,
    /// A Bash script to run instead, which must succeed. `$PROJECT` is this checkout.
    shell: Option<String>,
    /// The mode that `shell` belongs to.
    mode: Option<Mode>,
    /// Whether `shell` can only run as root. It is ignored for other users.
    #[serde(default)]
    as_root: bool,
}

#[derive(Debug)]
enum Expectation {
    Prints(String),
    Refused(Vec<String>),
}

/// A script, and what it must do.
type Check = (String, Expectation);

impl Case {
    fn checks(&self, mode: Mode) -> Vec<Check> {
        let prints = |script: &str, text: &String| (script.to_owned(), Expectation::Prints(text.clone()));
        if let Some(script) = &self.shell {
            let (Some(own_mode), Some(text)) = (self.mode, &self.prints) else {
                panic!("{}: `shell` needs `mode` and `prints`", self.name);
            };
            return (own_mode == mode).then(|| prints(script, text)).into_iter().collect();
        }
        let mut checks = Vec::new();
        if let Some(text) = &self.prints {
            checks.extend(mode.scripts().iter().map(|script| prints(script, text)));
        }
        let output = if self.unchanged { &self.source } else { &self.rewrites_to };
        if let (Mode::Rewrite, Some(text)) = (mode, output) {
            checks.push(prints("vernacular rewrite main.rb", text));
        }
        if let Some(texts) = self.refused.clone().filter(|_| mode != Mode::Eager) {
            let script = match mode {
                Mode::Rewrite => "vernacular rewrite main.rb".to_owned(),
                _ => format!("! {} || exit 0; exit 2", mode.scripts()[0]),
            };
            checks.push((script, Expectation::Refused(texts)));
        }
        checks
    }

    fn run(&self, checks: &[Check], ruby: Option<&Path>) -> Result<(), Failed> {
        let folder = tempfile::tempdir()?;
        let root = folder.path();
        fs::create_dir(root.join("bin"))?;
        fs::create_dir(root.join("app"))?;
        symlink(env!("CARGO_BIN_EXE_vernacular"), root.join("bin/vernacular"))?;
        ruby.map(|ruby| symlink(ruby, root.join("bin/ruby"))).transpose()?;

        let named = [("main.rb", &self.source), ("vernacular.toml", &self.config)];
        let named = named.into_iter().filter_map(|(name, text)| Some((name, text.as_ref()?)));
        for (name, text) in named.chain(self.files.iter().map(|(name, text)| (name.as_str(), text))) {
            let path = root.join("app").join(name);
            fs::create_dir_all(path.parent().ok_or("a file needs a name")?)?;
            fs::write(path, text)?;
        }
        checks.iter().try_for_each(|check| verify(check, root))
    }
}

fn verify((script, expectation): &Check, root: &Path) -> Result<(), Failed> {
    let mut command = Command::new("bash");
    command
        .args(["-ec", script])
        .current_dir(root.join("app"))
        .env("PATH", format!("{}:{}", root.join("bin").display(), env::var("PATH")?))
        .env("VERNACULAR_CACHE_DIR", root.join("cache"))
        .env("PROJECT", env!("CARGO_MANIFEST_DIR"));
    let output = support::run(command).map_err(|error| format!("{script}\n{error}"))?;
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let held = match expectation {
        Expectation::Prints(text) => output.status.success() && output.stdout == text.as_bytes(),
        Expectation::Refused(texts) => {
            output.status.code() == Some(2) && stdout.is_empty() && texts.iter().all(|text| stderr.contains(text))
        }
    };
    if held && !stderr.contains("panicked at") {
        return Ok(());
    }
    Err(format!("{script}\nwanted: {expectation:?}\n{}\nstdout: {stdout:?}\nstderr:\n{stderr}", output.status).into())
}

fn needs_ruby((script, _): &Check) -> bool {
    script.split(|c: char| c.is_whitespace() || "(;|&".contains(c)).any(|word| word == "ruby")
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let ruby = support::find_ruby();
    let mut trials = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases"))? {
        let path = entry?.path();
        let topic = path.file_stem().unwrap_or_default().display();
        let file: CaseFile =
            toml::from_str(&fs::read_to_string(&path)?).map_err(|error| format!("{topic}: {error}"))?;
        for (case, &mode) in file.case.iter().flat_map(|case| MODES.iter().map(move |mode| (case, mode))) {
            let (with_ruby, alone): (Vec<_>, Vec<_>) = case.checks(mode).into_iter().partition(needs_ruby);
            for (checks, label) in [(alone, ""), (with_ruby, ", with CRuby 4.0")] {
                let ignored = (ruby.is_none() && checks.iter().any(needs_ruby))
                    || (case.as_root && !rustix::process::geteuid().is_root());
                let name = format!("{topic}: {} ({mode:?}{label})", case.name);
                let (case, ruby) = (case.clone(), ruby.clone());
                if !checks.is_empty() {
                    trials
                        .push(Trial::test(name, move || case.run(&checks, ruby.as_deref())).with_ignored_flag(ignored));
                }
            }
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
