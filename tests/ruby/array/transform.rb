# New arrays from old.
p [[1] + [2], [1, 2] * 3, [1, 2] * "-", [1, 2, 3].rotate(-1), [].rotate, [1, 2].reverse]
# prints: [[1, 2], [1, 2, 1, 2, 1, 2], "1-2", [3, 1, 2], [], [2, 1]]
[1] * -1 # raises: ArgumentError: negative argument
p [[1, [2, [3]]].flatten, [1, [2, [3]]].flatten(1), [1].flatten!, [[1, 2], [3, 4]].transpose]
# prints: [[1, 2, 3], [1, 2, [3]], nil, [[1, 3], [2, 4]]]
[[1], [1, 2]].transpose # raises: IndexError: element size differs (2 should be 1)
p [[1, 2].zip([3], 5..), [[1, 2]].to_h, [1].to_h { [_1, 0] }, [[1, :a]].assoc(1), [[1, :a]].rassoc(:b)]
# prints: [[[1, 3, 5], [2, nil, 6]], {1 => 2}, {1 => 0}, [1, :a], nil]
[1].zip(2) # raises: TypeError: wrong argument type Integer (must respond to :each)
[[1]].to_h # raises: ArgumentError: wrong array length at 0 (expected 2, was 1)
p [[1, 1, 2, 1.0] - [1], [1, 2, 1] & [2, 1], [1, 1] | [2], [1, 2, 3].uniq(&:odd?), [1].intersect?([1.0])]
# prints: [[2, 1.0], [1, 2], [1, 2], [1, 2], false]
many = (1..40).to_a
p [many - (3..50).to_a, many & (39..70).to_a, (many | many).size, many.intersect?((40..80).to_a)]
# prints: [[1, 2], [39, 40], 40, true]
p [[1, 2, 3].combination(2).to_a, [1, 2].permutation.to_a, [1].combination(0).to_a, [1].combination(2).to_a]
# prints: [[[1, 2], [1, 3], [2, 3]], [[1, 2], [2, 1]], [[]], []]
p [[1, 2].repeated_combination(2).to_a, [1, 2].repeated_permutation(2).to_a, [1, 2].product([3], [4])]
# prints: [[[1, 1], [1, 2], [2, 2]], [[1, 1], [1, 2], [2, 1], [2, 2]], [[1, 3, 4], [2, 3, 4]]]
kinds = %i[combination permutation repeated_combination repeated_permutation]
choices = kinds.product([0, 1, 4], [-1, 0, 1, 3, 5]).map { |kind, size, count| many.first(size).send(kind, count) }
p(choices.all? { |choice| choice.size == choice.to_a.uniq.size && choice.to_a == choice.sort }) # prints: true
p many.first(6).shuffle(random: Random.new(1)) # prints: [3, 2, 5, 1, 4, 6]
p([3, 8, 12].map { |count| many.sample(count, random: Random.new(1)).last(3) })
# prints: [[38, 13, 9], [6, 21, 1], [6, 23, 19]]
p [many.sample(random: Random.new(1)), [].sample, [1].sample(3)] # prints: [38, nil, [1]]
