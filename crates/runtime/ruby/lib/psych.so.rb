# frozen_string_literal: true

Primitive.install_library("psych")
require "psych/syntax_error"

# What the psych library expects of its C extension: the parser and the emitter, over a port of libyaml.
module Psych
  # The version that the port follows.
  def self.libyaml_version = [0, 2, 5]

  class Parser
    ANY = 0
    UTF8 = 1
    UTF16LE = 2
    UTF16BE = 3

    def mark = Mark.new(*(@reached || [0, 0, 0]))

    private

    def _native_parse(handler, source, path)
      text = source.respond_to?(:read) ? read_all(source) : source
      text = String.try_convert(text) or raise TypeError, "no implicit conversion of #{source.class} into String"
      text = text.encode(Encoding::UTF_8) unless [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
      Primitive.psych_parse(handler, text, path, @reached = [0, 0, 0])
      self
    end

    def read_all(io)
      text = "".b
      while (piece = io.read(16_384)) && piece != ""
        text << String.new(piece).b
      end
      encoding = io.external_encoding if io.respond_to?(:external_encoding)
      encoding&.name&.start_with?("UTF-16") ? text.force_encoding(encoding) : text
    end
  end

  class Emitter
    attr_reader :indentation, :line_width, :canonical

    def initialize(io, options = nil)
      @io = io
      configure(*(options ? [options.indentation, options.line_width, options.canonical] : [2, 0, false]))
    end

    def indentation=(count)
      configure(count, line_width, canonical)
    end

    def line_width=(width)
      configure(indentation, width, canonical)
    end

    def canonical=(on)
      configure(indentation, line_width, on)
    end

    private

    def configure(*settings)
      Primitive.psych_configure(self, settings[0], settings[1], settings[2])
      @indentation, @line_width, @canonical = settings
    end
  end

  class ClassLoader
    private

    def path2class(path)
      path.split("::").inject(Object) do |outer, name|
        unless /\A[[:upper:]][[:word:]]*\z/.match?(name) && outer.const_defined?(name, outer == Object)
          raise ArgumentError, "undefined class/module #{path}"
        end

        outer.const_get(name).tap { raise TypeError, "#{path} does not refer to class/module" unless Module === it }
      end
    end
  end

  module Visitors
    class Visitor; end

    class ToRuby < Visitor
      private

      def build_exception(kind, message) = Primitive.psych_exception(kind, message)
    end
  end
end
