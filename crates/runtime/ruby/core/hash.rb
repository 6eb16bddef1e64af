# frozen_string_literal: true

# The iterators of Hash. An entry keeps its position while no key is added, and none can be during an iteration.
class Hash
  def each
    return Primitive.sized_enumerator(self, :each) unless block_given?

    Primitive.hash_enter(self)
    begin
      position = -1
      while (position = Primitive.hash_next(self, position))
        yield [Primitive.hash_key_at(self, position), Primitive.hash_value_at(self, position)]
      end
    ensure
      Primitive.hash_leave(self)
    end
    self
  end
  alias each_pair each

  def each_key
    return Primitive.sized_enumerator(self, :each_key) unless block_given?

    Primitive.hash_enter(self)
    begin
      position = -1
      while (position = Primitive.hash_next(self, position))
        yield Primitive.hash_key_at(self, position)
      end
    ensure
      Primitive.hash_leave(self)
    end
    self
  end

  def each_value
    return Primitive.sized_enumerator(self, :each_value) unless block_given?

    Primitive.hash_enter(self)
    begin
      position = -1
      while (position = Primitive.hash_next(self, position))
        yield Primitive.hash_value_at(self, position)
      end
    ensure
      Primitive.hash_leave(self)
    end
    self
  end
end
