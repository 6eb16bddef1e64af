# The methods that call a block for each element.
a = [3, 1, 4, 1, 5]
p [a.map { _1 + 1 }, a.select(&:odd?), a.reject(&:odd?), a.dup.map!(&:-@)]
# prints: [[4, 2, 5, 2, 6], [3, 1, 1, 5], [4], [-3, -1, -4, -1, -5]]
p [a.each_index.to_a, a.reverse_each.to_a, a.each_with_index.to_a.last, a.map.with_index(1) { |n, i| n * i }]
# prints: [[0, 1, 2, 3, 4], [5, 1, 4, 1, 3], [5, 4], [3, 2, 12, 4, 25]]
p [a.find(&:even?), a.rfind(&:odd?), a.find(-> { :none }, &:zero?), a.index(1), a.rindex(1), a.index { _1 > 3 }]
# prints: [4, 5, :none, 1, 3, 2]
p [a.count, a.count(1), a.count(&:odd?), a.sum, a.sum { _1 * 0.5 }, a.inject(:*), a.inject { |x, y| x - y }]
# prints: [5, 2, 4, 14, 7.0, 60, -8]
p [a.any?(4..), a.all?(Integer), a.none?(&:zero?), a.one?(1), [nil].any?, [].all?]
# prints: [true, true, true, false, false, true]
p [a.take_while(&:odd?), a.drop_while(&:odd?), a.cycle.first(7), a.cycle(2).size]
# prints: [[3, 1], [4, 1, 5], [3, 1, 4, 1, 5, 3, 1], 10]
p [[0.1] * 10, [1e100, 1.0, -1e100], [1, 2r, 0.5], [2**62, 2**62]].map(&:sum)
# prints: [1.0, 1.0, 3.5, 9223372036854775808]
p [%w[a b].sum(""), [[1], [2]].sum([]), [Float::INFINITY, 1.0].sum] # prints: ["ab", [1, 2], Infinity]
["a"].sum # raises: TypeError: String can't be coerced into Integer

# The block may grow or shrink the array.
a = [1, 2]
p(a.map { |n| a << 9 if a.size < 4; n }) # prints: [1, 2, 9, 9]
a = [1, 2, 3, 4]
p(a.reverse_each.map { |n| a.pop(2); n }) # prints: [4, 2]
a = [1, 2]
a.map! { a.freeze } # raises: FrozenError: can't modify frozen Array: [1, 2]
p [[1e308, 1e308], [Float::INFINITY, 1.0], [*[0.1] * 10, 1i]].map(&:sum) # prints: [NaN, Infinity, (0.9999999999999999+1i)]
