//! The targets that rewrite Ruby: sigils, annotations, dates, patterns and configs.

use std::path::Path;
use std::sync::Arc;

use vernacular::Sandbox;
use vernacular::rewrite::{self, Change, Config, Errors, OneOff, Pipeline, RunOptions};

use crate::engine::{Input, Target, Verdict};
use crate::mutate::Mutation;
use crate::round_trip::{self, CHECKS, is_valid};
use crate::seeds::{self, tables, text};

const RUBY: &str = "( ) [ ] { } \" ' ` #{ # \\ / % %w[ %q( ? : :: , ; . &. .. ... * ** & | + - ! ~ = == => -> < << ␣ \t \n \n \
    \r\n \r \\\n \0 \x1a é \u{feff} \u{a0} <<A <<~'A' \nA\n \n=begin\n \n=end\n \n__END__\n $ $1 @a a a: :a A 1 -1 1.5 2r 3i \
    def␣ class␣ ␣end ␣do␣ ␣if␣ ␣then␣ ␣else␣ ␣while␣ ␣in␣ case␣ ␣when␣ ␣and␣ not␣ begin␣ ␣rescue␣ ␣ensure␣ return␣ yield \
    defined? alias␣ BEGIN{ nil self it _1 #␣vernacular:disable #␣coding:␣sjis\n #␣coding:␣iso-8859-1\n #!ruby\n";
const SIGILS: &str = "~n( ~n(1) ~n(-1) ~d( ~d(a) ~u( ~u(a:b) ~m( ~p( 0 0.0 1e308 1e-320 99999999999999999999 0x 1_0 >> ^ <=> \
    Math.sqrt( Math.log( Math::PI Float::NAN Rational( Integer( .round( .floor( .pow( .to_r .to_i .fdiv( break next %41 //[::1]";
const TYPES: &str = "␣:␣ ␣:␣A ␣=␣A ␣|␣ ␣&␣ A? Array[ Hash[A,␣B] singleton( untyped void bool bot #:␣ #|␣ ␣->␣ ^( [T] ?A \
    #:␣(A)␣->␣A\n #␣@rbs␣generic␣T\n def␣f(a␣:␣A)␣:␣A\n self. __result";
const DATES: &str = "0 1 2 04 10 12 13 15 28 29 30 31 32 100 0000 1500 1582 1900 2000 9999 20170101 4294967296 - / . , ␣ ␣ \n st \
    th of the Feb February October Sept May Monday Thurs Friday T : am é ٣ \u{a0} ( ) a A .a # \"";
const HOLES: &str = "$A $B $X $R $_ *$A *$_ $R.$M &$B **$A $LOAD_PATH \"$A\" |$X| def␣$A";
const CONFIG: &str = "[[modifier]]\n [[modifier.examples]]\n use␣=␣[ include␣=␣[ exclude␣=␣[ name sigil regex pattern replace ruby \
    scope where inside kind not examples input output error codemod true ␣=␣ \"\" ''' \"all\" \"fast_idioms\" \"a.toml\" \
    $TEXT $0 ${a} $$ (?<a> \\b ^ .* {9999} \\u0000 text captures";

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split(|&byte| byte == b'\n').collect()
}

/// Checks that each error points into its file, which is one of these, and gives the first message.
fn located(errors: &Errors, files: &[(&str, &[u8])]) -> String {
    for error in &errors.0 {
        let (_, file) = files.iter().find(|(path, _)| error.path == Path::new(path)).expect("an error in a known file");
        let line = lines(file).get(error.line.wrapping_sub(1)).map(|line| line.len());
        assert!(line.is_some_and(|length| (1..=length + 1).contains(&error.column)), "an error has no place\n{error}");
        assert!(!error.message.is_empty() && error.to_string().contains('^'), "an error says nothing\n{error}");
    }
    errors.0.first().expect("a refusal has an error").message.clone()
}

