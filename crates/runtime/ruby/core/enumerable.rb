# frozen_string_literal: true

# The methods of Enumerable that visit every element with a block.
#
# `each` may yield several values at once. Some methods pass them on as they come, and need `*values` unless the
# receiver `yields_singly`. The others pack them into one element, which is what `Primitive.elements` is for.
# A block ends in `next` where `each` would otherwise get the result that is being built.
module Enumerable
  def each_with_index(*args)
    return Primitive.sized_enumerator(self, :each_with_index, *args) unless block_given?

    index = -1
    if Primitive.array_size(args) > 0
      Primitive.each_packed(self, *args) { |element| yield element, index += 1 }
    elsif Primitive.plain_array(self)
      yield Primitive.array_at(self, index), index while (index += 1) < Primitive.array_size(self)
    else
      Primitive.elements(self).each { |element| yield element, index += 1 }
    end
    self
  end

  def each_with_object(memo)
    return Primitive.sized_enumerator(self, :each_with_object, memo) unless block_given?

    Primitive.elements(self).each { |element| yield element, memo }
    memo
  end

  def map(&block)
    return Primitive.sized_enumerator(self, :map) unless block_given?

    result = []
    if !Primitive.yields_singly(self)
      Primitive.map_values(self, result, &block)
    elsif Hash === self && Primitive.needs_pair_spread(self, &block)
      each { |key, value| Primitive.array_push(result, yield(key, value)) }
    else
      each { |element| Primitive.array_push(result, yield(element)) }
    end
    result
  end
  alias collect map

  def flat_map
    return Primitive.sized_enumerator(self, :flat_map) unless block_given?

    result = []
    if Primitive.yields_singly(self)
      each { |element| Primitive.array_push_flat(result, yield(element)) }
    else
      Primitive.each_yield(self) { |*values| Primitive.array_push_flat(result, yield(*values)) }
    end
    result
  end
  alias collect_concat flat_map

  def filter_map
    return Primitive.sized_enumerator(self, :filter_map) unless block_given?

    result = []
    if Primitive.yields_singly(self)
      each { |element| (mapped = yield(element)) && Primitive.array_push(result, mapped) }
    else
      Primitive.each_yield(self) { |*values| (mapped = yield(*values)) && Primitive.array_push(result, mapped) }
    end
    result
  end

  def select
    return Primitive.sized_enumerator(self, :select) unless block_given?

    result = []
    Primitive.elements(self).each do |element|
      Primitive.array_push(result, element) if yield element
      next
    end
    result
  end
  alias filter select
  alias find_all select

  def reject
    return Primitive.sized_enumerator(self, :reject) unless block_given?

    result = []
    Primitive.elements(self).each do |element|
      Primitive.array_push(result, element) unless yield element
      next
    end
    result
  end

  def partition
    return Primitive.sized_enumerator(self, :partition) unless block_given?

    chosen = []
    others = []
    Primitive.elements(self).each do |element|
      Primitive.array_push(yield(element) ? chosen : others, element)
      next
    end
    [chosen, others]
  end

  def group_by
    return Primitive.sized_enumerator(self, :group_by) unless block_given?

    groups = {}
    Primitive.elements(self).each { |element| Primitive.hash_group(groups, yield(element), element) }
    groups
  end

  def sort_by
    return Primitive.sized_enumerator(self, :sort_by) unless block_given?

    elements = []
    keys = []
    Primitive.elements(self).each do |element|
      Primitive.array_push(keys, yield(element))
      Primitive.array_push(elements, element)
      next
    end
    Primitive.sort_by_keys(elements, keys)
  end

  def inject(result = (empty = true; nil), operator = (no_operator = true; nil))
    unless no_operator
      Primitive.warn_of_unused_block(self) if block_given? && $VERBOSE
      return Primitive.inject_operator(self, operator, result)
    end
    unless block_given?
      Kernel.raise ArgumentError, "wrong number of arguments (given 0, expected 1..2)" if empty

      return Primitive.inject_operator(self, result)
    end

    if Primitive.plain_array(self)
      index = empty ? 0 : -1
      result = Primitive.array_at(self, 0) if empty
      result = yield result, Primitive.array_at(self, index) while (index += 1) < Primitive.array_size(self)
    else
      Primitive.elements(self).each do |element|
        result = empty ? element : yield(result, element)
        empty = nil
      end
    end
    result
  end
  alias reduce inject

  def sum(total = 0)
    return Primitive.enumerable_sum(self, total) unless block_given?

    Primitive.elements(self).each do |element|
      term = yield element
      total = Integer === total && Integer === term ? total + term : Primitive.sum_add(total, term)
      next
    end
    Integer === total ? total : Primitive.sum_total(total)
  end

  def take_while
    return Primitive.unsized_enumerator(self, :take_while) unless block_given?

    result = []
    Primitive.each_yield(self) do |*values|
      break unless yield(*values)

      Primitive.array_push(result, Primitive.pack_values(values))
      next
    end
    result
  end

  def drop_while
    return Primitive.unsized_enumerator(self, :drop_while) unless block_given?

    result = []
    dropping = true
    Primitive.elements(self).each do |element|
      dropping &&= yield element
      Primitive.array_push(result, element) unless dropping
      next
    end
    result
  end

  def each_slice(length)
    length = Primitive.count_at_least(length, 1, "invalid slice size")
    return Primitive.slice_enumerator(self, length) unless block_given?

    slice = []
    Primitive.elements(self).each do |element|
      next if Primitive.array_size(Primitive.array_push(slice, element)) < length

      full = slice
      slice = []
      yield full
    end
    yield slice if Primitive.array_size(slice) > 0
    self
  end

  def each_cons(length)
    length = Primitive.count_at_least(length, 1, "invalid size")
    return Primitive.window_enumerator(self, length) unless block_given?

    window = []
    Primitive.elements(self).each do |element|
      full = Primitive.window_slide(window, element, length)
      yield full if full
    end
    self
  end
end
