# frozen_string_literal: true

# The methods of String that call a block for each byte or character. All but `each_byte` walk a snapshot.
class String
  def each_byte
    return to_enum(:each_byte) { bytesize } unless block_given?

    offset = 0
    while (byte = Primitive.string_byte_at(self, offset))
      yield byte
      offset += 1
    end
    self
  end

  def each_char
    return to_enum(:each_char) { length } unless block_given?

    text = Primitive.string_snapshot(self)
    offset = 0
    while (character = Primitive.string_char_at(text, offset))
      offset = Primitive.string_next_offset(text, offset)
      yield character
    end
    self
  end

  def each_codepoint
    return to_enum(:each_codepoint) { length } unless block_given?

    text = Primitive.string_snapshot(self)
    offset = 0
    while (code = Primitive.string_code_at(text, offset))
      offset = Primitive.string_next_offset(text, offset)
      yield code
    end
    self
  end

  def each_grapheme_cluster(&)
    return to_enum(:each_grapheme_cluster) { grapheme_clusters.size } unless block_given?

    grapheme_clusters(&)
  end
end
