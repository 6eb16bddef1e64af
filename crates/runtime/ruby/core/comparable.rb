# frozen_string_literal: true

# In Ruby, so that the JIT can inline each class's own `<=>`.
module Comparable
  def <(other)
    order = self <=> other
    (Integer === order ? order : Primitive.comparison_sign(order, self, other)) < 0
  end

  def <=(other)
    order = self <=> other
    (Integer === order ? order : Primitive.comparison_sign(order, self, other)) <= 0
  end

  def >(other)
    order = self <=> other
    (Integer === order ? order : Primitive.comparison_sign(order, self, other)) > 0
  end

  def >=(other)
    order = self <=> other
    (Integer === order ? order : Primitive.comparison_sign(order, self, other)) >= 0
  end

  def between?(least, most)
    Primitive.comparison_sign(self <=> least, self, least) >= 0 &&
      Primitive.comparison_sign(self <=> most, self, most) <= 0
  end
end
