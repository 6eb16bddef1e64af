# Making ranges, and what lies between their ends.
p [1..2, 1...2, (1..), (..2), (nil..nil), Range.new("a", "b", true), ("a".."b").to_s]
# prints: [1..2, 1...2, 1.., ..2, nil..nil, "a"..."b", "a..b"]
Range.new(1, "a") # raises: ArgumentError: bad value for range
p [(1..2) == (1.0..2.0), (1..2).eql?(1.0..2.0), (1..2).hash == (1..2).hash, (1..2).dup == (1..2), (1..2).frozen?]
# prints: [true, false, true, true, true]
p [(1...3).cover?(3), (1..3) === 2.5, ("a".."z").cover?("bb"), ("a".."z").include?("bb"), (..3).include?(0)]
# prints: [false, true, true, false, true]
p [(1..5).cover?(2...6), (1...5).cover?(2..5), (1..).cover?(2..), (1..5).cover?(3..2), (1..5).cover?("a")]
# prints: [true, false, true, false, false]
("a"..).include?("b") # raises: TypeError: cannot determine inclusion in beginless/endless ranges
p [(1..3).overlap?(3..), (1...3).overlap?(3..), (2..1).overlap?(0..5), (1..2).overlap?("a".."b")]
# prints: [true, false, false, false]
p [(1...4).max, (1..2.5).max, (2..1).min, (1..9).max(2), (1..).min(2), ("a"..."d").minmax]
# prints: [3, 2.5, nil, [9, 8], [1, 2], ["a", "c"]]
(1.0...2).max # raises: TypeError: cannot exclude end value with non Integer begin value
(1..).max # raises: RangeError: cannot get the maximum of endless range
p [(0...2**64).max(1), (...1).max, (..1).max(2), (1..2).dup.frozen?, (nil..nil).include?(1)]
# prints: [[18446744073709551615], 0, [1, 0], false, true]
p [(1..99).bsearch { _1 * _1 > 50 }, (0.0..9).bsearch { _1 >= 2.5 }, (1..).bsearch { _1 > 2**70 }]
# prints: [8, 2.5, 1180591620717411303425]
p [(..0).bsearch { -40 <=> _1 }, (1...3).bsearch { _1 > 2 }] # prints: [-40, nil]
