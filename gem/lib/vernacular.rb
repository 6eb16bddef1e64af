# frozen_string_literal: true

require "vernacular/version"

# Modifiers that are added from Ruby. This file is the same on CRuby and on Vernacular's own VM.
#
#   Vernacular.configure do |config|
#     config.add(Vernacular::RegexModifier.new(/SHOUT/, '"HEY"'))
#   end
#
# They run on each project file that is loaded afterwards, before the modifiers of vernacular.toml. The cache is keyed
# by their output, so a changed modifier never serves old code.
module Vernacular
  # The way to the Rust side: `apply`, `clear` and `preprocess`.
  ENGINE = if RUBY_ENGINE == "vernacular"
             RubyVM::Rewriter
           else
             require "vernacular/hook"
             Hook
           end
  private_constant :ENGINE

  # A list of modifiers, in the order in which they run.
  class Configuration
    attr_reader :modifiers

    def initialize
      @modifiers = []
    end

    # Adds any object whose `modify` takes a source and returns another.
    def add(modifier)
      unless modifier.respond_to?(:modify)
        raise ArgumentError, "a modifier needs a modify(source) method, which #{modifier.inspect} lacks"
      end

      modifiers << modifier
      self
    end
  end

  # Replaces each match of a pattern as `gsub` does, in strings and comments too.
  class RegexModifier
    attr_reader :pattern, :replacement, :block

    def initialize(pattern, replacement = nil, &block)
      raise ArgumentError, "give either a replacement or a block" if replacement.nil? == block.nil?

      @pattern = pattern
      @replacement = replacement
      @block = block
    end

    def modify(source)
      # A file in another encoding need not be valid UTF-8, and must still come through whole.
      text = source.valid_encoding? ? source : source.b
      (block ? text.gsub(pattern, &block) : text.gsub(pattern, replacement)).force_encoding(source.encoding)
    end
  end

  # One of the executable's own modifiers. It leaves the others' sigils and annotations as they are.
  class BundledModifier
    def modify(source) = ENGINE.apply(self.class::NAME, source).force_encoding(source.encoding)
  end

  # The default modifiers, for projects whose vernacular.toml leaves them out, and for `Vernacular.modify`.
  module Modifiers
    # `~n(24 * 60 * 60)`
    class NumberSigil < BundledModifier
      NAME = "number_sigil"
    end

    # `~d(January 1st, 2017)`
    class DateSigil < BundledModifier
      NAME = "date_sigil"
    end

    # `~u(https://example.com)`
    class URISigil < BundledModifier
      NAME = "uri_sigil"
    end

    # `def f(a : Integer)`
    class TypedMethodArgs < BundledModifier
      NAME = "typed_params"
    end

    # `def f(a) : Integer`
    class TypedMethodReturns < BundledModifier
      NAME = "typed_returns"
    end
  end

  @configuration = Configuration.new

  class << self
    # The modifiers that are in force.
    attr_reader :configuration

    # Replaces the modifiers with those that the block adds, and starts rewriting files as they load.
    def configure
      configuration = Configuration.new
      yield configuration
      @configuration = configuration
      ENGINE.preprocess(method(:modify))
      nil
    end

    # Runs the modifiers that are in force on a source.
    def modify(source)
      configuration.modifiers.inject(source) do |text, modifier|
        result = modifier.modify(text)
        String.try_convert(result) or raise TypeError, "#{modifier.class}#modify returned #{result.class}, not String"
      end
    end

    # Empties the cache.
    def clear
      ENGINE.clear
      nil
    end

    # Configures all of the default modifiers.
    def give_me_all_the_things!
      configure do |config|
        %i[NumberSigil DateSigil URISigil TypedMethodArgs TypedMethodReturns].each do |name|
          config.add(Modifiers.const_get(name).new)
        end
      end
    end
  end
end
