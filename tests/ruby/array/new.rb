# Making arrays.
p Array.new(3) { |index| index * index } # prints: [0, 1, 4]
p [Array.new, Array.new(2), Array.new(2, :a), Array.new([1, 2]), Array[1, 2]]
# prints: [[], [nil, nil], [:a, :a], [1, 2], [1, 2]]
p Array.new(5) { |index| break index if index == 2 } # prints: 2
p [Array(nil), Array(1..2), Array({ a: 1 }), Array("a"), Array.try_convert(1)]
# prints: [[], [1, 2], [[:a, 1]], ["a"], nil]
Array.new(-1) # raises: ArgumentError: negative array size
Array.new(2**62) # raises: ArgumentError: array size too big
Array.new("3") # raises: TypeError: no implicit conversion of String into Integer
list = Class.new(Array).new(2, 0)
p [list.to_a.class, list.dup.class == list.class, (list * 2).class, list[0, 1].class]
# prints: [Array, true, Array, Array]
