# frozen_string_literal: true

# Before Ruby 4.0, Forwardable has a file of this name that looks into CRuby's instructions.
module Forwardable
  # Whether the name can follow a dot as it is. Any other is called with `__send__`.
  def self._valid_method?(name) = name.match?(/\A[A-Za-z_]\w*[?!]?\z/)

  def self._compile_method(source, file, line) = TOPLEVEL_BINDING.eval(source, file, line)
end
