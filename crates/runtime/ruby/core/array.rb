# frozen_string_literal: true

# The methods of Array that call a block for each element. The block may change the array, so each rereads its length.
class Array
  def each
    return to_enum(:each) { Primitive.array_size(self) } unless block_given?

    index = 0
    while index < Primitive.array_size(self)
      yield Primitive.array_at(self, index)
      index += 1
    end
    self
  end
end
