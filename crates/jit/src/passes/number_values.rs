//! Removes what a dominating block has already done: pure operations, loads, guards and branches.
//!
//! Each region of memory has a version, which changes with every store to it, and at the head of a loop that stores
//! to it. Two loads are the same if their versions are. The builder peels the first turn off tight loops, so this is
//! also what takes invariant loads and guards out of them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{BlockId, Cfg, Comparison, Field, Graph, Id, Ids, IntOp, Op, Region, Terminator, Type};

type Versions = [u32; 32];

#[derive(PartialEq, Eq, Hash)]
enum Question {
    Result(Op, Ids),
    Contents(Id, Field, u32),
    /// A condition's truth, or the constant that a word is known to equal.
    Value(Id),
    /// Whether some fixnum is known to be greater than this one.
    HasAbove(Id),
    /// Whether some fixnum is known to be less than this one.
    HasBelow(Id),
    /// A constant that this is at least.
    AtLeast(Id),
}

struct Numbering<'a> {
    graph: &'a mut Graph,
    cfg: Cfg,
    answers: FxHashMap<Question, SmallVec<[(BlockId, Id); 1]>>,
    same_as: FxHashMap<Id, Id>,
    block: BlockId,
    versions: Versions,
    last_version: u32,
}

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::of(graph);
    let order = cfg.order.clone();
    let mut leaving: Vec<Option<Versions>> = vec![None; graph.blocks.len()];
    let (answers, same_as) = Default::default();
    let mut pass = Numbering { graph, cfg, answers, same_as, block: BlockId(0), versions: [0; 32], last_version: 0 };
    for block in order {
        if pass.enter(block, &leaving) {
            pass.visit_nodes();
            leaving[block.0 as usize] = Some(pass.versions);
        }
    }
    let same_as = pass.same_as;
    graph.rename(|id| same_as.get(&id).copied().unwrap_or(id));
}

