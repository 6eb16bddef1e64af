# frozen_string_literal: true

# The methods of Array that call a block for each element. The block may change the array, so each rereads its length.
class Array
  # rubocop:disable Lint/ReturnInVoidContext, Lint/Void -- called again with `send`, it returns the array
  def initialize(size = (no_size = true; 0), filler = (no_filler = true; nil))
    return self if no_filler && Primitive.array_adopt(self, size)
    return Primitive.array_repeat(self, size, filler) unless block_given?

    Primitive.warn_of_array_block(self, no_size) if no_size || !no_filler
    size = Primitive.array_prepare(self, size)
    index = 0
    while index < size
      Primitive.array_push(self, yield(index))
      index += 1
    end
    self
  end
  # rubocop:enable Lint/ReturnInVoidContext, Lint/Void

  def each
    return Primitive.sized_enumerator(self, :each) unless block_given?

    index = 0
    while index < Primitive.array_size(self)
      yield Primitive.array_at(self, index)
      index += 1
    end
    self
  end

  def each_index
    return Primitive.sized_enumerator(self, :each_index) unless block_given?

    index = 0
    while index < Primitive.array_size(self)
      yield index
      index += 1
    end
    self
  end

  def reverse_each
    return Primitive.sized_enumerator(self, :reverse_each) unless block_given?

    index = Primitive.array_size(self)
    while index > 0
      index -= 1
      yield Primitive.array_at(self, index)
      index = Primitive.array_size(self) if index > Primitive.array_size(self)
    end
    self
  end

  def map
    return Primitive.sized_enumerator(self, :map) unless block_given?

    result = Primitive.array_with_room(self)
    index = 0
    while index < Primitive.array_size(self)
      Primitive.array_push(result, yield(Primitive.array_at(self, index)))
      index += 1
    end
    result
  end
  alias collect map

  def map!
    return Primitive.sized_enumerator(self, :map!) unless block_given?

    Primitive.check_changeable(self)
    index = 0
    while index < Primitive.array_size(self)
      Primitive.array_store(self, index, yield(Primitive.array_at(self, index)))
      index += 1
    end
    self
  end
  alias collect! map!

  def select
    return Primitive.sized_enumerator(self, :select) unless block_given?

    result = []
    index = 0
    while index < Primitive.array_size(self)
      element = Primitive.array_at(self, index)
      Primitive.array_push(result, element) if yield element
      index += 1
    end
    result
  end
  alias filter select

  def reject
    return Primitive.sized_enumerator(self, :reject) unless block_given?

    result = []
    index = 0
    while index < Primitive.array_size(self)
      element = Primitive.array_at(self, index)
      Primitive.array_push(result, element) unless yield element
      index += 1
    end
    result
  end

  def find(if_none = nil)
    return Primitive.unsized_enumerator(self, :find, *[if_none].compact) unless block_given?

    index = 0
    while index < Primitive.array_size(self)
      element = Primitive.array_at(self, index)
      return element if yield element

      index += 1
    end
    if_none&.call
  end
  alias detect find

  def index(wanted = (absent = true; nil))
    unless absent
      Primitive.warn_of_unused_block(self) if block_given?
      return Primitive.array_index(self, wanted)
    end
    return Primitive.unsized_enumerator(self, :index) unless block_given?

    index = 0
    while index < Primitive.array_size(self)
      return index if yield Primitive.array_at(self, index)

      index += 1
    end
    nil
  end
  alias find_index index

  def count(wanted = (absent = true; nil))
    return Primitive.array_size(self) if absent && !block_given?

    Primitive.warn_of_unused_block(self) if !absent && block_given?
    count = 0
    index = 0
    while index < Primitive.array_size(self)
      element = Primitive.array_at(self, index)
      count += 1 if absent ? yield(element) : Primitive.is_same_element(element, wanted)
      index += 1
    end
    count
  end

  def sum(total = 0)
    return Primitive.array_sum(self, total) unless block_given?

    index = 0
    while index < Primitive.array_size(self)
      term = yield Primitive.array_at(self, index)
      total = Integer === total && Integer === term ? total + term : Primitive.sum_add(total, term)
      index += 1
    end
    Integer === total ? total : Primitive.sum_total(total)
  end

  def any?(pattern = (bare = true; nil))
    return Primitive.count_matches(self, true, 1, bare, pattern, block_given?) == 1 unless bare && block_given?

    index = 0
    while index < Primitive.array_size(self)
      return true if yield Primitive.array_at(self, index)

      index += 1
    end
    false
  end

  def all?(pattern = (bare = true; nil))
    return Primitive.count_matches(self, false, 1, bare, pattern, block_given?) == 0 unless bare && block_given?

    index = 0
    while index < Primitive.array_size(self)
      return false unless yield Primitive.array_at(self, index)

      index += 1
    end
    true
  end

  def none?(pattern = (bare = true; nil))
    return Primitive.count_matches(self, true, 1, bare, pattern, block_given?) == 0 unless bare && block_given?

    index = 0
    while index < Primitive.array_size(self)
      return false if yield Primitive.array_at(self, index)

      index += 1
    end
    true
  end

  def one?(pattern = (bare = true; nil))
    return Primitive.count_matches(self, true, 2, bare, pattern, block_given?) == 1 unless bare && block_given?

    count = 0
    index = 0
    while index < Primitive.array_size(self)
      return false if yield(Primitive.array_at(self, index)) && (count += 1) > 1

      index += 1
    end
    count == 1
  end

  def take_while
    return Primitive.unsized_enumerator(self, :take_while) unless block_given?

    index = 0
    index += 1 while index < Primitive.array_size(self) && yield(Primitive.array_at(self, index))
    Primitive.array_take(self, index)
  end

  def drop_while
    return Primitive.unsized_enumerator(self, :drop_while) unless block_given?

    index = 0
    index += 1 while index < Primitive.array_size(self) && yield(Primitive.array_at(self, index))
    Primitive.array_drop(self, index)
  end
end
