# Combining, comparing and partitioning sets.
a = Set[1, 2, 3]
p [a | [4], a & [3, 2], a - Set[1], a ^ [3, 4], Set[Set[1, Set[2]], 3].flatten]
# prints: [Set[1, 2, 3, 4], Set[3, 2], Set[2, 3], Set[1, 2, 4], Set[1, 2, 3]]
p [a >= Set[1], a > a, a <= a, Set[1] < a, a <=> Set[1], a <=> Set[9], a.disjoint?([4]), a.intersect?(Set[3])]
# prints: [true, false, true, true, 1, nil, true, true]
a <= [1] # raises: ArgumentError: value must be a set
p [a == Set[3, 2, 1], a.hash == Set[3, 2, 1].hash, a == [1, 2, 3], Set[a].include?(a.dup)]
# prints: [true, true, false, true]
p [a.classify(&:odd?), a.divide(&:odd?), Set[1, 5, 2, 3].divide { |x, y| (x - y).abs == 1 }]
# prints: [{true => Set[1, 3], false => Set[2]}, Set[Set[1, 3], Set[2]], Set[Set[1, 2, 3], Set[5]]]
