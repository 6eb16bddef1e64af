# frozen_string_literal: true

# Arithmetic and rounding.
class BigDecimal
  def +(other) = add(other, 0)
  def -(other) = sub(other, 0)
  def *(other) = mult(other, 0)
  def /(other) = div(other, 0)
  def quo(other, precision = 0) = div(other, precision)
  def add(other, precision) = calculate(:+, other, precision) { |value| sum(value) }
  def sub(other, precision) = calculate(:-, other, precision) { |value| sum(-value) }

  def mult(other, precision)
    calculate(:*, other, precision) do |value|
      next Making.special(rough * value.rough) if @digits == 0 || value.digits == 0

      Making.finite(@digits * value.digits, @power + value.power_of_ten)
    end
  end

  def div(other, precision = nil)
    return whole_quotient(other) unless precision

    calculate(:/, other, precision) do |value, wanted|
      if @digits == 0 || value.digits == 0
        by_zero = value.zero? && @digits != 0
        raise FloatDomainError, "Divide by zero" if by_zero && Making.raises?(EXCEPTION_ZERODIVIDE)

        next Making.special(rough / value.rough)
      end

      usual = [self.precision, value.precision, BigDecimal.double_fig].max + BigDecimal.double_fig
      quotient(value, precision == 0 ? [usual, wanted.nonzero?].compact.min : wanted)
    end
  end

  def divmod(other)
    value = operand(other) or return coerced(:divmod, other)
    whole, rest = floored(value)
    [whole.to_i, rest]
  end

  def %(other) = operand(other)&.then { floored(it).last } || coerced(:%, other)
  alias modulo %

  def remainder(other)
    value = operand(other) or return coerced(:remainder, other)
    raise ZeroDivisionError, "divided by 0" if value.zero? && !nan?
    return Making.special(Float::NAN) if !finite? || value.nan?
    return self if value.infinite? || zero?

    left, right, power = aligned(value)
    Making.finite(left.remainder(right), power)
  end

  def round(places = (whole = true; 0), mode = nil)
    return rounded(0, Making.rounding(places)) if Hash === places

    result = rounded(places, Making.rounding(mode))
    whole || (mode.nil? && places < 1) ? result.to_i : result
  end

  { truncate: ROUND_DOWN, floor: ROUND_FLOOR, ceil: ROUND_CEILING }.each do |name, mode|
    define_method(name) { |places = nil| places ? rounded(places, mode) : rounded(0, mode).to_i }
  end

  def fix = truncate(0)
  def frac = @digits == 0 || exponent <= 0 ? self : @power >= 0 ? Making.raw(@sign <=> 0) : sum(-fix)

  protected

  def rounded(places, mode)
    places = Integer.try_convert(places) or raise TypeError, "no implicit conversion into Integer"
    return self if @digits == 0 || -places <= @power

    # Dropping more places than there are digits is all alike.
    unit = 10**[-places - @power, n_significant_digits + 1].min
    kept, dropped = @digits.abs.divmod(unit)
    kept += 1 if rounds_away?(mode, (2 * dropped) <=> unit, kept)
    Making.finite(kept, -places).then { @sign < 0 ? -it : it }
  end

  def significant(count) = count == 0 ? self : rounded(count - exponent, Making.rounding(nil))

  private

  def rounds_away?(mode, against_half, kept)
    case mode
    when ROUND_UP then true
    when ROUND_CEILING then @sign > 0
    when ROUND_FLOOR then @sign < 0
    when ROUND_HALF_UP then against_half >= 0
    when ROUND_HALF_DOWN then against_half > 0
    when ROUND_HALF_EVEN then against_half > 0 || (against_half == 0 && kept.odd?)
    end
  end

  def coerced(operator, other)
    unless other.respond_to?(:coerce)
      raise TypeError, "#{other.nil? ? "nil" : other.class} can't be coerced into BigDecimal"
    end

    left, right = other.coerce(self)
    left.__send__(operator, right)
  end

  def calculate(operator, other, precision)
    wanted = Making.count(precision).nonzero? || Making.settings[:limit]
    value = Rational === other && wanted > 32 ? Making.from(other, wanted) : operand(other)
    value ? yield(value, wanted).significant(wanted) : coerced(operator, other)
  end

  def sum(other)
    return Making.special(rough + other.rough) if !finite? || !other.finite? || (zero? && other.zero?)
    return zero? ? other : self if zero? || other.zero?

    left, right, power = aligned(other)
    Making.finite(left + right, power)
  end

  # A last digit of 1 stands for whatever remains, so that rounding sees it.
  def quotient(other, count)
    shift = [count + 1 + other.n_significant_digits - n_significant_digits, 0].max
    whole, rest = (@digits.abs * (10**shift)).divmod(other.digits.abs)
    digits = ((whole * 10) + (rest <=> 0)) * (@sign <=> 0) * (other.sign <=> 0)
    Making.finite(digits, @power - other.power_of_ten - shift - 1).significant(count)
  end

  def whole_quotient(other) = operand(other)&.then { floored(it).first.to_i } || coerced(:div, other)

  def floored(other)
    return [Making.special(Float::NAN)] * 2 if nan? || other.nan? || (infinite? && other.infinite?)
    raise ZeroDivisionError, "divided by 0" if other.zero?
    return [Making.special(rough * other.rough), NAN] if infinite?
    return zero? || (@sign < 0) == (other.sign < 0) ? [0, self] : [-1, other] if other.infinite? || zero?

    left, right, power = aligned(other)
    whole, rest = left.divmod(right)
    [whole, Making.finite(rest, power)]
  end
end
