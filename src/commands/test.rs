//! `vernacular test`: each modifier's examples.

use std::path::Path;

use vernacular_rewrite::{Example, ExampleResult, Selection};

use super::{Status, current_project, labelled};
use crate::console::{self, GREEN, RED};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The modifiers to test [default: all that the project uses]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

pub(super) fn run(args: &Args, config: Option<&Path>) -> Result<Status> {
    let pipeline = current_project(config)?.pipeline().clone();
    let pipeline =
        pipeline.select(&Selection { only: args.names.clone(), ..Selection::default() }).map_err(Error::Other)?;
    let results = pipeline.test_examples();

    let (mut text, mut passed, mut failed) = (String::new(), 0, 0);
    for modifier in pipeline.modifiers().iter().filter(|modifier| modifier.running || args.names.is_empty()) {
        let own = results.iter().filter(|result| result.modifier == modifier.name);
        let (good, bad): (Vec<_>, Vec<_>) = own.partition(|result| result.passed());
        let verdict = match (good.len(), bad.len()) {
            (0, 0) => "none".to_owned(),
            (_, 0) => format!("{GREEN}ok{GREEN:#}  "),
            _ => format!("{RED}FAIL{RED:#}"),
        };
        text += &format!("{verdict} {} ({})\n", modifier.name, console::count(good.len() + bad.len(), "example"));
        text.extend(bad.iter().copied().map(explain));
        passed += good.len();
        failed += bad.len();
    }
    console::print_styled(&format!("{text}{passed} passed, {failed} failed\n"))?;
    Ok(if failed > 0 { Status::Found } else { Status::Success })
}

fn explain(result: &ExampleResult) -> String {
    let Example { input, output, error } = &result.example;
    let wanted = match error {
        Some(error) => &format!("an error with {error:?}"),
        None => output.as_ref().unwrap_or(input),
    };
    let actual = result.actual.clone().unwrap_or_else(|errors| errors.to_string());
    // A difference in white space at the end would not show.
    let blurred = actual.trim_end() == wanted.trim_end();
    let shown = |label, code: &str| if blurred { labelled(label, &format!("{code:?}")) } else { labelled(label, code) };
    let place = format!("{}:{}:\n", result.path.display(), result.line);
    [place, labelled("input", input), shown("wanted", wanted), shown("got", &actual)].concat()
}
