//! Rules' `ruby` actions, on the real VM.

use std::path::Path;
use std::sync::Arc;

use vernacular::Sandbox;
use vernacular::rewrite::{Action, Bundled, CaptureKey, Config, Pipeline, RubyActions};

fn run(code: &str) -> Result<Option<String>, String> {
    let captures = [(CaptureKey::Number(1), Some("é")), (CaptureKey::Name("absent"), None)];
    Sandbox.run(&Action { rule: "rule", code, text: "a b", captures: &captures })
}

fn value(code: &str) -> String {
    run(code).unwrap_or_else(|error| panic!("{code}: {error}")).unwrap_or("(nil)".into())
}

#[test]
fn the_examples_of_the_bundled_modifiers_and_the_manual_pass() {
    let manual = include_str!("../docs/writing-modifiers.md").split("```toml\n").skip(1);
    let manual = manual.map(|block| block.split("```").next().unwrap().to_owned());
    for text in manual.chain(Bundled::all().iter().map(|bundled| format!("use = ['{}']", bundled.name()))) {
        let config = Config::parse(&text, Path::new("vernacular.toml")).unwrap();
        let results = Pipeline::from_config(&config).unwrap().with_ruby(Arc::new(Sandbox)).test_examples();
        assert!(!results.is_empty() && results.iter().all(|result| result.passed()), "{results:#?}");
    }
}

#[test]
fn an_action_is_ordinary_ruby() {
    for (code, expected) in [
        ("captures", r#"{1 => "é", "absent" => nil}"#),
        ("nil", "(nil)"),
        ("return 1 if text; 2", "1"),
        ("text.gsub(/(\\w)/) { $1.upcase }.split.to_set.size", "2"),
        ("{ [1] => 2 }[[1]]", "2"),
        ("def twice(n) = n * 2; LIMIT = twice(2)", "4"),
        ("class Pair < Struct.new(:a); end; Pair.new(1).a", "1"),
        ("eval('2 ** 70')", "1180591620717411303424"),
        ("Integer(text) rescue $!.class", "ArgumentError"),
        ("(1..).lazy.map { it * 2 }.first(2).sum", "6"),
        ("'é'.encode('ISO-8859-1')", "é"),
        ("[Encoding.default_external, Encoding.find('locale')].uniq.join", "UTF-8"),
        ("Object.new", "#<Object:0x0000000000000000>"),
    ] {
        assert_eq!(value(code), expected, "{code}");
    }
    assert_eq!(run("raise ArgumentError, text"), Err("ArgumentError: a b".into()));
    assert!(run(r#""\xFF""#).unwrap_err().contains("not valid UTF-8"));
}

#[test]
fn the_machine_is_out_of_reach() {
    let reaching = [
        "File.exist?('.')",
        "Dir.pwd",
        "ENV['PATH']",
        "Process.pid",
        "`true`",
        "Time.now",
        "Time.new",
        "File.new('.')",
        "rand",
        "[1, 2].shuffle",
        "require 'date'",
        "puts 1",
        "$stdout.write('')",
        "sleep 0",
        "Thread.new {}",
        "text.hash",
        "text.object_id",
        "GC.count",
        "exit",
    ];
    for code in reaching {
        let error = run(code).expect_err(code);
        assert!(error.starts_with("NoMethodError") || error.starts_with("NameError"), "{code}: {error}");
    }
}

#[test]
fn no_run_sees_another() {
    let counters = [
        "$count = $count.to_i + 1",
        "@count = @count.to_i + 1",
        "COUNTS = [] unless defined?(COUNTS); (COUNTS << 1).size",
        "seen = respond_to?(:mark, true); def mark = 1; seen ? 2 : 1",
        "seen = text.respond_to?(:mark); String.define_method(:mark) {}; seen ? 2 : 1",
        "seen = String.include?(Math); String.include(Math); seen ? 2 : 1",
        "seen = respond_to?(:mark); define_singleton_method(:mark) {}; seen ? 2 : 1",
        "String.class_variable_set(:@@n, String.class_variables.size + 1)",
        "String.instance_eval { @count = @count.to_i + 1 }",
        "String.singleton_class.singleton_class.class_exec { @count = @count.to_i + 1 }",
        "eval('$count = $count.to_i + 1')",
        "(text << '!').count('!')",
    ];
    for code in counters {
        assert_eq!([value(code), value(code)], ["1", "1"], "{code}");
    }
}

#[test]
fn limits_stop_a_run_and_not_the_next() {
    let backtracking = r"'a' * 40 + '!' =~ /\A(a+)+\1$/";
    for code in
        [backtracking, "1 while true", "'a' * 10**10", "a = []; loop { a << 'a' * 100_000 }", "Array.new(10**9)"]
    {
        assert!(run(code).unwrap_err().contains("limit"), "{code}");
        assert_eq!(value("1 + 1"), "2");
    }
    assert!(run("def f = f; f").unwrap_err().starts_with("SystemStackError"));
}
