//! Replaces each phi that only ever has one value with that value. It leaves the blocks and their edges as they are.

use crate::ir::{Cfg, Graph, Id};

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::of(graph);
    let mut same_as: Vec<Id> = (0..graph.nodes.len() as u32).map(Id).collect();
    let resolve = |same_as: &[Id], mut id: Id| {
        while same_as[id.0 as usize] != id {
            id = same_as[id.0 as usize];
        }
        id
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order {
            for (index, &phi) in graph[block].phis.iter().enumerate() {
                let passed =
                    cfg.predecessors(block).iter().map(|&from| resolve(&same_as, graph[from].end.args()[index]));
                let mut others = passed.filter(|&input| input != phi);
                if let Some(only) =
                    others.next().filter(|&first| same_as[phi.0 as usize] == phi && others.all(|other| other == first))
                {
                    same_as[phi.0 as usize] = only;
                    changed = true;
                }
            }
        }
    }
    graph.rename(|id| resolve(&same_as, id));
    graph.retain_phis(|phi| same_as[phi.0 as usize] == phi);
}
