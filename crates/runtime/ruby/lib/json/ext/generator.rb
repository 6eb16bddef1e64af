# frozen_string_literal: true

require "json/ext/parser"

module JSON
  State = Ext::Generator::State

  class State
    OPTIONS = %i[
      indent space space_before object_nl array_nl as_json allow_nan ascii_only max_nesting script_safe strict depth
      buffer_initial_length
    ].freeze
    private_constant :OPTIONS

    def self.from_state(options) = State === options ? options : new(Hash === options ? options : nil)
    def self.generate(object, options, io) = new(options).generate(object, io)

    def initialize(options = nil)
      configure(options) if options
    end

    def configure(options)
      unless options.respond_to?(:to_hash) || options.respond_to?(:to_h)
        raise TypeError, "can't convert #{options.class} into Hash"
      end

      Primitive.json_configure(self, Hash.try_convert(options) || options.to_h)
    end
    alias merge configure

    [*OPTIONS, :escape_slash].each do |name|
      define_method(name) { Primitive.json_option(self, name) }
      define_method(:"#{name}=") { |value| Primitive.json_configure(self, { name => value }) }
    end
    %i[allow_nan ascii_only script_safe escape_slash strict].each { |name| alias_method :"#{name}?", name }

    def check_circular? = max_nesting != 0

    def generate(object, io = nil)
      text = Primitive.json_generate(frozen? ? dup : self, object, false)
      return text unless io

      io.write(text)
      io
    end

    def to_h
      options = OPTIONS.to_h { |name| [name, Primitive.json_option(self, name)] }
      options[:allow_duplicate_key] = Primitive.json_option(self, :allow_duplicate_key)
      instance_variables.each { |name| options[name[1..].to_sym] = instance_variable_get(name) }
      options.compact
    end
    alias to_hash to_h

    def [](name) = respond_to?(name) ? __send__(name) : instance_variable_get(:"@#{name}")

    def []=(name, value)
      respond_to?(:"#{name}=") ? __send__(:"#{name}=", value) : instance_variable_set(:"@#{name}", value)
    end
  end

  # Each built-in class gets `to_json` from a module of its own name, which libraries look for.
  module Ext::Generator::GeneratorMethods
    [Object, Hash, Array, String, Integer, Float, TrueClass, FalseClass, NilClass].each do |owner|
      methods = const_set(owner.name, Module.new)
      methods.module_eval do
        def to_json(options = nil, *) = Primitive.json_generate(State.from_state(options), self, true)
      end
      owner.include(methods)
    end
  end
end
