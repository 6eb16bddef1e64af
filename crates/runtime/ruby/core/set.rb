# frozen_string_literal: true

# The iterator of Set, whose members are the keys of a table.
class Set
  def each
    return Primitive.sized_enumerator(self, :each) unless block_given?

    table = Primitive.set_table(self)
    Primitive.hash_enter(table)
    begin
      position = -1
      while (position = Primitive.hash_next(table, position))
        yield Primitive.hash_key_at(table, position)
      end
    ensure
      Primitive.hash_leave(table)
    end
    self
  end
end
