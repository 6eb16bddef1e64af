# frozen_string_literal: true

# The loops of Range over integers.
class Range
  def each
    return Primitive.sized_enumerator(self, :each) unless block_given?

    number = Primitive.range_begin(self)
    last = Primitive.range_end(self)
    if Integer === number && Integer === last
      last -= 1 if Primitive.range_excludes_end(self)
      while number <= last
        yield number
        number += 1
      end
    elsif Integer === number && NilClass === last
      while number
        yield number
        number += 1
      end
    else
      Primitive.range_each(self) { |element| yield element }
    end
    self
  end

  def reverse_each
    return Primitive.range_reverse_enumerator(self) unless block_given?

    first = Primitive.range_begin(self)
    number = Primitive.range_end(self)
    raise TypeError, "can't iterate from NilClass" if NilClass === number
    return super unless Integer === number && (Integer === first || NilClass === first)

    number -= 1 if Primitive.range_excludes_end(self)
    while !first || number >= first
      yield number
      number -= 1
    end
    self
  end

  def step(step = (absent = true; 1))
    return absent ? Primitive.range_step(self, :step) : Primitive.range_step(self, :step, step) unless block_given?

    number = Primitive.range_begin(self)
    last = Primitive.range_end(self)
    unless Integer === number && Integer === last && Integer === step && step > 0
      return Primitive.range_step(self, :step, *(absent ? [] : [step])) { |element| yield element }
    end

    last -= 1 if Primitive.range_excludes_end(self)
    while number <= last
      yield number
      number += step
    end
    self
  end

  def %(other, &block)
    Primitive.range_step(self, :%, other, &block)
  end
end
