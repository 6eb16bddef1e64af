//! One run of a pipeline over one file.

use super::{Input, Pipeline, Rewritten, RunOptions};
use crate::{Error, Errors, Problem};

pub(super) fn run<'a>(_: &Pipeline, input: Input<'a>, _: RunOptions) -> Result<Rewritten<'a>, Errors> {
    Err(Error::locate(Problem::new(0..0, "modifiers are not built yet"), input.path, &crate::lines::Lines::new(""))
        .into())
}