/// Checks that all that lies between the changes is in the output, in order.
fn assert_kept(code: &[u8], mut changes: Vec<[(usize, usize); 2]>, output: &[u8]) {
    let lines = lines(code);
    // Columns count characters, so a change to a line that is not ASCII is taken to cover it.
    let offset = |(line, column): (usize, usize), is_end: bool| {
        let (start, text) = (lines[..line - 1].iter().map(|line| line.len() + 1).sum::<usize>(), lines[line - 1]);
        start + if text.is_ascii() { column - 1 } else { usize::from(is_end) * text.len() }
    };
    let without_requires = |bytes: &[u8]| {
        let text: String = bytes.iter().map(|&byte| char::from(byte)).collect();
        text.replace("require \"date\"; ", "").replace("require \"uri\"; ", "")
    };
    changes.sort_unstable();
    let (mut gaps, mut done) = (Vec::new(), 0);
    for [start, end] in changes {
        gaps.push(without_requires(&code[done..offset(start, false).max(done)]));
        done = done.max(offset(end, true));
    }
    let output = without_requires(output);
    let rest = output.strip_suffix(&without_requires(&code[done..]));
    let rest = rest.and_then(|rest| rest.strip_prefix(gaps.first()?));
    let rest = rest.and_then(|rest| gaps[1..].iter().try_fold(rest, |rest, gap| Some(rest.split_once(gap)?.1)));
    assert!(rest.is_some(), "bytes changed outside the edits\n{output}");
}

/// Checks that the scan agrees with Prism on where the comments, strings and code are, if this is plain Ruby.
fn assert_scanned(code: &[u8]) {
    let (_, scan) = CHECKS.iter().find(|(name, _)| *name == "scan").unwrap();
    let is_plain = !code.windows(3).any(|bytes| matches!(bytes, [b'~', _, b'('])) && is_valid(code);
    if let Some(Err(fault)) = is_plain.then(|| scan(code)) {
        // A few constructs have no tree, the limits are not Prism's, and Prism can take a NUL for the word `coding`.
        let is_stated =
            ["cannot be read as a tree", "past the limit", "magic comment"].iter().any(|it| fault.contains(it));
        let first = fault.lines().next().unwrap_or_default();
        assert!(is_stated, "the scan is wrong: {first}\n{}", code.escape_ascii());
    }
}

/// Rewrites code, and checks what every pipeline promises. Code that is left as it is counts as refused.
fn rewritten(pipeline: &Pipeline, code: &[u8]) -> Result<Vec<u8>, String> {
    let mut changes = Vec::new();
    let mut review = |change: &Change| {
        changes.push([change.start, change.end]);
        true
    };
    let options = RunOptions { review: Some(&mut review), ..RunOptions::default() };
    let result = pipeline.run(rewrite::Input::new(code, Path::new("code.rb")), options);
    let output = result.map_err(|errors| located(&errors, &[("code.rb", code)]))?;
    assert_scanned(&output.bytes);
    if *output.bytes == *code {
        return Err("unchanged".into());
    }
    assert!(is_valid(&output.bytes), "the output is not Ruby\n{}", output.bytes.escape_ascii());
    assert_kept(code, changes, &output.bytes);
    let written = 1..=lines(code).len() as u32;
    assert!(output.lines.as_slice().iter().all(|line| written.contains(line)), "a line leads outside the file");
    Ok(output.bytes.into())
}

/// Bundled modifiers also move no line, and do the same however lines end.
fn rewritten_in_place(pipeline: &Pipeline, code: &[u8]) -> Result<Vec<u8>, String> {
    let output = rewritten(pipeline, code)?;
    if !code.contains(&b'\r') {
        let with_crlf = |code| lines(code).join(&b"\r\n"[..]);
        let actual = round_trip::rewrite(pipeline, &with_crlf(code));
        assert!(actual == Ok(with_crlf(&output)), "CRLF changes the result\n{:?}", actual.map(String::from_utf8));
    }
    assert!(lines(&output).len() == lines(code).len(), "a line moved\n{}", output.escape_ascii());
    Ok(output)
}

fn using(names: &str) -> Pipeline {
    let config = format!("use = {:?}", names.split(' ').collect::<Vec<_>>());
    Pipeline::from_config(&Config::parse(config, Path::new("vernacular.toml")).unwrap()).unwrap()
}

/// The sources that some bundled modifiers change or refuse, whole and line by line.
fn bundled(names: &str, words: &str) -> Target {
    let pipeline = using(names);
    let sources: Vec<_> = seeds::projects().into_iter().map(|(_, source)| source).collect();
    let pieces = sources.iter().flat_map(|source| source.lines().chain([source.as_str()]));
    let is_met = |code: &&str| {
        let result = pipeline.rewrite(rewrite::Input::new(code.as_bytes(), Path::new("seed.rb")));
        !result.is_ok_and(|output| *output.bytes == *code.as_bytes())
    };
    Target {
        seeds: pieces.filter(is_met).map(|code| vec![code.into()]).collect(),
        mutation: Mutation::of_text(&[RUBY, words]),
        check: Box::new(move |input| rewritten_in_place(&pipeline, &input[0]).map(drop)),
    }
}

