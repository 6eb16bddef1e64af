class NAME < Program
  STEP = 1
  module Marked; end
  module Louder; def mix(other) = super + 1; end

  class Box
    attr_accessor :left, :right, :link
    def initialize(left, right = 2) = (@left = left; @right = right)
    def mix(other) = @left + other
    def grow(by) = (@g1 = @g2 = @g3 = @g4 = @g5 = @g6 = @g7 = @g8 = @g9 = by; @g5)
    def grown = @g9 || 0
    def beats(other) = secret - other.secret
    def visit = yield(@left)
    def [](index) = index.even? ? @left : @right
    def []=(_index, value); @right = value; end
    def to_s = "box"
    def inspect = "box"
    protected def secret = @right
  end

  class Crate < Box
    def initialize(left, right = 3) = (@extra = 0.5; super)
    def mix(other) = super + @extra
    def visit = super { |value| yield value - 1 }
  end

  def rate = 1
METHODS
end

# The background JIT finds code hot after 250 turns.
Program.start
program = NAME.new
program.stretch(0, 256)
Program.settle
program.stretch(256, TURNS)
Program.report(SEED, program)
