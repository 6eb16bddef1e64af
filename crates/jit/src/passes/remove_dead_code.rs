//! Removes the nodes and phis that no effect, exit or result depends on. It leaves the blocks and their edges as they
//! are.

use crate::ir::{Cfg, Graph, Id, Terminator};

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::of(graph);
    let (mut pending, mut inputs): (Vec<Id>, _) = (Vec::new(), vec![Vec::new(); graph.nodes.len()]);
    for &block in &cfg.order {
        pending.extend(graph[block].nodes.iter().filter(|&&id| graph[id].op.has_effect()));
        match &graph[block].end {
            Terminator::Jump(target, args) => {
                graph[*target].phis.iter().zip(args).for_each(|(phi, &arg)| inputs[phi.0 as usize].push(arg))
            }
            Terminator::Leave(exit) => pending.extend(&graph.snapshots[exit.snapshot as usize]),
            other => pending.extend(other.args()),
        }
    }
    let mut is_live = vec![false; graph.nodes.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id.0 as usize], true) {
            pending.extend(graph[id].args.iter().chain(&inputs[id.0 as usize]));
            pending.extend(graph[id].op.exit().iter().flat_map(|exit| &graph.snapshots[exit.snapshot as usize]));
        }
    }
    graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|id| is_live[id.0 as usize]));
    graph.retain_phis(|phi| is_live[phi.0 as usize]);
}
