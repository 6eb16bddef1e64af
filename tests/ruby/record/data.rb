# Data.
Size = Data.define(:width, :height) { def area = width * height }
size = Size.new(2, 3)
p [size, size.area, size.with(height: 5), size.to_h]
# prints: [#<data Size width=2, height=3>, 6, #<data Size width=2, height=5>, {width: 2, height: 3}]
p [size.frozen?, size.dup.frozen?, Size.members] # prints: [true, true, [:width, :height]]
p [size == Size[height: 3, width: 2], size.eql?(Size.new(2.0, 3)), size.hash == size.dup.hash]
# prints: [true, false, true]
p [(size in { width: 2 }), (size in [2, 3]), size.respond_to?(:width=), Data.define.new]
# prints: [true, true, false, #<data >]
Size.new(1) # raises: ArgumentError: missing keyword: :height
Size.new(1, 2, 3) # raises: ArgumentError: wrong number of arguments (given 3, expected 0..2)
Size.new(width: 1, height: 2, depth: 3) # raises: ArgumentError: unknown keyword: :depth
size.with(1) # raises: ArgumentError: wrong number of arguments (given 1, expected 0)
size.instance_variable_set(:@a, 1) # raises: FrozenError: can't modify frozen Size: #<data Size width=2, height=3>
Size.new(0 => 1, 1 => 2) # raises: TypeError: 0 is not a symbol nor a string
Data.new # raises: NoMethodError: undefined method 'new' for class Data
Data.define(:a=) # raises: ArgumentError: invalid data member: a=
Square = Data.define(:side) do
  def initialize(side: 1) = super(side: Integer(side))
end
p [Square.new, Square.new("4"), Square.new.with(side: "5")]
# prints: [#<data Square side=1>, #<data Square side=4>, #<data Square side=5>]
