loose = proc { |a, b = 1, *c, d:, e: 2, **f, &g| [a, b] }
p loose.parameters # prints: [[:opt, :a], [:opt, :b], [:rest, :c], [:keyreq, :d], [:key, :e], [:keyrest, :f], [:block, :g]]
p [loose.parameters(lambda: true).first, loose.arity, loose.source_location.last] # prints: [[:req, :a], -3, 1]
p [loose == loose.dup, loose.hash == loose.clone.hash, loose == proc {}] # prints: [true, true, false]
p [lambda { return 1 }.call, lambda {}.lambda?, Proc.new {}.lambda?] # prints: [1, true, false]
lambda(&loose) # raises: ArgumentError: the lambda method requires a literal block
proc # raises: ArgumentError: tried to create Proc object without a block

class Callback < Proc
  attr_reader :label

  def initialize(label) = @label = label
end
p Callback.new(:done) { 4 }.dup.then { [it.class, it.label, it.call] } # prints: [Callback, :done, 4]

add = ->(a, b, c) { a + b + c }
partial = add.curry[1]
p [partial[2][3], partial[10, 20], partial.lambda?] # prints: [6, 31, true]
add.curry(2) # raises: ArgumentError: wrong number of arguments (given 2, expected 3)

double = proc { it * 2 }
p [(double >> 1.method(:+)).call(5), (double << :succ.to_proc).call(5)] # prints: [11, 12]
double >> 1 # raises: TypeError: callable object is expected