impl Numbering<'_> {
    fn ask(&self, question: &Question) -> Option<Id> {
        let answers = self.answers.get(question)?.iter().rev();
        answers.copied().find(|&(block, _)| self.cfg.dominates(block, self.block)).map(|(_, id)| id)
    }

    fn tell(&mut self, question: Question, answer: Id) {
        self.answers.entry(question).or_default().push((self.block, answer));
    }

    fn change(&mut self, region: Region) {
        self.last_version += 1;
        (0..32).filter(|bit| region.0 >> bit & 1 == 1).for_each(|bit| self.versions[bit] = self.last_version);
    }

    fn contents(&self, base: Id, field: Field) -> Question {
        Question::Contents(
            base,
            field,
            self.versions.get(field.region.0.trailing_zeros() as usize).copied().unwrap_or(0),
        )
    }

    /// Starts on a block, unless folded branches have cut it off.
    fn enter(&mut self, block: BlockId, leaving: &[Option<Versions>]) -> bool {
        self.block = block;
        let reaching =
            self.cfg.predecessors(block).iter().filter(|&&from| self.graph[from].end.successors().contains(&block));
        let incoming: SmallVec<[(BlockId, Versions); 2]> =
            reaching.filter_map(|&from| Some((from, leaving[from.0 as usize]?))).collect();
        let Some(&(from, versions)) = incoming.first() else { return block == BlockId(0) };
        let differs = |bit: &usize| incoming.iter().any(|(_, other)| other[*bit] != versions[*bit]);
        let merged = Region((0..32).filter(differs).map(|bit| 1 << bit).sum());
        let in_loop = self.cfg.loop_body(block).into_iter().flat_map(|block| &self.graph[block].nodes);
        let changed = in_loop.fold(merged, |changed, &id| changed | self.graph[id].op.writes());
        self.versions = versions;
        self.change(changed);
        if let (Terminator::Branch(cond, yes, _), 1) = (&self.graph[from].end, self.cfg.predecessors(block).len()) {
            self.learn(*cond, *yes == block);
        }
        true
    }

    fn learn(&mut self, cond: Id, truth: bool) {
        let (node, answer) = (self.graph[cond].clone(), self.graph.cond(truth));
        self.tell(Question::Value(cond), answer);
        match (node.op, &node.args[..], truth) {
            (Op::Not, &[inner], _) => self.learn(inner, !truth),
            (Op::Compare(Comparison::Equal), &[word, other], true) if self.graph.constant(other).is_some() => {
                self.tell(Question::Value(word), other);
            }
            (Op::Compare(Comparison::Less), &[low, high], true)
            | (Op::Compare(Comparison::LessOrEqual), &[high, low], false) => {
                self.tell(Question::HasAbove(low), answer);
                self.tell(Question::HasBelow(high), answer);
            }
            (Op::Compare(Comparison::LessOrEqual), &[low, high], true)
            | (Op::Compare(Comparison::Less), &[high, low], false)
                if self.graph.constant(low).is_some() =>
            {
                self.tell(Question::AtLeast(high), low);
            }
            _ => {}
        }
    }

    fn resolve(&self, id: Id) -> Id {
        self.same_as.get(&id).copied().unwrap_or(id)
    }

    fn known(&self, id: Id) -> Id {
        self.ask(&Question::Value(id)).unwrap_or(id)
    }

    /// Whether adding a constant to a fixnum is known to stay in range.
    fn cannot_overflow(&self, op: IntOp, args: &[Id]) -> bool {
        const ONE: u64 = 2;
        let at_least = || self.graph.constant(self.ask(&Question::AtLeast(args[0]))?);
        match (op, self.graph.constant(args[1])) {
            (IntOp::Add, Some(ONE)) => self.ask(&Question::HasAbove(args[0])).is_some(),
            (IntOp::Sub, Some(ONE)) if self.ask(&Question::HasBelow(args[0])).is_some() => true,
            (IntOp::Sub, Some(step)) => {
                at_least().is_some_and(|least| (least as i64).checked_sub(step as i64).is_some() && step as i64 >= 0)
            }
            _ => false,
        }
    }

    fn visit_nodes(&mut self) {
        let mut kept = Vec::new();
        for id in std::mem::take(&mut self.graph[self.block].nodes) {
            let args: Ids = self.graph[id].args.iter().map(|&arg| self.resolve(arg)).collect();
            self.graph.nodes[id.0 as usize].args = args.clone();
            match self.graph[id].op {
                Op::Guard(exit) => match self.graph.constant(self.known(args[0])) {
                    Some(0) => {
                        (self.graph[self.block].nodes, self.graph[self.block].end) = (kept, Terminator::Leave(exit));
                        return;
                    }
                    Some(_) => continue,
                    None => self.learn(args[0], true),
                },
                Op::Barrier if !self.graph[args[1]].ty.may_be(Type::HEAP) => continue,
                op @ (Op::Store(field) | Op::Initialize(field)) => {
                    self.change(op.writes());
                    // A narrow store drops the high bits, so only a whole word or a constant reads back the same.
                    if field.bytes == 8
                        || self.graph.constant(args[1]).is_some_and(|bits| bits >> (8 * field.bytes) == 0)
                    {
                        self.tell(self.contents(args[0], field), args[1]);
                    }
                }
                op @ (Op::Call(..) | Op::Grow) => self.change(op.writes()),
                Op::Barrier | Op::Poll { .. } | Op::Allocate(..) => {}
                op => {
                    if let Some(earlier) = self.find_or_record(id, op, args) {
                        self.same_as.insert(id, earlier);
                        continue;
                    }
                }
            }
            kept.push(id);
        }
        self.graph[self.block].nodes = kept;
        if let Terminator::Branch(cond, yes, no) = self.graph[self.block].end {
            let cond = self.resolve(cond);
            self.graph[self.block].end = match self.graph.constant(self.known(cond)) {
                Some(truth) => Terminator::Jump(if truth == 0 { no } else { yes }, Vec::new()),
                None => Terminator::Branch(cond, yes, no),
            };
        }
    }

    fn find_or_record(&mut self, id: Id, mut op: Op, args: Ids) -> Option<Id> {
        if let Op::Checked(plain) = op
            && self.cannot_overflow(plain, &args)
        {
            op = Op::Int(plain);
            self.graph.nodes[id.0 as usize].op = op;
        }
        let known: Ids = args.iter().map(|&arg| self.known(arg)).collect();
        let question =
            if let Op::Load(field) = op { self.contents(args[0], field) } else { Question::Result(op, args) };
        let earlier = self
            .graph
            .fold(op, &known)
            .or_else(|| self.ask(&question).filter(|&earlier| self.graph[earlier].rep == self.graph[id].rep));
        if earlier.is_none() {
            self.tell(question, id);
        }
        earlier
    }
}
