# frozen_string_literal: true

# Parameters of every kind, splats at the call, and forwarding.
def all(a, b = a + 1, *c, d, e:, f: e * 2, **g, &h) = [a, b, c, d, e, f, g, h&.call]
p all(1, 2, e: 3) # prints: [1, 2, [], 2, 3, 6, {}, nil]
p(all(*[1, 2, 3], 4, **{ e: 5, "s" => 6 }, f: 7) { 8 }) # prints: [1, 2, [3], 4, 5, 7, {"s" => 6}, 8]

def nested((a, (b, *c)), _, _) = [a, b, c]
p nested([1, [2, 3]], 4, 5) # prints: [1, 2, [3]]

def show(*args, **keywords, &block) = [args, keywords, block&.call]
def dots(first, ...) = show(first * 2, ...)
def anonymous(*, **, &) = show(*, 0, **, z: 1, &)
p(dots(1, 2, k: 3) { 4 }) # prints: [[2, 2], {k: 3}, 4]
p(anonymous(1, k: 2) { 3 }) # prints: [[1, 0], {k: 2, z: 1}, 3]
p show({ k: 1 }, **{}, &nil) # prints: [[{k: 1}], {}, nil]
p show(**nil) # prints: [[], {}, nil]

list = [1, 2]
p show(*list, k: list.pop) # prints: [[1, 2], {k: 2}, nil]
x = 5
p show(x:) # prints: [[], {x: 5}, nil]

def refuses(**nil) = :none
begin
  refuses(k: 1)
rescue ArgumentError => error
  p error.message # prints: "no keywords accepted"
end
p method(:dots).parameters # prints: [[:req, :first], [:rest, :*], [:keyrest, :**], [:block, :&]]
