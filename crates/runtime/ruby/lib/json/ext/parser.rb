# frozen_string_literal: true

# This file and the generator's also serve a json gem that is on the load path, in place of its C extensions.
Primitive.install_library("json")

module JSON
  class << self
    private

    # What the parser calls with a number's text, for the option `decimal_class`.
    def decimal_maker(kind)
      maker = %i[try_convert new].find { |name| kind.respond_to?(name) }
      return kind.method(maker) if maker

      outer, _, name = kind.name.rpartition("::")
      (outer.empty? ? Kernel : Object.const_get(outer)).method(name)
    end
  end
end
