# frozen_string_literal: true

# The methods of Integer that call a block for each number.
class Integer
  def times
    return to_enum(:times) { self < 0 ? 0 : self } unless block_given?

    index = 0
    while index < self
      yield index
      index += 1
    end
    self
  end

  def upto(last)
    return to_enum(:upto, last) { Primitive.count_between(self, last, 1) } unless block_given?

    number = self
    until number > last
      yield number
      number += 1
    end
    self
  end

  def downto(last)
    return to_enum(:downto, last) { Primitive.count_between(self, last, -1) } unless block_given?

    number = self
    until number < last
      yield number
      number -= 1
    end
    self
  end
end

# Counting in steps of any size.
class Numeric
  def step(last = (no_last = true; nil), step = (no_step = true; 1), to: (no_to = true; last), by: (no_by = true; step))
    raise ArgumentError, "to is given twice" unless no_last || no_to
    raise ArgumentError, "step is given twice" unless no_step || no_by
    raise ArgumentError, "step can't be 0" if by == 0

    unless block_given?
      arguments = no_last ? [] : [last]
      arguments << step unless no_step
      keywords = {}
      keywords[:by] = by unless no_by
      keywords[:to] = to unless no_to
      by = 1 if nil.equal?(by)
      return Primitive.arithmetic_sequence(self, to, by, *arguments, **keywords) if Numeric === by

      return to_enum(:step, *arguments, **keywords) { Primitive.number_step_size(self, to, by) }
    end

    number = self
    if Integer === number && Integer === to && Integer === by
      while by > 0 ? number <= to : number >= to
        yield number
        number += by
      end
      return self
    end

    if nil.equal?(by)
      raise TypeError, "step must be numeric" unless no_step

      by = 1
    end
    descends = Primitive.number_step_descends(by)
    if Float === number || Float === to || Float === by
      count = Primitive.number_step_size(self, to, by)
      index = 0
      while index < count
        yield Primitive.number_step_at(self, to, by, index)
        index += 1
      end
    else
      until to && (descends ? number < to : number > to)
        yield number
        number += by
      end
    end
    self
  end
end
