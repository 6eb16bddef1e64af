# frozen_string_literal: true

# A decimal of any precision: an Integer without trailing zeros, times a power of ten. The zeros, the infinities and
# NaN have no digits, and are told apart by `sign`. The installed gem adds powers, roots and logarithms.
class BigDecimal < Numeric
  VERSION = "4.0.1"
  BASE = 1_000_000_000
  {
    EXCEPTION_ALL: 255, EXCEPTION_NaN: 2, EXCEPTION_INFINITY: 1, EXCEPTION_UNDERFLOW: 4, EXCEPTION_OVERFLOW: 1,
    EXCEPTION_ZERODIVIDE: 16, ROUND_MODE: 256, ROUND_UP: 1, ROUND_DOWN: 2, ROUND_HALF_UP: 3, ROUND_HALF_DOWN: 4,
    ROUND_CEILING: 5, ROUND_FLOOR: 6, ROUND_HALF_EVEN: 7, SIGN_NaN: 0, SIGN_POSITIVE_ZERO: 1, SIGN_NEGATIVE_ZERO: -1,
    SIGN_POSITIVE_FINITE: 2, SIGN_NEGATIVE_FINITE: -2, SIGN_POSITIVE_INFINITE: 3, SIGN_NEGATIVE_INFINITE: -3
  }.each { |name, number| const_set(name, number) }

  attr_reader :sign

  def nan? = @sign == SIGN_NaN
  def zero? = @sign.abs == SIGN_POSITIVE_ZERO
  def nonzero? = (self unless zero?)
  def infinite? = (@sign <=> 0 if @sign.abs == SIGN_POSITIVE_INFINITE)
  def finite? = !nan? && !infinite?
  def n_significant_digits = @digits == 0 ? 0 : @digits.abs.to_s.size
  def exponent = n_significant_digits + @power
  def precision = [exponent, 0].max + scale
  def scale = [-@power, 0].max
  def precision_scale = [precision, scale]
  def hash = [@sign, @digits, @power].hash
  def clone = self
  alias dup clone
  def +@ = self
  def -@ = Making.raw(-@sign, -@digits, @power)
  def abs = @sign < 0 ? -self : self
  def _decimal_shift(places) = @digits == 0 ? self : Making.finite(@digits, @power + places)

  # The number in front is how many digits CRuby sets aside, in words of nine.
  def _dump(_limit = nil)
    words = @digits == 0 ? 1 : exponent.ceildiv(9) - @power.div(9)
    "#{9 * words}:#{self}".b
  end

  def coerce(other)
    [operand(other) || raise(TypeError, "#{other.class} can't be coerced into BigDecimal"), self]
  end

  def <=>(other)
    return (to_r <=> other if finite?) || (to_f <=> other) if Rational === other

    value = operand(other) or return (other.coerce(self).inject(:<=>) if other.respond_to?(:coerce))
    return if nan? || value.nan?
    return rough <=> value.rough if @sign != value.sign || @digits == 0

    ((exponent <=> value.exponent) * (@sign <=> 0)).nonzero? || aligned(value).first(2).inject(:<=>)
  end

  def ==(other) = (self <=> other) == 0
  alias === ==
  alias eql? ==

  %i[< <= > >=].each do |name|
    define_method(name) do |other|
      order = self <=> other if operand(other)
      next order.__send__(name, 0) if order
      next false if operand(other)
      next coerced(name, other) if other.respond_to?(:coerce)

      raise ArgumentError, "comparison of BigDecimal with #{other.nil? ? "nil" : other.class} failed"
    end
  end

  def to_i = check_finite.then { exponent <= 0 ? 0 : @power >= 0 ? @digits * (10**@power) : to_r.truncate }
  alias to_int to_i
  def to_r = check_finite.then { @power >= 0 ? Rational(to_i) : Rational(@digits, 10**-@power) }

  def to_f
    return rough if @digits == 0

    number = exponent.abs < 400 ? "#{@digits}e#{@power}".to_f : rough * (exponent > 0 ? Float::INFINITY : 0.0)
    flag = number.infinite? ? EXCEPTION_OVERFLOW : number == 0 ? EXCEPTION_UNDERFLOW : 0
    Making.raises?(flag) ? raise(FloatDomainError, "BigDecimal to Float conversion") : number
  end

  def split = [@sign <=> 0, finite? ? @digits.abs.to_s : abs.to_s, 10, exponent]

  def to_s(format = nil)
    raise ArgumentError, "argument must be positive" if Integer === format && format <= 0

    format = format.to_s
    sign = @sign < 0 ? "-" : (format[/\A[+ ]/] unless nan?)
    body = @digits == 0 ? rough.abs.to_s : spelled(format[/\d+/].to_i, format.match?(/f/i))
    "#{sign}#{body}".force_encoding(Encoding::US_ASCII)
  end
  alias inspect to_s

  protected

  attr_reader :digits

  def power_of_ten = @power

  # A Float of the same kind and sign, which follows the same rules for zeros, infinities and NaN.
  def rough = [Float::NAN, 0.0, 1.0, Float::INFINITY][@sign.abs] * (@sign < 0 ? -1 : 1)

  private

  def fill(sign, digits, power)
    @sign = sign
    @digits = digits
    @power = power
    freeze
  end

  def check_finite = finite? || raise(FloatDomainError, Making.complaint(self))

  def operand(other)
    case other
    when BigDecimal then other
    when Integer, Float then Making.from(other, 0)
    when Rational then Making.from(other, [n_significant_digits, 2 * BigDecimal.double_fig].max)
    end
  end

  # Both numbers' digits at the smaller power of ten, and that power.
  def aligned(other)
    least = [@power, other.power_of_ten].min
    [@digits * (10**(@power - least)), other.digits * (10**(other.power_of_ten - least)), least]
  end

  def spelled(group, plain)
    spaced = ->(text) { group > 0 ? text.chars.each_slice(group).map(&:join).join(" ") : text }
    text = @digits.abs.to_s
    return "0.#{spaced[text]}e#{exponent}" unless plain

    text = (text + ("0" * [@power, 0].max)).rjust(scale + 1, "0")
    "#{spaced[text[0, text.size - scale].reverse].reverse}.#{scale == 0 ? "0" : spaced[text[-scale..]]}"
  end
end

require "bigdecimal/making"
require "bigdecimal/arithmetic"
