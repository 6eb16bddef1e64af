//! A tree-walking evaluator for arithmetic, with locals, `if`, `while` and `def`.

use rustc_hash::FxHashMap;
use vernacular_numeric::Number;

use super::number_methods::{self, Value};
use crate::{Kind, Node, Problem, Tree};

/// How deep evaluation may nest, through calls and operands.
const MAX_DEPTH: usize = 10_000;
/// What each sigil adds to its file's steps, so that any number of small ones can be folded.
const STEPS_FOR_A_SIGIL: u64 = 1_000;

const HELP: &str = "`~n` knows numbers, `Math`, its own locals, `if`, `while` and `def`; compute the rest outside it";

/// Why evaluation left a node with no value.
enum Exit {
    Break(Value),
    Next,
    Return(Value),
    Failed(Box<Problem>),
}

impl From<Problem> for Exit {
    fn from(problem: Problem) -> Self {
        Self::Failed(Box::new(problem))
    }
}

type Outcome = Result<Value, Exit>;

pub(super) struct Evaluator<'t> {
    steps: &'t mut u64,
    depth: usize,
    locals: Vec<(&'t [u8], Value)>,
    /// Where the locals of the current call start.
    frame: usize,
    functions: FxHashMap<&'t str, Node<'t>>,
}

impl<'t> Evaluator<'t> {
    pub const STEPS_FOR_A_FILE: u64 = 10_000_000;

    /// The number that some code comes to. `steps` is what is left of the file's.
    pub fn run(tree: &'t Tree, steps: &'t mut u64) -> Result<Number, Problem> {
        let root =
            tree.root().ok_or_else(|| Problem::new(0..0, "there is nothing to fold").help("write `~n(1 + 1)`"))?;
        tree.nodes().try_for_each(check_allowed)?;
        *steps += STEPS_FOR_A_SIGIL;
        let mut evaluator = Self { steps, depth: 0, locals: Vec::new(), frame: 0, functions: FxHashMap::default() };
        match evaluator.eval(root) {
            Ok(Value::Number(number)) => Ok(number),
            Ok(other) => {
                Err(Problem::new(root.range(), format!("this comes to {other}, which is not a number")).help(HELP))
            }
            Err(Exit::Failed(problem)) => Err(*problem),
            Err(_) => Err(Problem::new(root.range(), "this jumps out of the sigil").help(HELP)),
        }
    }

    fn charge(&mut self, steps: u64, node: Node) -> Result<(), Problem> {
        let left = self.steps.checked_sub(steps);
        *self.steps = left.unwrap_or(0);
        left.map(drop).ok_or_else(|| {
            Problem::new(
                node.range(),
                format!("folding passes the limit of {} steps for a file", Self::STEPS_FOR_A_FILE),
            )
            .help("make sure that it ends, or compute it at run time")
        })
    }

    fn eval_optional(&mut self, node: Option<Node<'t>>) -> Outcome {
        node.map_or(Ok(Value::Nil), |node| self.eval(node))
    }

    fn eval(&mut self, node: Node<'t>) -> Outcome {
        self.charge(1, node)?;
        if self.depth == MAX_DEPTH {
            return Err(crate::limits::too_deep(node.range().start, MAX_DEPTH)
                .help("make sure that the recursion ends")
                .into());
        }
        self.depth += 1;
        let outcome = self.step(node);
        self.depth -= 1;
        outcome
    }

