# Enumerable on a class that has only `each`.
class Digits
  include Enumerable

  def each
    [3, 1, 4, 1, 5].each { |digit| yield digit }
  end
end
d = Digits.new
p [d.map(&:succ), d.select(&:odd?), d.reject(&:odd?), d.filter_map { _1 * 2 if _1 > 3 }, d.flat_map { [_1] }]
# prints: [[4, 2, 5, 2, 6], [3, 1, 1, 5], [4], [8, 10], [3, 1, 4, 1, 5]]
p [d.first, d.first(2), d.drop(3), d.take_while(&:odd?), d.drop_while(&:odd?), d.include?(4), d.find_index(1)]
# prints: [3, [3, 1], [1, 5], [3, 1], [4, 1, 5], true, 1]
p [d.min, d.max(2), d.minmax, d.min_by(&:-@), d.max_by(2, &:-@), d.minmax_by(&:-@), d.sort, d.sort_by(&:-@)]
# prints: [1, [5, 4], [1, 5], 5, [1, 1], [5, 1], [1, 1, 3, 4, 5], [5, 4, 3, 1, 1]]
p [d.sum, d.sum(0.5) { _1 * 2 }, d.inject(:-), d.inject(2, :*), d.inject(10) { |a, b| a - b }, d.count(1)]
# prints: [14, 28.5, -8, 120, -4, 2]
p [d.group_by(&:odd?), d.partition(&:odd?), d.tally, d.uniq]
# prints: [{true => [3, 1, 1, 5], false => [4]}, [[3, 1, 1, 5], [4]], {3 => 1, 1 => 2, 4 => 1, 5 => 1}, [3, 1, 4, 5]]
p [d.each_slice(2).to_a, d.each_cons(4).to_a, d.each_with_object([]) { |n, all| all.unshift(n) }]
# prints: [[[3, 1], [4, 1], [5]], [[3, 1, 4, 1], [1, 4, 1, 5]], [5, 1, 4, 1, 3]]
p [d.zip(d, [0]).first(2), d.grep(2..4), d.grep_v(1, &:to_s), d.cycle.first(6), d.reverse_each.first]
# prints: [[[3, 3, 0], [1, 1, nil]], [3, 4], ["3", "4", "5"], [3, 1, 4, 1, 5, 3], 5]
p [d.all?(1..5), d.any?(&:even?), d.none?, d.one?(&:even?), d.to_h { [_1, 0] }.size, d.to_set]
# prints: [true, true, false, true, 4, Set[3, 1, 4, 5]]
p [d.chunk(&:odd?).to_a, d.chunk_while { |a, b| a > b }.to_a]
# prints: [[[true, [3, 1]], [false, [4]], [true, [1, 5]]], [[3, 1], [4, 1], [5]]]
p [d.slice_when { |a, b| a > b }.to_a, d.slice_before(1).to_a, d.slice_after(&:even?).to_a]
# prints: [[[3], [1, 4], [1, 5]], [[3], [1, 4], [1, 5]], [[3, 1, 4], [1, 5]]]
p [d.each_slice(2).size, (1..5).each_slice(2).size, (1..5).each_cons(2).size, %w[ab c].grep(/(.)b/) { $1 }]
# prints: [nil, 3, 4, ["a"]]
d.each_slice(0) # raises: ArgumentError: invalid slice size
d.first(-1) # raises: ArgumentError: attempt to take negative size
d.inject # raises: ArgumentError: wrong number of arguments (given 0, expected 1..2)
d.chunk { :_reserved }.to_a # raises: RuntimeError: symbols beginning with an underscore are reserved
