//! Checks the rewriter against real code: every `.rb` file under some folders.
//!
//! ```text
//! cargo run --release -p vernacular-rewrite --example corpus -- [CHECK...] FOLDER...
//! ```
//!
//! Each file must come back from the default modifiers byte for byte. Each that is valid Ruby must also pass the
//! checks that are named, or else all of `sigils`, `scan`, `types`, `rename`, `operator` and `guard`.

#[path = "../tests/support/round_trip.rs"]
mod round_trip;

use std::collections::BTreeMap;
use std::process::ExitCode;

use round_trip::{CHECKS, Outcome, is_valid, rewrite};
use vernacular_rewrite::Pipeline;

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let (named, folders): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|word| CHECKS.iter().any(|c| c.0 == word));
    let checks: Vec<_> =
        CHECKS.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|word| word == name)).collect();
    let mut tally: BTreeMap<_, usize> = BTreeMap::new();
    for entry in folders.iter().flat_map(|folder| ignore::WalkBuilder::new(folder).standard_filters(false).build()) {
        let path = entry?.into_path();
        if !path.is_file() || path.extension().is_none_or(|extension| extension != "rb") {
            continue;
        }
        let code = std::fs::read(&path)?;
        let unchanged = rewrite(&Pipeline::default(), &code)
            .and_then(|output| if output == code { Ok(Outcome::Untouched) } else { Err("it changed".into()) });
        let applicable = if is_valid(&code) { checks.as_slice() } else { &[] };
        for (name, result) in
            [("defaults", unchanged)].into_iter().chain(applicable.iter().map(|(name, check)| (*name, check(&code))))
        {
            let outcome = result.inspect_err(|fault| println!("{}: {name}: {fault}", path.display()));
            *tally.entry((name, outcome.ok())).or_default() += 1;
        }
    }
    for ((name, outcome), files) in &tally {
        println!(
            "{name}: {files} {}",
            outcome.map_or("FAILED".into(), |outcome| format!("{outcome:?}").to_lowercase())
        );
    }
    if tally.is_empty() {
        return Err("no Ruby files; usage: corpus [CHECK...] FOLDER...".into());
    }
    Ok(if tally.keys().all(|(_, outcome)| outcome.is_some()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
