# frozen_string_literal: false

# Numbers, strings, symbols, regexps, ranges, arrays and hashes.
p [-2147483648, 2**64 == 18446744073709551616, -0.0, 3r / 2, 1.5r, 2i, -2**2]
# prints: [-2147483648, true, -0.0, (3/2), (3/2), (0+2i), -4]
name = "x"
p ["a#{1}b#{name}" "c", :"s#{name}", %W[a#{name} b], %i[a b], ?a] # prints: ["a1bxc", :sx, ["ax", "b"], [:a, :b], "a"]
p <<~TEXT # prints: "one\n  x\n"
  one
    #{name}
TEXT
p ["#{1}".encoding, "\xff".valid_encoding?, :a.encoding, __ENCODING__]
# prints: [#<Encoding:UTF-8>, false, #<Encoding:US-ASCII>, #<Encoding:UTF-8>]
p Array.new(2) { "fresh" }.then { |a, b| a.equal?(b) } # prints: false
p Array.new(2) { 1..2 }.then { |a, b| a.equal?(b) } # prints: true
p [(1...), (..name), 1.0..2] # prints: [1..., .."x", 1.0..2]

p [/a#{name}/mi, /\//.source, /a/n.options, /a/u.fixed_encoding?] # prints: [/ax/mi, "/", 32, true]
p [1, 2].map { |n| /#{n}/o } # prints: [/1/, /1/]
p [/(?<year>\d+)-(?<rest>x)?/ =~ "in 2020-!", year, rest, $1, $`, $', $+]
# prints: [3, "2020", nil, "2020", "in ", "!", "2020"]

list = [1, 2]
p [*list, 3, *nil, *4..5, *list].then { [it, [*list].equal?(list)] } # prints: [[1, 2, 3, 4, 5, 1, 2], false]
p({ a: 1, **{ b: 2, a: 3 }, "c": 4, name:, name => 5 }) # prints: {a: 3, b: 2, c: 4, name: "x", "x" => 5}
p eval("[#{(1..1000).to_a.join(",")}]").sum # prints: 500500
p eval("{#{(1..1000).map { "#{it} => 1" }.join(",")}}").size # prints: 1000
p ["ab"[/a^?b/], "xxy"[/(?:^|x)*y/], "a"[/(?=(a))?/, 1]] # prints: ["ab", "xxy", "a"]
