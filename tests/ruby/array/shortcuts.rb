# frozen_string_literal: true

# Arrays of small integers or plain strings take shorter paths, which give the same answers.
big = (2**62) - 1
p [big, big].sum, [big, big, big, -big].sum, [1, 2, 0.5].sum, [].sum(3)
# prints: 9223372036854775806
# prints: 9223372036854775806
# prints: 3.5
# prints: 3
p [[3, -1, 2].minmax, [3, 4.5, 2].max, [].min, [1, 2].max { _2 <=> _1 }] # prints: [[-1, 3], 4.5, nil, 1]
p [[1, :a] == [1, :a], [1, 2] == [1, 2.0], [1, 2].eql?([1, 2.0]), [1] == [1, 1]] # prints: [true, true, false, false]
agreeable = Class.new(String) { def ==(_) = true }
p [["a", 1, "b"].index("b"), ["a", agreeable.new].index("b"), ["é".b].index("é")] # prints: [2, 1, nil]
