# frozen_string_literal: true

class Date
  # A bound that is later or earlier than every date.
  class Infinity < Numeric
    def initialize(sign = 1)
      super()
      @d = sign <=> 0
    end

    def zero? = false
    def finite? = false
    def infinite? = d.nonzero?
    def nan? = d.zero?
    def abs = self.class.new
    def -@ = self.class.new(-d)
    def +@ = self.class.new(d)
    def to_f = d.zero? ? 0 : d * Float::INFINITY

    def <=>(other)
      return d <=> other.d if Infinity === other
      return d <=> (other <=> 0) if Float === other && other.infinite?
      return d if Numeric === other
      return unless other.respond_to?(:coerce)

      left, right = other.coerce(self)
      left <=> right
    end

    def coerce(other) = Numeric === other ? [-d, d] : super

    protected

    attr_reader :d
  end
end
