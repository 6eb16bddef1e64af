# Sorting, searching and comparing.
p [[3, 1, 2].sort, [2.5, -1.0].sort, %w[b é a].sort, [1, 0.5, 2**70].sort, [1, 3, 2].sort { |a, b| b <=> a }]
# prints: [[1, 2, 3], [-1.0, 2.5], ["a", "b", "é"], [0.5, 1, 1180591620717411303424], [3, 2, 1]]
p [%w[ccc a bb].sort_by(&:size), %w[ccc a bb].sort_by! { -_1.size }] # prints: [["a", "bb", "ccc"], ["ccc", "bb", "a"]]
[3, "a"].sort # raises: ArgumentError: comparison of Integer with String failed
[1.0, Float::NAN].sort # raises: ArgumentError: comparison of Float with NaN failed
[1, 2].sort { nil } # raises: ArgumentError: comparison of Integer with 2 failed
p [[3, 1, 2].min, [3, 1, 2].max(2), [3, 1, 2].minmax, [].max, %w[aa b].min { |a, b| a.size <=> b.size }]
# prints: [1, [3, 2], [1, 3], nil, "b"]
[1, nil].max # raises: ArgumentError: comparison of Integer with nil failed
[1].min(-1) # raises: ArgumentError: negative size (-1)
p [(1..40).max_by(5) { _1 % 3 }, (1..40).min_by(4) { _1 % 7 }, (1..6).max_by(3) { 0 }, [2, 1].min(0)]
# prints: [[14, 20, 11, 2, 8], [28, 14, 35, 21], [5, 1, 3], []]
p [[1, 3, 5].bsearch { _1 >= 2 }, [1, 3, 5].bsearch_index { 5 <=> _1 }, [1].bsearch { false }] # prints: [3, 2, nil]
[1].bsearch { "yes" } # raises: TypeError: wrong argument type String (must be numeric, true, false or nil)
p [[1, 2] <=> [1, 3], [1] <=> [1, 0], [1] <=> ["a"], [1] <=> 1, [1] == [1.0], [1].eql?([1.0])]
# prints: [-1, -1, nil, nil, true, false]

# A comparator that lies, or empties the array, loses no element.
random = Random.new(3)
numbers = Array.new(200) { |n| n.to_s }
p numbers.sort { random.rand(3) - 1 }.sort == numbers.sort # prints: true
p numbers.sort { |a, b| numbers.clear; a <=> b }.size # prints: 200

# Whatever the kind of key, the result is in order.
samples = [-> { random.rand(50) }, -> { random.rand }, -> { random.rand(99).to_s }, -> { [random.rand(9)] }]
p(samples.all? { |sample| Array.new(60) { sample.call }.sort.each_cons(2).all? { |a, b| (a <=> b) <= 0 } })
# prints: true
