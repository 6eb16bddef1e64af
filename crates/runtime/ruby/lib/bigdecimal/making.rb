# frozen_string_literal: true

class BigDecimal
  # Makes decimals from other things, and knows the current thread's settings.
  module Making
    NUMBER = /\A\s*([+-]?)(?=\.?\d)(\d+(?:_\d+)*)?(?:_|(?:\.(\d+(?:_\d+)*)?)?(?:[eEdD]([+-]?\d+(?:_\d+)*))?)/
    WORDS = {
      "Infinity" => Float::INFINITY, "+Infinity" => Float::INFINITY, "-Infinity" => -Float::INFINITY,
      "NaN" => Float::NAN
    }.freeze
    MODES = {
      up: ROUND_UP, down: ROUND_DOWN, truncate: ROUND_DOWN, half_up: ROUND_HALF_UP, default: ROUND_HALF_UP,
      half_down: ROUND_HALF_DOWN, ceiling: ROUND_CEILING, ceil: ROUND_CEILING, floor: ROUND_FLOOR,
      half_even: ROUND_HALF_EVEN, banker: ROUND_HALF_EVEN
    }.freeze

    module_function

    def settings = Thread.current[:__big_decimal__] ||= { exceptions: 0, rounding: ROUND_HALF_UP, limit: 0 }
    def raises?(flag) = settings[:exceptions].anybits?(flag)
    def raw(sign, digits = 0, power = 0) = ALLOCATE.bind_call(BigDecimal).__send__(:fill, sign, digits, power)
    def complaint(value) = "Computation results in '#{value}'#{" (Not a Number)" if value.nan?}"

    # A zero, an infinity or NaN, like a Float.
    def special(number)
      value = raw(number.nan? ? SIGN_NaN : number.infinite? ? 3 * number.infinite? : (1 / number) <=> 0)
      flag = number.nan? ? EXCEPTION_NaN : number.infinite? ? EXCEPTION_INFINITY : 0
      raises?(flag) ? raise(FloatDomainError, complaint(value)) : value
    end

    def finite(digits, power)
      return raw(SIGN_POSITIVE_ZERO) if digits == 0
      return beyond_range(digits <=> 0, power) if power.bit_length > 63

      zeros = digits % 10 == 0 ? digits.to_s.then { it.size - 1 - it.rindex(/[^0]/) } : 0
      raw(2 * (digits <=> 0), digits / (10**zeros), power + zeros)
    end

    def beyond_range(sign, power)
      raise FloatDomainError, "Exponent underflow" if power < 0 && raises?(EXCEPTION_UNDERFLOW)

      special(sign * (power > 0 ? Float::INFINITY : 0.0))
    end

    def parse(text, strict)
      return special(WORDS[text.strip]) if WORDS.key?(text.strip)

      match = NUMBER.match(text)
      if strict && !match&.post_match&.match?(/\A\s*\z/)
        raise ArgumentError,
              text.include?("\0") ? "string contains null byte" : "invalid value for BigDecimal(): \"#{text}\""
      end

      sign, whole, fraction, power = (match&.captures || [""] * 4).map { it.to_s.delete("_") }
      value = finite((whole + fraction).to_i, power.to_i - fraction.size)
      sign == "-" ? -value : value
    end

    def from(value, precision)
      case value
      when BigDecimal then value
      when Integer then finite(value, 0)
      when Float
        return special(value) if value == 0 || !value.finite?
        raise ArgumentError, "precision too large." if precision && precision > Float::DIG + 1

        parse(precision&.positive? ? format("%.#{precision - 1}e", value) : value.to_s, true)
      when Rational
        raise ArgumentError, "can't omit precision for a Rational." unless precision

        finite(value.numerator, 0).div(value.denominator, precision)
      when Complex
        return from(value.real, precision) if value.imaginary == 0

        raise ArgumentError, "Unable to make a BigDecimal from non-zero imaginary number"
      else
        kind = [nil, true, false].include?(value) ? value.inspect : value.class
        parse(String.try_convert(value) || raise(TypeError, "can't convert #{kind} into BigDecimal"), true)
      end
    end

    def count(given)
      number = Integer.try_convert(given) or raise TypeError, "no implicit conversion of #{given.class} into Integer"
      number < 0 ? raise(ArgumentError, "negative precision") : number
    end

    def rounding(given)
      return settings[:rounding] if given.nil? || (Hash === given && given[:half].nil?)

      if Hash === given
        return MODES.fetch(:"half_#{given[:half]}") { raise ArgumentError, "invalid rounding mode (#{given[:half]})" }
      end

      MODES.value?(given) ? given : MODES.fetch(given) { raise ArgumentError, "invalid rounding mode" }
    end
  end

  ALLOCATE = Class.instance_method(:allocate)
  INFINITY = Making.raw(SIGN_POSITIVE_INFINITE)
  NAN = Making.raw(SIGN_NaN)

  class << self
    undef_method :new

    def double_fig = Float::DIG + 1
    def interpret_loosely(text) = Making.parse(text.to_str, false)

    def _load(text)
      number = text[/\A\d*:(.*)/m, 1] or raise TypeError, "load failed: invalid character in the marshaled string"
      Making.parse(number, true)
    end

    def limit(digits = nil)
      raise ArgumentError, "argument must be positive" if Integer === digits && digits < 0

      Making.settings[:limit].tap { Making.settings[:limit] = Making.count(digits) if digits }
    end

    def mode(which, value = nil)
      settings = Making.settings
      return settings[:rounding] = Making.rounding(value) if which == ROUND_MODE
      raise ArgumentError, "first argument for BigDecimal.mode invalid" unless which.anybits?(EXCEPTION_ALL)
      raise ArgumentError, "second argument must be true or false" unless [nil, true, false].include?(value)

      flags = which & (EXCEPTION_INFINITY | EXCEPTION_NaN | EXCEPTION_UNDERFLOW | EXCEPTION_ZERODIVIDE)
      return settings[:exceptions] if value.nil?

      settings[:exceptions] = value ? settings[:exceptions] | flags : settings[:exceptions] & ~flags
    end

    { save_limit: :limit, save_rounding_mode: :rounding, save_exception_mode: :exceptions }.each do |name, setting|
      define_method(name) do |&block|
        before = Making.settings[setting]
        block.call
      ensure
        Making.settings[setting] = before
      end
    end
  end
  private_constant :Making, :ALLOCATE

  making = Making
  Kernel.module_eval do
    define_method(:BigDecimal) do |value, precision = nil, exception: true|
      making.from(value, precision && making.count(precision))
    rescue ArgumentError, TypeError
      raise if exception
    end
    module_function :BigDecimal
  end
end
