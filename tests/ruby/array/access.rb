# Reading by position.
a = [10, 11, 12, 13, 14]
p [a[0], a[-1], a[5], a[-6], a[1.9]] # prints: [10, 14, nil, nil, 11]
p [a[1, 2], a[5, 1], a[6, 1], a[-2, 9], a[1, -1]] # prints: [[11, 12], [], nil, [13, 14], nil]
p [a[1..], a[..-4], a[1...-1], a[3..1], a[5..], a[6..], a[-6..]]
# prints: [[11, 12, 13, 14], [10, 11], [11, 12, 13], [], [], nil, nil]
p [a[(0..).step(2)], a[(3..0).step(-2)], a[(-1...0) % -1]] # prints: [[10, 12, 14], [13, 11], [14, 13, 12, 11]]
a[(9..).step(2)] # raises: RangeError: ((9..).step(2)) out of range
a[2**64] # raises: RangeError: bignum too big to convert into 'long'
a[nil] # raises: TypeError: no implicit conversion from nil to integer
p [a.fetch(-1), a.fetch(9, :none), a.fetch(9) { |index| -index }, a.fetch_values(0, -1)]
# prints: [14, :none, -9, [10, 14]]
a.fetch(5) # raises: IndexError: index 5 outside of array bounds: -5...5
p [a.first, a.first(2), a.last(2), a.last(9).size, a.take(1), a.drop(4), a.drop(9)]
# prints: [10, [10, 11], [13, 14], 5, [10], [14], []]
a.first(-1) # raises: ArgumentError: negative array size
p a.values_at(0, -1, 9, 3..6) # prints: [10, 14, nil, 13, 14, nil, nil]
p [[[1, { k: [2] }]].dig(0, 1, :k, 0), a.dig(9, 1)] # prints: [2, nil]
a.dig(0, 0) # raises: TypeError: Integer does not have #dig method
