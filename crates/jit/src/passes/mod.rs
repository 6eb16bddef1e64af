//! The passes that run on the worker's thread, in order.

mod fail_guards;
mod number_values;
mod remove_dead_code;
mod remove_idle_branches;
mod simplify_phis;

pub use fail_guards::Stress;

use crate::ir::Graph;

type Pass = fn(&mut Graph);

const PASSES: [(&str, Pass); 5] = [
    ("simplify_phis", simplify_phis::run),
    ("number_values", number_values::run),
    ("simplify_phis", simplify_phis::run),
    ("remove_idle_branches", remove_idle_branches::run),
    ("remove_dead_code", remove_dead_code::run),
];

pub fn optimize(graph: &mut Graph, stress: Option<Stress>) {
    debug_assert_eq!(graph.verify(), Ok(()), "after building\n{graph}");
    for (name, pass) in PASSES {
        pass(graph);
        debug_assert_eq!(graph.verify(), Ok(()), "after {name}\n{graph}");
    }
    if let Some(stress) = stress {
        fail_guards::run(graph, stress);
    }
}
