class Size
  include Comparable
  attr_reader :amount

  def initialize(amount) = @amount = amount
  def <=>(other) = (amount - other.amount if other.is_a?(Size))
end

small, medium, large = [0.5, 2, 10].map { Size.new(it) }
p [small < medium, large <= medium, large > medium, medium >= medium] # prints: [true, false, true, true]
p [medium == Size.new(2), medium == 2, medium.between?(small, large)] # prints: [true, false, true]
p [large.clamp(small, medium), small.clamp(medium..), medium.clamp(..large)].map(&:amount) # prints: [2, 2, 2]
small < 1 # raises: ArgumentError: comparison of Size with 1 failed
small < "a" # raises: ArgumentError: comparison of Size with String failed
small.clamp(large, medium) # raises: ArgumentError: min argument must be less than or equal to max argument
small.clamp(medium...large) # raises: ArgumentError: cannot clamp with an exclusive range
p Object.new.extend(Comparable) == Object.new # prints: false
