//! Checks that hold for any valid Ruby, judged by Prism alone. The `corpus` example runs them over real code, and the
//! property tests over generated code.

use std::path::Path;
use std::sync::LazyLock;

use ruby_prism::{Node, Options, ParseResult, Version, Visit};
use vernacular_rewrite::{Edits, Input, Modifier, OneOff, Pipeline, Problem, Source};

/// How a check ended, if it did not fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Rewritten,
    Untouched,
    /// A rule declined, because it would have changed a local.
    Refused,
}

pub type Check = fn(&[u8]) -> Result<Outcome, String>;

pub const CHECKS: &[(&str, Check)] = &[
    ("sigils", sigils),
    ("scan", scan),
    ("types", types),
    ("rename", rename),
    ("operator", operator),
    ("guard", guard),
];

fn parse<T>(code: &[u8], look: impl FnOnce(&ParseResult) -> T) -> Result<T, String> {
    let options = Options::default().version(Version::CRuby4_0).build();
    let parsed = ruby_prism::parse_with_options(code, &options);
    let error = parsed.errors().next().map(|error| String::from_utf8_lossy(error.message()).into_owned());
    error.map_or_else(|| Ok(look(&parsed)), Err)
}

pub fn is_valid(code: &[u8]) -> bool {
    parse(code, |_| ()).is_ok()
}

pub fn rewrite(pipeline: &Pipeline, code: &[u8]) -> Result<Vec<u8>, String> {
    let rewritten = pipeline.rewrite(Input::new(code, Path::new("code.rb")));
    rewritten.map(|rewritten| rewritten.bytes.into_owned()).map_err(|errors| errors.to_string())
}

