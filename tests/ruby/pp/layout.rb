# frozen_string_literal: true

require "pp"

Pair = Struct.new(:left, :right)
Size = Data.define(:width)

PP.pp({ list: [1, 2, [3, 4]], "key" => Pair.new("a" * 12, Size.new(2..)), "a b": Set[1] }, $stdout, 24)
# prints: {list: [1, 2, [3, 4]],
# prints:  "key" =>
# prints:   #<struct Pair
# prints:    left="aaaaaaaaaaaa",
# prints:    right=
# prints:     #<data Size
# prints:      width=2..>>,
# prints:  "a b": Set[1]}
PP.pp(["one\ntwo", (1..12).to_a], $stdout, 14)
# prints: ["one\n" +
# prints:  "two",
# prints:  [1,
# prints:   2,
# prints:   3,
# prints:   4,
# prints:   5,
# prints:   6,
# prints:   7,
# prints:   8,
# prints:   9,
# prints:   10,
# prints:   11,
# prints:   12]]
pp [].tap { it << it }, Pair.new.tap { it.left = it }, "ab".match(/(?<x>a)/)
# prints: [[...]]
# prints: #<struct Pair left=#<struct Pair:...>, right=nil>
# prints: #<MatchData "a" x:"a">
puts PP.singleline_pp({ a: [1, 2] }, +"") # prints: {a: [1, 2]}
puts Object.new.tap { it.instance_variable_set(:@a, 1) }.pretty_inspect.sub(/0x\h+/, "") # prints: #<Object: @a=1>
words = %w[bb cc dd ee]
puts PrettyPrint.format(+"aa", 10) { |printer| words.each { printer.tap(&:fill_breakable).text(it) } }
# prints: aa bb cc dd
# prints: ee
