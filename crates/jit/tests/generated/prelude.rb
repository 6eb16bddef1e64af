# frozen_string_literal: true

# What the generated methods are made of.
LOG = []
STEP = 1
DOUBLE = ->(value) { value * 2 }
Point = Struct.new(:x, :y)

# A value with two variables, which its subclasses lay out differently.
class Box
  attr_accessor :left, :right

  def initialize(left, right = 2)
    @left = left
    @right = right
  end

  def mix(other) = @left + other
  def to_s = "box"
end

# Inherits everything, at other slots.
class Crate < Box
  def initialize(left, right = 3)
    @extra = 0.5
    super
  end

  def mix(other) = super + @extra
end

def note(value)
  LOG << value if LOG.size < 4000
  value
end

def cap(value) = value.is_a?(Integer) && value.abs > 2**70 ? value % 1009 : value
def scale(value, by: 2, add: 0) = (value * by) + add
def pass(...) = scale(...)
def option(value, options = {}) = options.key?(:add) ? value + options[:add] : note(options).size
def first_of(first = 7, *rest) = rest.empty? ? first : rest.last
def twice = [yield(1), yield(2)].last
def pairs = yield([3, 4.5])
def relay(&) = twice(&)
def ask(&block) = block ? block.call(3) + [1].sum { block&.call(_1) } : 0
def keep(wanted, &block) = wanted ? ($kept = block).call(1) : yield(1)
def poke(wanted, &block) = wanted ? block.binding.local_variable_set(:c, 9.25) : yield(1)
def rate = 1

def guarded
  yield 1
ensure
  note :left
end

OPAQUE = Array.new(6) { Class.new { def call = yield(5) }.new }

def disturb(turn)
  case turn % 5
  when 0 then Object.define_method(:rate) { turn }
  when 1 then Object.const_set(:STEP, Object.send(:remove_const, :STEP) + 0.5)
  when 2 then Box.define_method(:mix) { |other| other - turn }
  when 3 then $box.define_singleton_method(:left) { 11 }
  else $list.pop
  end
  turn
end
