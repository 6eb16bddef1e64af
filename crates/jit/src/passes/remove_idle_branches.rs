//! Removes each branch whose two ways do nothing, and then go to the same place with the same values.

use crate::ir::{BlockId, Cfg, Graph, Id, Terminator};

/// Where a block goes, and with what, by way of any blocks that are empty.
fn destination(graph: &Graph, mut block: BlockId) -> (BlockId, &[Id]) {
    let mut passed: &[Id] = &[];
    // Every loop has a poll, so this ends.
    while let Terminator::Jump(target, args) = &graph[block].end
        && graph[block].phis.is_empty()
        && graph[block].nodes.is_empty()
    {
        (block, passed) = (*target, args);
    }
    (block, passed)
}

pub fn run(graph: &mut Graph) {
    for block in Cfg::of(graph).order {
        if let Terminator::Branch(_, yes, no) = graph[block].end
            && destination(graph, yes) == destination(graph, no)
        {
            graph[block].end = Terminator::Jump(yes, Vec::new());
        }
    }
}
