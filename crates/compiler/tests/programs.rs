//! Headers, errors and limits, and generated programs whose bytecode must verify.

use proptest::{prelude::*, test_runner::RngSeed};
use vernacular_bytecode::{FunctionId, Image, Program};
use vernacular_compiler::{ErrorClass, Options, SyntaxError, compile};

fn verified(source: &str) -> Result<Program, SyntaxError> {
    let program = compile(source.as_bytes(), &Options { path: "a.rb".into(), ..Options::default() })?;
    let image = Image::open(program.encode()).unwrap();
    for id in 0..image.function_count() as u32 {
        if let Err(error) = image.function(FunctionId(id)) {
            panic!("{error} in:\n{source}");
        }
    }
    Ok(program)
}

#[test]
fn errors_read_as_crubys_do() {
    let error = verified("x = 1\n1 +* 2\n").unwrap_err();
    assert_eq!((error.class, error.line), (ErrorClass::Syntax, 2));
    assert!(error.message.starts_with("a.rb:2: syntax error"), "{error}");
    assert!(error.message.contains("> 2 | 1 +* 2\n"), "{error}");
    assert_eq!(verified("# encoding: nonesuch\n").unwrap_err().class, ErrorClass::Argument);
}

#[test]
fn the_header_describes_the_file() {
    let header =
        verified("# encoding: euc-jp\ndef f\n  a = 1\nend\nif (b = 1) then end\n__END__\r\ndata\n").unwrap().header;
    assert_eq!((header.encoding.as_str(), header.data_length), ("EUC-JP", Some(5)));
    let warnings: Vec<_> = header.warnings.iter().map(|warning| (warning.line, warning.verbose)).collect();
    assert!(warnings.contains(&(3, true)) && warnings.contains(&(5, false)), "{warnings:?}");
}

#[test]
fn lines_are_those_as_written() {
    let options = Options { line: Some(10), line_map: vec![1, 1, 2], ..Options::default() };
    assert_eq!(compile(b"a\nb\nc", &options).unwrap().functions[0].lines, [10, 10, 11, 11]);
}

#[test]
fn long_literals_and_chains_need_few_registers() {
    let repeat = |text: &str| text.repeat(5000);
    for source in [
        format!("x = [{}]", "1, ".repeat(70_000)),
        format!("x = {{{}}}", repeat("a => b, ")),
        format!("f({})", repeat("a, ")),
        format!("x = \"{}\"", repeat("#{a}-")),
        format!("x = 1{}", repeat(" + a")),
        format!("x = a{}", repeat(".b(1)")),
        format!("x = a{}", repeat(" && b")),
        format!("x = A{}", repeat("::B")),
        format!("x = if a then 1\n{}end", repeat("elsif b then 2\n")),
    ] {
        let registers = verified(&source).unwrap().functions[0].registers;
        assert!(registers < 300, "{registers} registers for {}", &source[..30]);
    }
}

#[test]
fn what_is_too_deep_is_a_syntax_error() {
    let nested = |open: &str, close: &str, depth| format!("{}a\n{}", open.repeat(depth), close.repeat(depth));
    for source in [
        nested("[", "]", 20_000),
        nested("a { ", "}", 20_000),
        nested("begin; a; ensure; ", "end\n", 60),
        format!("a{}", ".b".repeat(120_000)),
    ] {
        let error = verified(&source).unwrap_err();
        assert!(error.message.contains("too deep"), "{}", &source[..30]);
    }
}

/// Expressions that nest every kind of control flow, each valid wherever an expression is.
fn expression() -> impl Strategy<Value = String> {
    let leaves = [
        "a",
        "b",
        "1",
        "nil",
        "true",
        "f",
        "@c",
        "/x/",
        "(return a if f)",
        "(next if b)",
        "(break 1 if f)",
        "(redo if a)",
    ];
    let forms = [
        "(X + Y)",
        "(a = X; Y)",
        "(a, b = X, Y)",
        "(X && Y || Z)",
        "(X ? Y : Z)",
        "(a[X] ||= Y)",
        "(X&.c += Y)",
        "f(X, *Y, k: Z)",
        "f { X }",
        "-> { X }",
        "\"#{X}-#{Y}\"",
        "defined?(X.g(Y))",
        "(while X do Y end)",
        "(begin X; next if a; end until Y)",
        "(for a, b in X do Y end)",
        "(Z if X..Y)",
        "(begin X; ensure Y; end)",
        "(begin X; rescue E; retry if Y; else Z; end)",
        "(case X when Y then Z end)",
        "(case X; in [*, ^(Y), *] then Z; in {a:} then 1; end)",
    ];
    let leaf = prop::sample::select(leaves.to_vec()).prop_map(str::to_owned);
    leaf.prop_recursive(5, 40, 3, move |inner| {
        (prop::sample::select(forms.to_vec()), [inner.clone(), inner.clone(), inner]).prop_map(|(form, parts)| {
            form.chars()
                .map(|mark| "XYZ".find(mark).map_or(mark.to_string(), |at| format!("({})", parts[at])))
                .collect()
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_nesting_of_control_flow_verifies(body in expression()) {
        let compiled = verified(&format!("def m(a, b) = each {{ while a do {body} end; {body} }}"));
        prop_assert!(compiled.is_ok(), "{}", compiled.unwrap_err());
    }
}