    fn step(&mut self, node: Node<'t>) -> Outcome {
        match node.kind() {
            Kind::Int | Kind::Float | Kind::Rational => {
                let number = number_methods::literal(node)?;
                self.charge(number_methods::cost(&number), node)?;
                Ok(Value::Number(number))
            }
            Kind::True | Kind::False => Ok(Value::Bool(node.kind() == Kind::True)),
            Kind::Const => Ok(number_methods::constant(node).ok_or_else(|| unknown(node))?),
            Kind::Begin | Kind::Kwbegin => node.children().try_fold(Value::Nil, |_, statement| self.eval(statement)),
            Kind::Lvar => self.read(node),
            Kind::Lvasgn => self.eval_optional(node.child(0)).map(|value| self.assign(node, value)),
            Kind::Masgn => self.assign_many(node),
            Kind::OpAsgn => self.update(node),
            Kind::And | Kind::Or => {
                let left = self.eval_optional(node.child(0))?;
                if left.is_truthy() == (node.kind() == Kind::And) {
                    self.eval_optional(node.child(1))
                } else {
                    Ok(left)
                }
            }
            Kind::If => {
                let first = self.eval_optional(node.child(0))?.is_truthy() != (node.name() == "unless");
                self.eval_optional(node.child(if first { 1 } else { 2 }))
            }
            Kind::While | Kind::Until => self.repeat(node),
            Kind::Def => {
                self.functions.insert(node.name(), node);
                Ok(Value::Nil)
            }
            Kind::Break => Err(Exit::Break(self.eval_optional(node.child(0))?)),
            Kind::Next => Err(Exit::Next),
            Kind::Return => Err(Exit::Return(self.eval_optional(node.child(0))?)),
            Kind::Send => self.call(node),
            Kind::Nil => Ok(Value::Nil),
            _ => Err(unknown(node).into()),
        }
    }

