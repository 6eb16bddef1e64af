# frozen_string_literal: true

# The methods of Enumerable that look for elements, or count them.
module Enumerable
  def any?(pattern = (bare = true; nil))
    return Primitive.count_matches(self, true, 1, bare, pattern, block_given?) == 1 unless bare && block_given?

    if Primitive.yields_singly(self)
      each { |element| return true if yield(element) }
    else
      Primitive.each_yield(self) { |*values| return true if yield(*values) }
    end
    false
  end

  def all?(pattern = (bare = true; nil))
    return Primitive.count_matches(self, false, 1, bare, pattern, block_given?) == 0 unless bare && block_given?

    if Primitive.yields_singly(self)
      each { |element| return false unless yield(element) }
    else
      Primitive.each_yield(self) { |*values| return false unless yield(*values) }
    end
    true
  end

  def none?(pattern = (bare = true; nil))
    return Primitive.count_matches(self, true, 1, bare, pattern, block_given?) == 0 unless bare && block_given?

    if Primitive.yields_singly(self)
      each { |element| return false if yield(element) }
    else
      Primitive.each_yield(self) { |*values| return false if yield(*values) }
    end
    true
  end

  def one?(pattern = (bare = true; nil))
    return Primitive.count_matches(self, true, 2, bare, pattern, block_given?) == 1 unless bare && block_given?

    count = 0
    Primitive.each_yield(self) { |*values| return false if yield(*values) && (count += 1) > 1 }
    count == 1
  end

  def count(wanted = (absent = true; nil))
    count = 0
    if !absent
      Primitive.warn_of_unused_block(self) if block_given?
      Primitive.elements(self).each { |element| count += 1 if Primitive.is_same_element(element, wanted) }
    elsif !block_given?
      Primitive.elements(self).each { count += 1 }
    elsif Primitive.yields_singly(self)
      each { |element| count += 1 if yield element }
    else
      Primitive.each_yield(self) { |*values| count += 1 if yield(*values) }
    end
    count
  end

  def find(if_none = nil)
    return Primitive.unsized_enumerator(self, :find, *[if_none].compact) unless block_given?

    Primitive.elements(self).each { |element| return element if yield element }
    if_none&.call
  end
  alias detect find

  def find_index(wanted = (absent = true; nil))
    return Primitive.unsized_enumerator(self, :find_index) if absent && !block_given?

    Primitive.warn_of_unused_block(self) if !absent && block_given?
    index = 0
    Primitive.each_yield(self) do |*values|
      return index if absent ? yield(*values) : Primitive.is_same_element(Primitive.pack_values(values), wanted)

      index += 1
      nil
    end
    nil
  end

  def min_by(count = nil)
    return Primitive.sized_enumerator(self, :min_by, *[count].compact) unless block_given?
    return Primitive.extremes_by(self, count, -1) { |element| yield element } unless nil.equal?(count)

    best = best_key = any = nil
    Primitive.elements(self).each do |element|
      key = yield element
      next if any && Primitive.compare_elements(key, best_key) != -1

      best = element
      best_key = key
      any = true
    end
    best
  end

  def max_by(count = nil)
    return Primitive.sized_enumerator(self, :max_by, *[count].compact) unless block_given?
    return Primitive.extremes_by(self, count, 1) { |element| yield element } unless nil.equal?(count)

    best = best_key = any = nil
    Primitive.elements(self).each do |element|
      key = yield element
      next if any && Primitive.compare_elements(key, best_key) != 1

      best = element
      best_key = key
      any = true
    end
    best
  end

  def minmax_by
    return Primitive.sized_enumerator(self, :minmax_by) unless block_given?

    least = greatest = nil
    Primitive.elements(self).each do |element|
      keyed = [yield(element), element]
      least = keyed if !least || Primitive.compare_elements(keyed[0], least[0]) < 0
      greatest = keyed if !greatest || Primitive.compare_elements(keyed[0], greatest[0]) > 0
    end
    least ? [least[1], greatest[1]] : [nil, nil]
  end
end
