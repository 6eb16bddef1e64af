p [3.times.to_a, 1.upto(3.5).to_a, 3.downto(1).to_a, -1.times.size, 1.upto(10).size]
# prints: [[0, 1, 2], [1, 2, 3], [3, 2, 1], 0, 10]
p [1.step(10, 4).to_a, 10.step(by: -4, to: 1).to_a, 1.step(by: 2).first(2), 1r.step(2, 1/2r).to_a]
# prints: [[1, 5, 9], [10, 6, 2], [1, 3], [(1/1), (3/2), (2/1)]]
# Floats are counted first, so errors do not add up and the last is never past the limit.
p [1.0.step(1.3, 0.1).to_a, 1.step(2, 0.25).size] # prints: [[1.0, 1.1, 1.2, 1.3], 5]
p 1.step(10, 3) # prints: (1.step(10, 3))
1.step(2, 0) { nil } # raises: ArgumentError: step can't be 0
1.step(2, "1") { nil } # raises: ArgumentError: comparison of String with 0 failed
1.upto("a") { nil } # raises: ArgumentError: comparison of Integer with String failed
