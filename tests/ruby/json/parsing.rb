# frozen_string_literal: true

require "json"

p JSON.parse('{"a": [1, -2.5e1, null, true], "b": {"c": "\u00e9\ud83d\ude00\n"}} // note').to_a.flatten(2).first(5)
# prints: ["a", 1, -25.0, nil, true]
p JSON.parse('"\u00e9\ud83d\ude00\n"').codepoints # prints: [233, 128512, 10]
p JSON.parse('{"a": {"b": 123456789012345678901234567890}}', symbolize_names: true)
# prints: {a: {b: 123456789012345678901234567890}}
p JSON.parse('[{"a": "b"}]', freeze: true).then { [it, it[0], it[0]["a"]].map(&:frozen?) }
# prints: [true, true, true]
p JSON.parse("[NaN, -Infinity, ]", allow_nan: true, allow_trailing_comma: true) # prints: [NaN, -Infinity]
p JSON.parse("[0.1]", decimal_class: Rational) # prints: [(1/10)]
p JSON.parse('{"a": [1]}', array_class: Set) # prints: {"a" => Set[1]}
p JSON.load(""), JSON.load("[1]", ->(value) { value == 1 ? 2 : value })
# prints: nil
# prints: [2]
p JSON.parse!("#{"[" * 200}#{"]" * 200}").flatten # prints: []
JSON.parse("") # raises: JSON::ParserError: unexpected end of input at line 1 column 1
JSON.parse("[1,]") # raises: JSON::ParserError: unexpected character: ']' at line 1 column 4
JSON.parse("{a:1}") # raises: JSON::ParserError: expected object key, got 'a:1}' at line 1 column 2
JSON.parse("01") # raises: JSON::ParserError: invalid number: '01' at line 1 column 1
JSON.parse("1 x") # raises: JSON::ParserError: unexpected token at end of stream 'x' at line 1 column 3
JSON.parse('"\ud800"') # raises: JSON::ParserError: incomplete surrogate pair at '\ud800"' at line 1 column 2
JSON.parse('"\q"') # raises: JSON::ParserError: invalid escape character in string: '\q"' at line 1 column 2
JSON.parse("[" * 101) # raises: JSON::NestingError: nesting of 101 is too deep
JSON.parse('{"a":1,"a":2}', allow_duplicate_key: false) # raises: JSON::ParserError
JSON.parse(nil) # raises: TypeError: no implicit conversion of nil into String
p JSON.parse('["a", "a"]', freeze: true).map { it.equal?(-"a") } # prints: [true, true]
