# Making hashes, and reaching their entries.
h = { a: 1, "b" => [2] }
p [h[:a], h[:z], h.fetch(:z, 0), h.fetch(:z, &:to_s), h.dig("b", 0), h.values_at(:a, :z), h.key(1)]
# prints: [1, nil, 0, "z", 2, [1, nil], :a]
h.fetch("z") # raises: KeyError: key not found: "z"
p [h.slice(:a, :z), h.except(:a), h.assoc(:a), h.rassoc([2]), h.flatten(2), h.value?(1), [:a].map(&h)]
# prints: [{a: 1}, {"b" => [2]}, [:a, 1], ["b", [2]], [:a, 1, "b", 2], true, [1]]
p [Hash[[[1, 2], [3]]], Hash[1, 2], Hash(nil), Hash.new(5)[0], Hash.new(capacity: 9)]
# prints: [{1 => 2, 3 => nil}, {1 => 2}, {}, 5, {}]
Hash[1] # raises: ArgumentError: odd number of arguments for Hash
Hash.new(1) { 2 } # raises: ArgumentError: wrong number of arguments (given 1, expected 0)
Hash.new(size: 1) # raises: ArgumentError: unknown keyword: :size
squares = Hash.new { |hash, n| hash[n] = n * n }
p [squares[3], squares, squares.dup[4], squares.default, squares.select { true }.default_proc]
# prints: [9, {3 => 9}, 16, nil, nil]
squares.default_proc = ->(one) { one } # raises: TypeError: default_proc takes two arguments (2 for 1)
p Class.new(Hash) { def default(key) = key * 2 }.new[4] # prints: 8
p [h.delete(:a), h.delete(:a) { :gone }, h.shift, h.shift] # prints: [1, :gone, ["b", [2]], nil]
key = [1]
h = { key => :found }
key << 2
p h.rehash[[1, 2]] # prints: :found
h = {}.compare_by_identity
h["a".dup] = h["a".dup] = 0
p [h.size, h.select { true }.compare_by_identity?] # prints: [2, true]
{}.freeze[:a] = 1 # raises: FrozenError: can't modify frozen Hash: {}
