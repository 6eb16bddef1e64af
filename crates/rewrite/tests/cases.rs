//! Runs the cases in `cases/*.toml`. A case has a `name`, an `input`, and perhaps a `config` or the keys of one `rule`.
//! It expects an exact `error`, an exact `output`, or with neither and no `prints`, that the input is unchanged.
//! `prints` is what the output prints when CRuby runs it.

use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use vernacular_rewrite::{Config, Input, Pipeline};

#[derive(Deserialize)]
struct File {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    config: Option<String>,
    rule: Option<String>,
    #[serde(default)]
    input: String,
    output: Option<String>,
    error: Option<String>,
    prints: Option<String>,
}

impl Case {
    fn rewrite(&self, input: &str) -> Result<String, String> {
        let rule = self.rule.as_ref().map(|keys| format!("[[modifier]]\nname = \"rule\"\n{keys}"));
        let config = rule.or(self.config.clone()).unwrap_or_default();
        let rewritten = Config::parse(&config, Path::new("vernacular.toml"))
            .and_then(|config| Pipeline::from_config(&config))
            .and_then(|pipeline| pipeline.rewrite(Input::new(input.as_bytes(), Path::new("main.rb"))));
        rewritten.map(|it| String::from_utf8_lossy(&it.bytes).into_owned()).map_err(|errors| format!("{errors}\n"))
    }
}

/// Fails with each case for which `judge` gives what it expected and what it got, and those differ.
fn check_each(judge: impl Fn(&Case) -> Option<(Result<String, String>, Result<String, String>)>) {
    let (mut judged, mut faults) = (0, String::new());
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap() {
        let file: File = toml::from_str(&std::fs::read_to_string(entry.unwrap().path()).unwrap()).unwrap();
        for (case, (expected, actual)) in file.case.iter().filter_map(|case| Some((case, judge(case)?))) {
            judged += 1;
            if expected != actual {
                let shown = |result: Result<String, String>| result.unwrap_or_else(|error| error);
                faults += &format!("{}\n--- expected\n{}--- actual\n{}\n", case.name, shown(expected), shown(actual));
            }
        }
    }
    assert!(judged > 0 && faults.is_empty(), "{faults}");
}

#[test]
fn each_case_is_rewritten_as_it_says() {
    check_each(|case| {
        let actual = case.rewrite(&case.input);
        let expected = match (&case.error, &case.output, &case.prints) {
            (Some(error), ..) => Err(error.clone()),
            (_, Some(output), _) => Ok(output.clone()),
            (_, _, Some(_)) => Ok(actual.clone().unwrap_or_default()),
            _ => Ok(case.input.clone()),
        };
        Some((expected, actual))
    });
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing_else() {
    let as_windows_saves = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    check_each(|case| {
        let expected = case.rewrite(&case.input).map(|output| as_windows_saves(&output));
        (!case.input.contains('\r')).then(|| (expected, case.rewrite(&as_windows_saves(&case.input))))
    });
}

#[test]
fn no_line_moves_under_bundled_modifiers() {
    check_each(|case| {
        let is_bundled =
            case.rule.is_none() && case.config.as_ref().is_none_or(|config| !config.contains("[[modifier]]"));
        let output = case.rewrite(&case.input).ok().filter(|_| is_bundled)?;
        Some((Ok(case.input.lines().count().to_string()), Ok(output.lines().count().to_string())))
    });
}

#[test]
#[ignore = "needs CRuby 4.0 as `ruby`"]
fn each_output_prints_what_its_case_says() {
    check_each(|case| {
        let expected = case.prints.clone()?;
        let printed = case.rewrite(&case.input).map(|output| {
            let script = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&script, output).unwrap();
            let run = Command::new("ruby").arg(script.path()).output().unwrap();
            String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned()
        });
        Some((Ok(expected), printed))
    });
}
