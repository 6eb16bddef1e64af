# frozen_string_literal: true

# The methods of Kernel that are little more than a call of their block or of a library.
module Kernel
  def tap
    yield self
    self
  end

  def then
    return to_enum(:then) { 1 } unless block_given?

    yield self
  end
  alias yield_self then

  def loop
    return to_enum(:loop) { Float::INFINITY } unless block_given?

    begin
      yield while true
    rescue StopIteration => e
      e.result
    end
  end
  module_function :loop

  # The library replaces this method.
  def pp(*objects)
    Kernel.require "pp"
    Kernel.pp(*objects)
  end
  module_function :pp
end
