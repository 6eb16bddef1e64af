//! `vernacular modifiers`: the project's modifiers in order, then the other bundled ones; or one of them in full.

use std::path::Path;

use vernacular_rewrite::{Bundled, Description, Pipeline};

use super::{Status, current_project, labelled};
use crate::console::{self, BOLD};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The modifier to explain, with its examples
    name: Option<String>,
}

pub(super) fn run(args: &Args, config: Option<&Path>) -> Result<Status> {
    let project = current_project(config)?;
    let text = match &args.name {
        Some(name) => explain(project.pipeline(), name)?,
        None => list(&project.pipeline().modifiers()),
    };
    console::print_styled(&text).map(|()| Status::Success)
}

fn list(in_use: &[Description]) -> String {
    // The rules of a bundled set share one row.
    let sets = in_use.chunk_by(|a, b| a.bundle.is_some() && a.bundle == b.bundle).map(|set| &set[0]);
    let used = sets.map(|first| {
        let state = if first.codemod { "codemod" } else { "on" };
        match first.bundle.and_then(Bundled::find) {
            Some(bundled) => (bundled.name(), state, bundled.description()),
            None => (first.name.as_str(), state, first.description.clone()),
        }
    });
    let unused = Bundled::all().iter().filter(|bundled| in_use.iter().all(|used| used.bundle != Some(bundled.name())));
    let rows: Vec<_> = used.chain(unused.map(|bundled| (bundled.name(), "off", bundled.description()))).collect();

    let width = rows.iter().map(|(name, ..)| name.chars().count()).max().unwrap_or(0);
    let row = |(name, state, description): &(&str, &str, String)| {
        let summary = description.lines().next().unwrap_or_default();
        format!("{BOLD}{name:width$}{BOLD:#}  {state:7}  {summary}").trim_end().to_owned() + "\n"
    };
    rows.iter().map(row).collect()
}

fn explain(pipeline: &Pipeline, name: &str) -> Result<String> {
    let mut known = pipeline.modifiers().into_iter().chain(Bundled::all().iter().flat_map(Bundled::modifiers));
    if let Some(modifier) = known.find(|modifier| modifier.name == name) {
        return Ok(describe(&modifier));
    }
    let Some(set) = Bundled::find(name) else {
        let names = pipeline.modifiers().into_iter().map(|modifier| modifier.name);
        let mut names: Vec<_> = names.chain(Bundled::all().iter().map(|bundled| bundled.name().into())).collect();
        names.sort();
        names.dedup();
        return Err(Error::other(format!("unknown modifier `{name}`: the choices are {}", names.join(", "))));
    };
    let rules: Vec<_> = set.modifiers().iter().map(describe).collect();
    Ok(format!("{BOLD}{name}{BOLD:#}\n{}\n\n{}", set.description().trim_end(), rules.join("\n")))
}

fn describe(modifier: &Description) -> String {
    let mut text = format!("{BOLD}{}{BOLD:#}\n{}\n", modifier.name, modifier.description.trim_end());
    for example in &modifier.examples {
        let result = match (&example.output, &example.error) {
            (_, Some(error)) => labelled("error", error),
            (Some(output), _) => labelled("output", output),
            (None, None) => labelled("output", "(unchanged)"),
        };
        text += &format!("\n{}{result}", labelled("input", &example.input));
    }
    text
}
