//! The pipeline as a library: selection, review, line maps, encodings, limits, and the way out to a VM.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use vernacular_rewrite::{
    Action, Bundled, CaptureKey, Change, Check, Config, Input, Inspection, OneOff, Pipeline, RubyActions, RunOptions,
    Selection,
};

fn configured(config: &str) -> Pipeline {
    Pipeline::from_config(&Config::parse(config, Path::new("vernacular.toml")).unwrap()).unwrap()
}

fn rule(keys: &str) -> Pipeline {
    configured(&format!("[[modifier]]\nname = 'rule'\n{keys}"))
}

fn input(code: &(impl AsRef<[u8]> + ?Sized)) -> Input<'_> {
    Input::new(code.as_ref(), Path::new("main.rb"))
}

/// The output, or else the first error's message.
fn rewrite(pipeline: &Pipeline, code: &str) -> String {
    match pipeline.rewrite(input(code)) {
        Ok(rewritten) => String::from_utf8(rewritten.bytes.into_owned()).unwrap(),
        Err(errors) => errors.0[0].message.clone(),
    }
}

/// Whether an example's modifier needs a VM. The command line's tests run those.
fn needs_vm(result: &vernacular_rewrite::ExampleResult) -> bool {
    result.actual.as_ref().is_err_and(|errors| errors.0[0].message.ends_with("there is no VM to run it"))
}

#[test]
fn every_bundled_modifier_has_a_description_and_examples_that_pass() {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("modifiers")).unwrap();
    assert_eq!(files.count(), Bundled::all().len());
    for bundled in Bundled::all() {
        assert!(!bundled.description().is_empty() && bundled.modifiers().iter().all(|one| !one.examples.is_empty()));
        for result in configured(&format!("use = ['{}']", bundled.name())).test_examples() {
            assert!(result.passed() || needs_vm(&result), "{result:#?}");
        }
    }
}

