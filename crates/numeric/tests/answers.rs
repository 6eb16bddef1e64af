//! Compares this crate with CRuby's answers, which `record_answers.rb` records.

use vernacular_numeric::{BinaryOp, Error, Limit, Number, Result, Rounding, math, parse};

fn number(text: &str) -> Number {
    if text.contains('/') {
        return parse::rational(text.as_bytes(), Limit::RUBY).unwrap().unwrap().into();
    }
    parse::integer(text.as_bytes(), None).unwrap_or_else(|| Number::Float(text.parse().unwrap()))
}

fn or_nil(value: Option<impl Into<Number>>) -> String {
    value.map_or_else(|| "nil".to_owned(), |value| value.into().inspect())
}

fn answer(question: &[&str]) -> Result<String> {
    let radix = |text: &str| text.parse().ok().filter(|&radix| radix != 0);
    Ok(match *question {
        ["<=>", a, b] => or_nil(number(a).partial_cmp(&number(b)).map(|order| order as i64)),
        ["divmod", a, b] => number(a).divmod(&number(b)).map(|(q, r)| format!("[{}, {}]", q.inspect(), r.inspect()))?,
        ["div", a, b] => number(a).floor_div(&number(b))?.inspect(),
        ["fdiv", a, b] => or_nil(Some(number(a).fdiv(&number(b)))),
        ["to_f", a] => or_nil(Some(number(a).to_f64())),
        ["round", a, digits, mode] => {
            let mode = match mode {
                "floor" => Rounding::Floor,
                "ceil" => Rounding::Ceil,
                "truncate" => Rounding::Truncate,
                half => Rounding::from_half(half.as_bytes()).unwrap(),
            };
            number(a).round(digits.parse().unwrap(), mode, Limit::RUBY)?.inspect()
        }
        ["Integer", text, base] => or_nil(parse::integer(text.as_bytes(), radix(base))),
        ["String#to_i", text, base] => parse::to_i(text.as_bytes(), radix(base)).inspect(),
        ["Float", text] => or_nil(parse::float(text.as_bytes())),
        ["String#to_f", text] => or_nil(Some(parse::to_f(text.as_bytes()))),
        ["Rational", text] => or_nil(parse::rational(text.as_bytes(), Limit::RUBY).transpose()?),
        ["String#to_r", text] => or_nil(Some(parse::to_r(text.as_bytes(), Limit::RUBY)?)),
        ["Math", name, ref arguments @ ..] => {
            or_nil(math::call(name, &arguments.iter().map(|text| number(text)).collect::<Vec<_>>()).transpose()?)
        }
        [op, a, b] => number(a).binary(BinaryOp::from_name(op).unwrap(), &number(b), Limit::RUBY)?.inspect(),
        _ => panic!("unknown question {question:?}"),
    })
}

#[test]
fn agrees_with_cruby() {
    let recorded = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/answers.tsv")).unwrap();
    let disagreements: Vec<_> = recorded
        .lines()
        .filter_map(|line| {
            let (question, wanted) = line.rsplit_once('\t').unwrap();
            let got = match answer(&question.split('\t').collect::<Vec<_>>()) {
                Ok(value) => value,
                Err(Error::Complex) => "Complex".to_owned(),
                Err(error) => error.to_string(),
            };
            (got != wanted).then(|| format!("{line}\tgot {got}"))
        })
        .collect();
    assert!(recorded.lines().count() > 1000);
    assert!(disagreements.is_empty(), "\n{}", disagreements.join("\n"));
}