fn ensure(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

/// Calls a function with each node, as it is entered.
fn each_node(parsed: &ParseResult, enter: impl FnMut(Option<&Node>)) {
    struct Walk<F>(F);
    impl<'pr, F: FnMut(Option<&Node>)> Visit<'pr> for Walk<F> {
        fn visit_branch_node_enter(&mut self, node: Node<'pr>) {
            self.0(Some(&node));
        }
        fn visit_branch_node_leave(&mut self) {
            self.0(None);
        }
        fn visit_leaf_node_enter(&mut self, node: Node<'pr>) {
            self.0(Some(&node));
            self.0(None);
        }
    }
    Walk(enter).visit(&parsed.node());
}

/// A sigil before all code and another after it are folded, and nothing else changes.
fn sigils(code: &[u8]) -> Result<Outcome, String> {
    let (end, declares_encoding) = parse(code, |parsed| {
        let end = parsed.data_loc().map_or(code.len(), |data| data.start() as usize);
        (end, parsed.magic_comments().any(|comment| comment.key().ends_with(b"coding")))
    })?;
    // An encoding comment counts only on the first lines, and a byte order mark only on the first.
    let lines = code.split_inclusive(|&byte| byte == b'\n').take(2).take_while(|line| line.starts_with(b"#"));
    let start = if declares_encoding {
        lines.map(<[u8]>::len).sum()
    } else {
        3 * usize::from(code.starts_with(b"\xEF\xBB\xBF"))
    };
    let with = |line: &[u8]| [&code[..start], line, &code[start..end], b"\n", line, &code[end..]].concat();
    ensure(
        rewrite(&Pipeline::default(), &with(b"SIX = ~n(2 * 3)\n"))? == with(b"SIX = 6\n"),
        "more changed than the sigils",
    )?;
    Ok(Outcome::Rewritten)
}

/// The scan agrees with Prism on where comments, strings and code are, and the file has a tree.
fn scan(code: &[u8]) -> Result<Outcome, String> {
    struct Compare;
    impl Modifier for Compare {
        fn name(&self) -> &str {
            "compare"
        }
        fn fingerprint(&self) -> &str {
            ""
        }
        fn may_match(&self, bytes: &[u8]) -> bool {
            str::from_utf8(bytes).is_ok()
        }
        fn modify(&self, source: &Source, edits: &mut Edits) {
            let mut disagree = |at: u32, what: &str| edits.fail(Problem::new(at as usize..at as usize, what));
            let _ = parse(source.text().as_bytes(), |parsed| {
                let ours: Vec<_> =
                    source.comments(0..source.text().len()).map(|comment| comment.start as u32).collect();
                let mut theirs: Vec<_> = parsed.comments().map(|comment| comment.location().start()).collect();
                theirs.sort_unstable();
                let odd =
                    |these: &[u32], those: &[u32]| these.iter().copied().find(|at| those.binary_search(at).is_err());
                odd(&ours, &theirs)
                    .or(odd(&theirs, &ours))
                    .inspect(|&at| disagree(at, "a comment to only one of the two"));
                each_node(parsed, |node| {
                    let code = node.and_then(Node::as_call_node).and_then(|call| call.message_loc());
                    let text = node.and_then(Node::as_string_node).map(|string| string.content_loc());
                    code.filter(|at| !source.is_code(at.start() as usize))
                        .inspect(|at| disagree(at.start(), "code taken for text"));
                    let text = text.filter(|at| at.start() < at.end() && source.is_code(at.start() as usize));
                    text.inspect(|at| disagree(at.start(), "text taken for code"));
                });
            });
            source.tree().err().into_iter().for_each(|problem| edits.fail(problem));
        }
    }
    rewrite(&Pipeline::default().prepend(Compare), code).map(|_| Outcome::Untouched)
}

/// With a type on each method and its plain parameters, the file becomes valid Ruby with as many lines.
fn types(code: &[u8]) -> Result<Outcome, String> {
    let mut ends = Vec::new();
    parse(code, |parsed| {
        each_node(parsed, |node| {
            let Some(method) = node.and_then(Node::as_def_node) else { return };
            let parameters = method.parameters();
            let required = parameters.iter().flat_map(|list| list.requireds().iter().collect::<Vec<_>>());
            ends.extend(required.filter_map(|one| Some(one.as_required_parameter_node()?.location().end())));
            ends.extend(
                parameters
                    .iter()
                    .flat_map(|list| list.optionals().iter().map(|one| one.location().end()).collect::<Vec<_>>()),
            );
            ends.extend(method.rparen_loc().or(parameters.is_none().then(|| method.name_loc())).map(|at| at.end()));
        });
    })?;
    ends.sort_unstable();
    let (mut typed, mut done) = (Vec::new(), 0);
    for &end in &ends {
        typed.extend([&code[done..end as usize], b" : Object? "].concat());
        done = end as usize;
    }
    typed.extend(&code[done..]);
    let output = rewrite(&Pipeline::default(), &typed)?;
    let lines = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
    ensure(is_valid(&output) && lines(&output) == lines(code), "the output is invalid, or lines moved")?;
    Ok(if ends.is_empty() { Outcome::Untouched } else { Outcome::Rewritten })
}

/// What a program means: its nodes, without parentheses or layout, and its comments in any order.
#[derive(PartialEq)]
struct Meaning {
    nodes: Vec<String>,
    comments: Vec<Vec<u8>>,
}

fn meaning(code: &[u8]) -> Result<Meaning, String> {
    parse(code, |parsed| {
        let (mut nodes, mut open) = (Vec::new(), Vec::new());
        each_node(parsed, |node| match node {
            Some(node) => {
                let label = label(node);
                open.push(label.is_some());
                nodes.extend(label);
            }
            None => nodes.extend(open.pop().unwrap_or_default().then(|| ")".to_string())),
        });
        let mut comments: Vec<_> = parsed.comments().map(|comment| comment.text().trim_ascii().to_vec()).collect();
        comments.sort();
        Meaning { nodes, comments }
    })
}

fn label(node: &Node) -> Option<String> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Some(match node {
        // An empty body may gain a `nil`.
        Node::ParenthesesNode { .. } | Node::StatementsNode { .. } | Node::NilNode { .. } => return None,
        Node::HashNode { .. } | Node::KeywordHashNode { .. } => "hash".into(),
        Node::CallNode { .. } => {
            let call = node.as_call_node()?;
            let dot = if call.is_safe_navigation() {
                "&."
            } else if call.receiver().is_some() {
                "."
            } else {
                ""
            };
            format!("{dot}{}", text(call.name().as_slice()))
        }
        Node::StringNode { .. } => format!("{:?}", text(node.as_string_node()?.unescaped())),
        Node::SymbolNode { .. }
        | Node::IntegerNode { .. }
        | Node::FloatNode { .. }
        | Node::LocalVariableReadNode { .. }
        | Node::ConstantReadNode { .. }
        | Node::InstanceVariableReadNode { .. } => format!("`{}`", text(node.location().as_slice())),
        _ => format!("{:?}", std::mem::discriminant(node)),
    })
}

