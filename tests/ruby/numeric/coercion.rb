# A number of the user's own joins in through `coerce`.
class Metres < Numeric
  attr_reader :count

  def initialize(count) = @count = count
  def coerce(other) = [Metres.new(other), self]
  def +(other) = Metres.new(count + other.count)
  def -(other) = Metres.new(count - other.count)
  def <=>(other) = count <=> (Metres === other ? other.count : other)
  def to_f = count.to_f
end

p [(1 + Metres.new(2)).count, (1.5 - Metres.new(1)).count, (1r + Metres.new(1)).count] # prints: [3, 0.5, (2/1)]
p [1 < Metres.new(2), 3.0 <=> Metres.new(2), 2 == Metres.new(2)] # prints: [true, 1, true]
p [Metres.new(-2).abs.count, Metres.new(0).zero?, Metres.new(2.6).round, Math.sqrt(Metres.new(9))]
# prints: [2, true, 3, 3.0]
p [1.coerce(2.5), 1.5.coerce(2), 1r.coerce(2), 1 <=> "1"] # prints: [[2.5, 1.0], [2.0, 1.5], [(2/1), (1/1)], nil]
1 + Class.new { def coerce(_) = 1 }.new # raises: TypeError: coerce must return [x, y]
Integer.new # raises: NoMethodError: undefined method 'new' for class Integer