    fn local(&mut self, name: &[u8]) -> Option<&mut Value> {
        self.locals[self.frame..].iter_mut().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    fn read(&mut self, variable: Node) -> Outcome {
        let value = self.local(variable.value()).map_or(Value::Nil, |value| value.clone());
        let copying = if let Value::Number(number) = &value { number.bits() / 1024 } else { 0 };
        self.charge(copying + (self.locals.len() - self.frame) as u64 / 16, variable)?;
        Ok(value)
    }

    fn assign(&mut self, variable: Node<'t>, value: Value) -> Value {
        match self.local(variable.value()) {
            Some(local) => *local = value.clone(),
            None => self.locals.push((variable.value(), value.clone())),
        }
        value
    }

    /// `a, b = b, a + b`.
    fn assign_many(&mut self, node: Node<'t>) -> Outcome {
        let values = node.child(1).filter(|list| list.kind() == Kind::Array).ok_or_else(|| unknown(node))?;
        let mut values = values.list().map(|value| self.eval(value)).collect::<Result<Vec<_>, _>>()?.into_iter();
        for target in node.child(0).into_iter().flat_map(Node::list) {
            self.assign(target, values.next().unwrap_or(Value::Nil));
        }
        Ok(Value::Nil)
    }

    fn update(&mut self, node: Node<'t>) -> Outcome {
        let target = node.child(0).filter(|target| target.kind() == Kind::Lvasgn).ok_or_else(|| unknown(node))?;
        let old = self.read(target)?;
        let new = match node.name() {
            "&&" | "||" if old.is_truthy() != (node.name() == "&&") => old,
            "&&" | "||" => self.eval_optional(node.child(1))?,
            _ => {
                let operand = self.eval_optional(node.child(1))?;
                self.apply(node, Some(&old), &[operand])?
            }
        };
        Ok(self.assign(target, new))
    }

    fn repeat(&mut self, node: Node<'t>) -> Outcome {
        let mut runs_first = node.name() == "post";
        while std::mem::take(&mut runs_first)
            || self.eval_optional(node.child(0))?.is_truthy() == (node.kind() == Kind::While)
        {
            match self.eval_optional(node.child(1)) {
                Ok(_) | Err(Exit::Next) => {}
                Err(Exit::Break(value)) => return Ok(value),
                Err(exit) => return Err(exit),
            }
        }
        Ok(Value::Nil)
    }

    fn call(&mut self, node: Node<'t>) -> Outcome {
        let receiver = node.child(0).map(|receiver| self.eval(receiver)).transpose()?;
        let arguments = node.list().map(|argument| self.eval(argument)).collect::<Result<Vec<_>, _>>()?;
        let Some(function) = receiver.is_none().then(|| self.functions.get(node.name()).copied()).flatten() else {
            return self.apply(node, receiver.as_ref(), &arguments);
        };
        let parameters = || function.child(0).into_iter().flat_map(Node::list);
        if parameters().count() != arguments.len() {
            let (given, expected) = (arguments.len(), parameters().count());
            return Err(Problem::new(
                node.range(),
                format!("wrong number of arguments (given {given}, expected {expected})"),
            )
            .into());
        }
        let caller = std::mem::replace(&mut self.frame, self.locals.len());
        self.locals.extend(parameters().map(Node::value).zip(arguments));
        let outcome = self.eval_optional(function.child(1));
        self.locals.truncate(std::mem::replace(&mut self.frame, caller));
        if let Err(Exit::Return(value)) = outcome { Ok(value) } else { outcome }
    }

    fn apply(&mut self, node: Node, receiver: Option<&Value>, arguments: &[Value]) -> Outcome {
        let cost = |value: &Value| if let Value::Number(number) = value { number_methods::cost(number) } else { 0 };
        self.charge(receiver.into_iter().chain(arguments).map(cost).sum(), node)?;
        let value = number_methods::call(receiver, node.name(), arguments)
            .ok_or_else(|| unknown_method(node, receiver, arguments))?
            .map_err(|error| number_methods::explain(error, node))?;
        self.charge(cost(&value), node)?;
        Ok(value)
    }
}

fn unknown(node: Node) -> Problem {
    let shown: String = node.text().lines().next().unwrap_or_default().chars().take(60).collect();
    Problem::new(node.range(), format!("`{shown}` cannot be folded to a number")).help(HELP)
}

fn unknown_method(node: Node, receiver: Option<&Value>, arguments: &[Value]) -> Problem {
    let Some(receiver) = receiver else { return unknown(node) };
    let arguments: Vec<_> = arguments.iter().map(Value::to_string).collect();
    let with = if arguments.is_empty() { String::new() } else { format!(" with {}", arguments.join(" and ")) };
    Problem::new(
        node.name_range().unwrap_or(node.range()),
        format!("`{}` cannot be folded on {receiver}{with}", node.name()),
    )
    .help(HELP)
}

/// Refuses what the evaluator does not know, even in a branch that is not taken.
fn check_allowed(node: Node) -> Result<(), Problem> {
    use Kind::*;
    let is_known = match node.kind() {
        Int | Float | Rational | True | False | Nil | Const | Cbase | Begin | Kwbegin | Lvar | Lvasgn | OpAsgn => true,
        And | Or | If | While | Until | Def | Args | Arg | Send | Masgn => true,
        Break | Next | Return => node.child(1).is_none(),
        Mlhs | Array => node.parent().is_some_and(|parent| parent.kind() == Masgn),
        _ => false,
    };
    if !is_known {
        return Err(unknown(node));
    }
    let unused = match node.kind() {
        Begin => node.children().rev().skip(1).filter_map(wasted).last(),
        While | Until => node.child(1).and_then(wasted),
        _ => None,
    };
    unused.map_or(Ok(()), |unused| {
        Err(Problem::new(unused.range(), "the value of this statement is thrown away")
            .help("to continue an expression on the next line, end this one with its operator"))
    })
}

/// The part of a statement that only computes a value, which is lost if the statement's is not used.
fn wasted(node: Node) -> Option<Node> {
    match node.kind() {
        Kind::Lvasgn | Kind::OpAsgn | Kind::Masgn | Kind::Def | Kind::While | Kind::Until => None,
        Kind::Break | Kind::Next | Kind::Return => None,
        Kind::Begin | Kind::Kwbegin | Kind::And | Kind::Or => node.children().next_back().and_then(wasted),
        Kind::If => node.children().skip(1).find_map(wasted),
        _ => Some(node),
    }
}
