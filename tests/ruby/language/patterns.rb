# frozen_string_literal: true

# case/in, and the two one-line forms.
Point = Struct.new(:x, :y)
def shape(value)
  limit = 10
  case value
  in 0 | nil then :nothing
  in Integer => n if n > limit then :big
  in ^limit | ^(limit - 1) then :pinned
  in Point(x: 0, y:) then [:on_axis, y]
  in Point[x, y] then [:point, x, y]
  in [] then :empty
  in [Symbol => head, *middle, last] then [head, middle, last]
  in [*before, "mark", after, *] then [before, after]
  in { only: 1, **nil } then :exact
  in { name: String => name, **others } then [name, others]
  in {} then :empty_hash
  else :unknown
  end
end
p [nil, 11, 9, 5].map { shape(it) } # prints: [:nothing, :big, :pinned, :unknown]
p [Point.new(0, 2), Point.new(1, 2)].map { shape(it) } # prints: [[:on_axis, 2], [:point, 1, 2]]
p [[], [:a, 1, 2, 3], [1, "mark", 2, 3], [1, "mark"]].map { shape(it) }
# prints: [:empty, [:a, [1, 2], 3], [[1], 2], :unknown]
p [{ only: 1 }, { only: 1, more: 2 }, { name: "n", age: 3 }, {}].map { shape(it) }
# prints: [:exact, :unknown, ["n", {age: 3}], :empty_hash]
p [([1, [2]] in [a, [b]]), a, b, (1 in String)] # prints: [true, 1, 2, false]

def mismatch
  yield
rescue NoMatchingPatternError => error
  error.message
end
p(mismatch { 1 => String }) # prints: "1: String === 1 does not return true"
p(mismatch { 1 => [] }) # prints: "1: 1 does not respond to #deconstruct"
p(mismatch { [1] => [_, _, *] }) # prints: "[1]: [1] length mismatch (given 1, expected 2+)"
p(mismatch { [1] => [*, 2, *] }) # prints: "[1]: [1] does not match to find pattern"
p(mismatch { { a: 1 } => { b: } }) # prints: "{a: 1}: key not found: :b"
p(mismatch { { a: 1, b: 2 } => { a:, **nil } }) # prints: "{a: 1, b: 2}: rest of {b: 2} is not empty"
p(mismatch { case 1; in n if n > 1 then end }) # prints: "1: guard clause does not return true"
p(mismatch { case 1; in 2 then 2; in 3 then 3 end }) # prints: "1"