#[test]
fn the_manuals_examples_pass() {
    let manual =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/writing-modifiers.md")).unwrap();
    let configs: Vec<_> = manual.split("```toml\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    assert!(configs.len() > 5);
    for config in configs {
        let results = configured(config).test_examples();
        let own: Vec<_> = results.iter().filter(|result| result.path.ends_with("vernacular.toml")).collect();
        assert!(!own.is_empty() && own.iter().all(|result| result.passed() || needs_vm(result)), "{own:#?}");
    }
}

#[test]
fn a_wrong_example_fails() {
    let examples = "examples = [{ input = 'a', output = 'c' }, { input = 'a' }, { input = 'a', error = 'b' }]";
    let results = rule(&format!("regex = 'a'\nreplace = 'b'\n{examples}")).test_examples();
    assert!(results[..3].iter().all(|result| !result.passed() && result.line == 5));
}

#[test]
fn an_unchanged_file_is_borrowed() {
    let pipeline = Pipeline::default();
    assert!(!pipeline.may_change(input("def f(a:) = a[:b]")));
    assert!(matches!(pipeline.rewrite(input(b"'~n(1)' \xFF (")).unwrap().bytes, Cow::Borrowed(_)));
}

#[test]
fn modifiers_that_are_not_selected_leave_their_syntax() {
    let pipeline = rule("pattern = 'a'\nreplace = 'b'\ncodemod = true");
    let select = |selection| pipeline.clone().select(&selection).unwrap();
    let code = "def f(x : untyped) : void = a + ~n(1 + 1)";
    assert_eq!(rewrite(&pipeline, code), "def f(x) = a + 2");
    assert_eq!(
        rewrite(&select(Selection { codemods: true, ..Selection::default() }), code),
        code.replace("a +", "b +")
    );
    let only = select(Selection { only: vec!["typed_returns".into()], ..Selection::default() });
    assert_eq!(rewrite(&only, code), "def f(x : untyped) = a + ~n(1 + 1)");
    let except = select(Selection { except: vec!["typed_returns".into()], ..Selection::default() });
    assert_eq!(rewrite(&except, code), "def f(x) : void = a + 2");
    assert_eq!(
        rewrite(&pipeline.clone().one_off(OneOff::Regex(r"\ba\b"), "c").unwrap(), code),
        code.replace("a +", "c +")
    );

    let unknown = pipeline.select(&Selection { only: vec!["rlue".into()], ..Selection::default() });
    assert_eq!(unknown.err().unwrap(), "unknown modifier `rlue`: did you mean `rule`?");
}

#[test]
fn a_reviewer_sees_places_as_written_and_may_decline() {
    let (mut seen, mut stages) = (Vec::new(), Vec::new());
    let mut review = |change: &Change| {
        seen.push(format!(
            "{} {:?} {}[{} -> {}]{}",
            change.modifier, change.start, change.prefix, change.before, change.after, change.suffix
        ));
        change.after != "3"
    };
    let mut trace = |name: &str, bytes: &[u8]| stages.push((name.to_string(), bytes.len()));
    let options = RunOptions { review: Some(&mut review), trace: Some(&mut trace), ..RunOptions::default() };
    let output = rule("regex = 'two'\nreplace = \"1\\n2\"").run(input("two\né = ~n(3) + ~n(4)"), options).unwrap();
    assert_eq!(*output.bytes, *"1\n2\né = ~n(3) + 4".as_bytes());
    let expected = [
        "rule (1, 1) [two -> 1\n2]",
        "number_sigil (2, 5) é = [~n(3) -> 3] + ~n(4)",
        "number_sigil (2, 13) é = ~n(3) + [~n(4) -> 4]",
    ];
    assert_eq!(seen, expected);
    assert_eq!(stages, [("rule".into(), 22), ("number_sigil".into(), 18)]);
}

#[test]
fn lines_map_back_to_where_they_were_written() {
    let lines = |pipeline: &Pipeline, code| pipeline.rewrite(input(code)).unwrap().lines;
    assert!(lines(&Pipeline::default(), "p ~n(1 +\n2)\np 3\n").as_slice().is_empty());
    assert_eq!(lines(&rule("regex = 'two'\nreplace = \"1\\n2\""), "a\ntwo\nb\n").as_slice(), [1, 2, 2, 3]);
    let guard = rule("pattern = 'if $C then $B end'\nreplace = '$B if $C'");
    let moved = lines(&guard, "if a\n  p <<A\ntext\nA\nend\nb\n");
    assert_eq!(moved.as_slice(), [2, 3, 4, 6]);
}

#[test]
fn the_check_is_as_strict_as_asked() {
    let fails =
        |code, check| Pipeline::default().run(input(code), RunOptions { check, ..RunOptions::default() }).is_err();
    let verdicts =
        [Check::Never, Check::Changed, Check::Always].map(|check| (fails("1 +", check), fails("~n(1) +", check)));
    assert_eq!(verdicts, [(false, false), (false, true), (true, true)]);
}

#[test]
fn rule_files_and_their_globs() {
    let folder = tempfile::tempdir().unwrap();
    let rules = "[[modifier]]\nname = 'b'\nregex = 'a'\nreplace = 'b'\ninclude = ['lib']\nexclude = ['*_spec.rb']";
    std::fs::write(folder.path().join("team.toml"), rules).unwrap();
    let config = Config::parse("use = ['team.toml']", &folder.path().join("vernacular.toml")).unwrap();
    let pipeline = Pipeline::from_config(&config).unwrap();
    let paths = ["lib/x/a.rb", "lib/x/a_spec.rb", "app/a.rb"].map(Path::new);
    assert_eq!(paths.map(|path| pipeline.rewrite(Input::new(b"a", path)).unwrap().bytes[0]), *b"baa");
    let [included, excluded, other] = paths.map(|path| pipeline.fingerprint(path));
    assert!(included != excluded && excluded == other);

    std::fs::write(folder.path().join("team.toml"), rules.replace("'b'\ninc", "'c'\ninc")).unwrap();
    assert_ne!(Pipeline::from_config(&config).unwrap().fingerprint(paths[0]), included);
    std::fs::write(folder.path().join("team.toml"), "\nuse = []").unwrap();
    let error = Pipeline::from_config(&config).err().unwrap().0.remove(0);
    assert!(error.path.ends_with("team.toml") && error.line == 2);
}

#[test]
fn files_keep_their_encoding() {
    let bytes =
        |pipeline: &Pipeline, parts: &[&[u8]]| pipeline.rewrite(input(&parts.concat())).map(|it| it.bytes.into_owned());
    // In Shift_JIS the second byte of this character is a backslash, and the next has two spellings.
    for (coding, text) in [
        ("iso-8859-1", &b"\xE9\x81"[..]),
        ("Shift_JIS", b"\x95\x5C"),
        ("cp932", b"\xED\x40\x95\x5C"),
        ("binary", b"\xFF"),
    ] {
        let head = [b"# -*- coding: ", coding.as_bytes(), b" -*-\np '", text, b"', "].concat();
        let rule = rule("pattern = 'f($X)'\nreplace = '[$X]'");
        assert_eq!(bytes(&rule, &[&head, b"f(~n(1 + 1))"]).unwrap(), [&head[..], b"[2]"].concat(), "{coding}");
    }
    assert_eq!(bytes(&Pipeline::default(), &[b"~n(1) # \xFF"]).unwrap(), b"1 # \xFF");

    let latin = b"# coding: iso-8859-1\n";
    let accent = rule("regex = 'caf\\w'\nreplace = 'thé'");
    assert_eq!(bytes(&accent, &[latin, b"caf\xE9"]).unwrap(), [latin, &b"th\xE9"[..]].concat());
    let error = bytes(&rule("regex = 'a'\nreplace = '日'"), &[latin, b"a"]).unwrap_err().0.remove(0);
    assert!(error.line == 2 && error.message.contains("encoding"));
}

#[test]
fn limits_are_errors_even_on_a_small_stack() {
    let run = || {
        let sum = rule("pattern = '$A + $B'\nreplace = '$A.+($B)'");
        for code in [
            format!("~n(1) + {}", "[".repeat(50_000)),
            format!("~n({}1)", "1 + ".repeat(20_000)),
            format!("{}a + b", "!".repeat(50_000)),
            format!("{}a + b", "a = ".repeat(20_000)),
            format!("{}a", "a + ".repeat(20_000)),
            format!("def f : A = a{}", ".b".repeat(20_000)),
            format!("def f(a : {}) = a", "[".repeat(100)),
        ] {
            assert!(rewrite(&sum, &code).contains("nest"), "{}", &code[..20]);
        }
        assert!(rewrite(&sum, &format!("{}a", "a + ".repeat(2_000))).ends_with(".+(a).+(a)"));
        let doubling = format!("{}1{}", "f(".repeat(50), ")".repeat(50));
        assert!(rewrite(&rule("pattern = 'f($X)'\nreplace = '[$X, $X]'"), &doubling).contains("size limit"));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

/// In place of a VM: the code is a string in which `TEXT` and the name of each capture are replaced.
struct Substitute;

impl RubyActions for Substitute {
    fn run(&self, action: &Action) -> Result<Option<String>, String> {
        let filled =
            action.captures.iter().fold(action.code.trim_matches('"').to_string(), |code, (key, text)| match key {
                CaptureKey::Name(name) => code.replace(&format!("<{name}>"), text.unwrap_or("nil")),
                CaptureKey::Number(number) => code.replace(&format!("<{number}>"), text.unwrap_or("nil")),
            });
        match action.text {
            text if text.contains("fail") => Err("it failed".into()),
            text => Ok(Some(filled.replace("TEXT", text)).filter(|_| !text.contains("skip"))),
        }
    }
}

#[test]
fn ruby_actions_go_through_the_trait() {
    let with =
        |matcher: &str, code: &str| rule(&format!("{matcher}\nruby = '\"{code}\"'")).with_ruby(Arc::new(Substitute));
    let sigil = with("sigil = 'm'", "TEXT + 1");
    assert_eq!(rewrite(&sigil, "~m(2) * ~m(skip)"), "(2 + 1) * ~m(skip)");
    assert_eq!(rewrite(&sigil, "~m(fail)"), "the `ruby` action of `rule` failed: it failed");
    assert_eq!(rewrite(&with("regex = '(?<a>x)(y)?'", "[<a>, <1>, <2>]"), "x"), "[x, x, nil]");

    let pattern = with("pattern = '$R.f($X)'", "g(<X>, <R>)");
    assert_eq!(
        rewrite(&pattern, "a.f(b.f(1)) { 2 }; skip.f(c.f(3)); a&.f(1)"),
        "g(g(1, b), a) { 2 }; skip.f(g(3, c)); a&.f(1)"
    );
    assert_eq!(rewrite(&pattern, "<<A.f(<<B)\na\nA\nb\nB\n"), "g(<<B, <<A)\nb\nB\na\nA\n");
    assert_eq!(rewrite(&pattern, "a # one\n.f([1, # two\n2])\n"), "# one\ng([1, # two\n2], a)\n");
}

#[test]
fn tokens_and_trees_can_be_shown() {
    let show = |inspection| Pipeline::default().inspect(input("a = ~n(1)"), inspection).unwrap();
    assert_eq!(show(Inspection::Ast), "(lvasgn :a\n  (int 0))\n");
    assert!(show(Inspection::Tokens).starts_with("1:1 tIDENTIFIER \"a\"\n1:3 tEQL \"=\"\n1:5 tINTEGER \"~n(1)\"\n"));
}

#[test]
fn a_rule_may_be_long_up_to_a_limit() {
    let rule = |links| Pipeline::empty().one_off(OneOff::Pattern("f($A)"), &format!("$A{}", " - 1".repeat(links)));
    let output = rule(990).unwrap().rewrite(Input::new(b"f(2)", Path::new("a.rb"))).unwrap();
    assert_eq!(*output.bytes, *format!("2{}", " - 1".repeat(990)).as_bytes());
    assert!(rule(1500).is_err_and(|errors| errors.to_string().contains("the limit of 2000 nodes")));
}
