# The main Ractor, and making objects shareable.

p [Ractor.main?, Ractor.current == Ractor.main, Ractor.count] # prints: [true, true, 1]
Ractor[:a] = 1
p [Ractor.current["a"], Ractor.store_if_absent(:a) { 2 }, Ractor.store_if_absent(:b) { 3 }] # prints: [1, 1, 3]

Pair = Struct.new(:left, :right)
leaves = Array.new(4) { +"leaf" }
holder = Object.new
holder.instance_variable_set(:@all, { key: Pair.new(leaves[0], [leaves[1], holder, String]), leaves[2..] => 1 })
p Ractor.shareable?(holder.freeze) # prints: false
p Ractor.make_shareable(holder).equal?(holder) # prints: true
p [Ractor.shareable?(holder), leaves.all?(&:frozen?), String.frozen?] # prints: [true, true, false]
original = [+"text"]
p [Ractor.make_shareable(original, copy: true)[0].frozen?, original[0].frozen?] # prints: [true, false]
p Ractor.make_shareable({ a: Pair.new(original, Ractor.shareable_proc { 1 }) }, copy: true)[:a].left # prints: ["text"]
p original.frozen? # prints: false

shared = Ractor.shareable_proc(self: 5) { |a, b| [self, a, b] }
p [shared.call(1), shared.arity, shared.frozen?, Ractor.shareable?(shared)] # prints: [[5, 1, nil], 2, true, true]
p Ractor.shareable_lambda { self }.then { [_1.lambda?, _1.call] } # prints: [true, nil]
Ractor.shareable_proc(self: +"") { 1 } # raises: Ractor::IsolationError
Ractor.make_shareable(proc { 1 }) # raises: Ractor::IsolationError
