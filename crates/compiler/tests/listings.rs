//! The code that each construct compiles to. Scripts under `tests/ruby/language` show that it is right; these show
//! that it stays lean.

use vernacular_bytecode::Image;
use vernacular_compiler::{EvalContext, Options, compile};

fn listing(source: &str, options: &Options) -> String {
    let program = compile(source.as_bytes(), options).unwrap();
    format!("{source}\n---\n{}", Image::open(program.encode()).unwrap().disassemble().unwrap())
}

macro_rules! listings {
    ($($name:ident: $source:literal $(with $options:expr)?;)*) => {$(
        #[test]
        fn $name() {
            let options = [$($options,)? Options::default()];
            let text = listing($source, &options[0]);
            insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(text) });
        }
    )*};
}

fn in_method(locals: &[&str]) -> Options {
    let scope = locals.iter().map(|name| Some(name.as_bytes().to_vec())).collect();
    let params = vernacular_bytecode::Params { required: 1, ..Default::default() };
    Options { eval: Some(EvalContext { scopes: vec![scope], method_params: Some(params) }), ..Options::default() }
}

listings! {
    recursion: "def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)";
    loops: "def sum(a, i)\n  while i > 0 && a\n    a[i] += i * 2\n    i -= 1\n  end\nend";
    swap: "def swap(a, i, j)\n  a[i], a[j] = a[j], a[i]\n  i, j = j, i\n  nil\nend";
    operand_assigned_later: "def f(a) = a + (a = 1)";
    operand_captured_later_in_loop: "def f(a, g)\n  while a + g.()\n    g = -> { a = 1 }\n  end\nend";
    splats: "def f(a, h, &b)\n  g(1, *a, **h, &b)\n  g(*a, k: a.pop)\nend";
    parameters: "def f(a, (b, c), d = a, *, k:, l: 2, **, &) = super";
    case_when: "def f(x) = case x when 1, 'a' then :low when *x then :listed end";
    rescue_and_retry: "def f\n  g\nrescue IOError => e\n  retry if e\nend";
    ensure_before_return: "def f(x)\n  return 1 if x\n  2\nensure\n  g\nend";
    blocks: "def f(a) = a.each { |x, y| break x if $1; a = y }";
    patterns: "def f(x) = (x in [1, *rest])";
    classes: "class A::B < C\n  X = /a/i\nend";
    core_primitives: "def f(a, &b) = block_given? ? Primitive.g(a, 'x', &b) : Primitive.h"
        with Options { core: true, ..Options::default() };
    eval_scopes: "c = a; b = super" with in_method(&["a", "b"]);
}