pub fn sigils() -> Target {
    bundled("number_sigil date_sigil uri_sigil path_sigil fold_constants", SIGILS)
}

pub fn annotations() -> Target {
    bundled("typed_params typed_returns rbs_comments", TYPES)
}

/// The input is the text of one `~d(...)`.
pub fn dates() -> Target {
    let (pipeline, projects) = (using("date_sigil"), seeds::projects());
    let texts = projects.iter().flat_map(|(_, source)| source.split("~d(").skip(1));
    let check = move |input: &Input| {
        let output = rewritten_in_place(&pipeline, &[b"~d(", &input[0][..], b")"].concat())?;
        let output = String::from_utf8_lossy(&output);
        if let Some((numbers, "")) =
            output.strip_prefix("require \"date\"; ::Date.new(").and_then(|it| it.split_once(')'))
        {
            assert_is_date(&numbers.split(", ").map(|it| it.parse().unwrap()).collect::<Vec<_>>(), &input[0]);
        }
        Ok(())
    };
    Target {
        seeds: texts.filter_map(|text| Some(vec![text.split_once(')')?.0.into()])).collect(),
        mutation: Mutation::of_text(&[DATES]),
        check: Box::new(check),
    }
}

/// Checks that Ruby's calendar has a day, and that the text has its numbers.
fn assert_is_date(numbers: &[u32], text: &[u8]) {
    let &[year, month, day] = numbers else { panic!("a date has three numbers") };
    let is_leap = year % 4 == 0 && (year < 1582 || year % 100 != 0 || year % 400 == 0);
    let lengths = [0, 31, 28 + u32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let is_skipped = (year, month) == (1582, 10) && (5..15).contains(&day);
    assert!((1..=lengths[month as usize]).contains(&day) && !is_skipped, "there is no such day\n{numbers:?}");
    let text = String::from_utf8_lossy(text);
    assert!([year, day].iter().all(|number| text.contains(&number.to_string())), "another day\n{numbers:?}");
}

/// The input is a pattern, a template and a source.
pub fn patterns() -> Target {
    let mut seeds = Vec::new();
    for (config, source) in seeds::projects() {
        let rules = tables(&config.parse().unwrap_or_default(), "modifier");
        let parts = rules.iter().filter_map(|rule| Some([text(rule, "pattern")?, text(rule, "replace")?, &source]));
        seeds.extend(parts.map(|parts| parts.map(Vec::from).into()));
    }
    let check = |input: &Input| {
        let [pattern, template] = [0, 1].map(|part| String::from_utf8_lossy(&input[part]));
        let pipeline = Pipeline::empty().one_off(OneOff::Pattern(&pattern), &template).map_err(|errors| {
            located(&errors, &[("(command line)", format!("--pattern '{pattern}' --replace '{template}'").as_bytes())])
        })?;
        rewritten(&pipeline, &input[2]).map(drop)
    };
    Target { seeds, mutation: Mutation::of_text(&[RUBY, HOLES, HOLES]), check: Box::new(check) }
}

/// The input is a config and a source.
pub fn config() -> Target {
    let projects = seeds::projects().into_iter().filter(|(config, _)| !config.is_empty());
    Target {
        seeds: projects.map(|(config, source)| vec![config.into(), source.into()]).collect(),
        mutation: Mutation::of_text(&[RUBY, HOLES, CONFIG, CONFIG]),
        check: Box::new(|input| check_project(&input[0], &input[1])),
    }
}

fn check_project(text: &[u8], code: &[u8]) -> Verdict {
    let read = Config::parse(text, Path::new("vernacular.toml")).and_then(|config| {
        config.files()?.allows(Path::new("lib/code.rb"));
        Pipeline::from_config(&config)
    });
    let pipeline = read.map_err(|errors| located(&errors, &[("vernacular.toml", text)]))?;
    let pipeline = pipeline.with_ruby(Arc::new(Sandbox));
    for result in pipeline.test_examples() {
        if let Err(errors) = &result.actual {
            located(errors, &[("example.rb", result.example.input.as_bytes())]);
        }
    }
    rewritten(&pipeline, code).map(drop)
}
