# Iterating and stepping.
p [(1...4).to_a, ("y".."ab").to_a, ("08".."11").to_a, (:a..:c).to_a, ("az"..).first(2), (1..2.5).to_a]
# prints: [[1, 2, 3], [], ["08", "09", "10", "11"], [:a, :b, :c], ["az", "ba"], [1, 2]]
p ((2**62 - 2)..(2**62)).map { _1 - 2**62 } # prints: [-2, -1, 0]
(1.0..2).each { 0 } # raises: TypeError: can't iterate from Float
(1..).to_a # raises: RangeError: cannot convert endless range to an array
p [(1..3).size, (1...3.5).size, (1..).size, ("a".."b").size, (3..1).count, (1..9).count(&:odd?)]
# prints: [3, 3, Infinity, nil, 0, 5]
p [(1..2**64).last(1), (1...4).last(9), (1..2**40).sum, (1..3).sum { _1 * 2 }, (1..4).inject(:*)]
# prints: [[18446744073709551616], [1, 2, 3], 604462909807864343166976, 12, 24]
p [(1...4).reverse_each.to_a, (..3).reverse_each.first(2), ("a".."c").reverse_each.to_a]
# prints: [[3, 2, 1], [3, 2], ["c", "b", "a"]]
steps = []
(1..10).step(4) { steps << _1 }
(3..1).step(-2) { steps << _1 }
(0...1).step(0.5) { steps << _1 }
("a".."e").step(3) { steps << _1 }
("a".."aaa").step("a") { steps << _1 }
p steps # prints: [1, 5, 9, 3, 1, 0.0, 0.5, "a", "d", "a", "aa", "aaa"]
(1..2).step(0) { 0 } # raises: ArgumentError: step can't be 0
(..2).step(1) { 0 } # raises: ArgumentError: #step iteration for beginless ranges is meaningless
sequence = (1..10) % 3
p [sequence, sequence.size, sequence.last(2), sequence.to_a, sequence == (1..10).step(3), 1.step(by: 2).first(2)]
# prints: [((1..10).%(3)), 4, [7, 10], [1, 4, 7, 10], true, [1, 3]]
p [(1.0..2.0).step(0.1).size, (1.0...2.0).step(0.1).size, (0.0..1.0).step(0.25).last] # prints: [11, 10, 1.0]
