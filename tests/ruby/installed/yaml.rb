# frozen_string_literal: true

require "yaml"

shared = [1]
puts({ "a" => [1, 2.5, nil, "x\ny\n"], b: { "c" => "true" }, "d" => shared, "e" => shared }.to_yaml)
# prints: ---
# prints: a:
# prints: - 1
# prints: - 2.5
# prints: -
# prints: - |
# prints:   x
# prints:   y
# prints: :b:
# prints:   c: 'true'
# prints: d: &1
# prints: - 1
# prints: e: *1
puts 1.to_yaml, YAML.dump_stream("a", [1]), YAML.dump([1], version: [1, 1])
# prints: --- 1
# prints: --- a
# prints: ---
# prints: - 1
# prints: %YAML 1.1
# prints: ---
# prints: - 1
p YAML.load("a: [1, {b: ~}]\nc: >\n  one\n  two\nd: 'it''s'\ne: :name")
# prints: {"a" => [1, {"b" => nil}], "c" => "one two\n", "d" => "it's", "e" => :name}
p YAML.load("a: |\n  no newline"), YAML.load_stream("--- 1\n--- 2\n")
# prints: {"a" => "no newline"}
# prints: [1, 2]
p YAML.unsafe_load(YAML.dump(RuntimeError.new("odd"))) # prints: #<RuntimeError: odd>
p YAML.parse("a: 1").root.children.map { [it.value, it.start_column] } # prints: [["a", 0], ["1", 3]]
random = Random.new(1)
texts = Array.new(60) { Array.new(6) { "ab:-# \n'\"[&\t\u00e9".chars.sample(random:) }.join }
p YAML.load(texts.to_yaml) == texts # prints: true
YAML.load("a: [1") # raises: Psych::SyntaxError
YAML.load("a: b: c") # raises: Psych::SyntaxError
