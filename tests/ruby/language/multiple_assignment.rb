# frozen_string_literal: true

# Destructuring, with splats, nesting and conversion.
a, b = 1, 2
a, b = b, a
p [a, b] # prints: [2, 1]
a, (b, *c), d = 1, [2, 3, 4]
p [a, b, c, d] # prints: [1, 2, [3, 4], nil]
*a, b, c = 1
p [a, b, c] # prints: [[], 1, nil]
a, = [5, 6]
p a # prints: 5
p((a, b = 7)) # prints: 7
a, b = *nil
p [a, b] # prints: [nil, nil]
a = *1..3
p a # prints: [1, 2, 3]

pair = Object.new
def pair.to_ary = [:x, :y]
@left, $right = pair
p [@left, $right] # prints: [:x, :y]

broken = Object.new
def broken.to_ary = 1
begin
  a, b = broken
rescue TypeError => error
  p error.message # prints: "can't convert Object to Array (Object#to_ary gives Integer)"
end