fn rule(pattern: &str, replace: &str) -> Pipeline {
    Pipeline::default().one_off(OneOff::Pattern(pattern), replace).expect("a valid rule")
}

fn there_and_back(there: &str, back: &str) -> [Pipeline; 2] {
    [rule(there, back), rule(back, there)]
}

/// Runs a rule and its inverse. `expect` says what the first makes of the meaning, and `is_left` finds a node
/// that it should have rewritten.
fn round_trip(
    code: &[u8],
    rules: &[Pipeline; 2],
    expect: fn(&mut String),
    is_left: fn(&Node) -> bool,
) -> Result<Outcome, String> {
    let refusal = |error: String| if error.contains("local variable") { Ok(Outcome::Refused) } else { Err(error) };
    let there = match rewrite(&rules[0], code) {
        Ok(there) => there,
        Err(error) => return refusal(error),
    };
    let mut left = None;
    parse(&there, |parsed| {
        each_node(parsed, |node| left = left.or(node.filter(|node| is_left(node)).map(|n| n.location().start_line())))
    })?;
    ensure(left.is_none(), &format!("a match was left on line {left:?} of the output"))?;
    if there == code {
        return Ok(Outcome::Untouched);
    }
    let mut expected = meaning(code)?;
    expected.nodes.iter_mut().for_each(expect);
    ensure(meaning(&there)? == expected, "the rule changed the tree or the comments")?;
    match rewrite(&rules[1], &there) {
        Ok(back) => ensure(meaning(&back)? == meaning(code)?, "the way back changed the tree or the comments")
            .map(|()| Outcome::Rewritten),
        Err(error) => refusal(error),
    }
}

fn rename(code: &[u8]) -> Result<Outcome, String> {
    static RULES: LazyLock<[Pipeline; 2]> = LazyLock::new(|| there_and_back("$R.new(*$A)", "$R.renamed_new(*$A)"));
    let expect = |label: &mut String| {
        if matches!(label.as_str(), ".new" | "&.new") {
            *label = label.replace("new", "renamed_new");
        }
    };
    let outcome = round_trip(code, &RULES, expect, |_| false)?;
    ensure(rewrite(&RULES[1], &rewrite(&RULES[0], code)?)? == code, "renaming back did not give the same bytes")?;
    Ok(outcome)
}

fn operator(code: &[u8]) -> Result<Outcome, String> {
    static RULES: LazyLock<[Pipeline; 2]> = LazyLock::new(|| there_and_back("$A + $B", "$A.+($B)"));
    let is_sum = |node: &Node| {
        node.as_call_node().is_some_and(|call| call.name().as_slice() == b"+" && call.call_operator_loc().is_none())
    };
    round_trip(code, &RULES, |_| (), is_sum)
}

fn guard(code: &[u8]) -> Result<Outcome, String> {
    static RULES: LazyLock<[Pipeline; 2]> =
        LazyLock::new(|| [rule("if $C then $B end", "$B if $C"), rule("$B if $C", "if $C\n  $B\nend")]);
    let is_plain_if = |node: &Node| {
        node.as_if_node().is_some_and(|node| {
            node.subsequent().is_none()
                && node.end_keyword_loc().is_some()
                && node.if_keyword_loc().is_some_and(|at| at.as_slice() == b"if")
        })
    };
    round_trip(code, &RULES, |_| (), is_plain_if)
}
