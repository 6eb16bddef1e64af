# frozen_string_literal: true

require "json/ext/parser"

# Reading and writing JSON. The parser and the generator are in Rust.
module JSON
  VERSION = "2.18.0"
  JSON_LOADED = true
  NaN = Float::NAN
  Infinity = Float::INFINITY
  MinusInfinity = -Infinity
  PRETTY = { indent: "  ", space: " ", object_nl: "\n", array_nl: "\n" }.freeze
  LENIENT = { max_nesting: false, allow_nan: true }.freeze
  private_constant :PRETTY, :LENIENT

  autoload :GenericObject, "json/generic_object"

  class ParserError
    attr_reader :line, :column
  end

  class GeneratorError
    attr_reader :invalid_object

    def initialize(message = nil, invalid_object = nil)
      super(message)
      @invalid_object = invalid_object
    end

    def detailed_message(...) = @invalid_object.nil? ? super : "#{super}\nInvalid object: #{@invalid_object.inspect}"
  end

  # Text that is already JSON, and is written as it is.
  Fragment = Struct.new(:json) do
    def initialize(json)
      super(String.try_convert(json) || raise(TypeError, "no implicit conversion of #{json.class} into String"))
    end

    def to_json(*) = json
  end

  # A parser and a strict generator, set up once. The block turns other objects into ones that JSON can hold.
  class Coder
    def initialize(options = nil, &as_json)
      options = { **options, strict: true, **({ as_json: } if as_json) }
      @state = State.new(options).freeze
      @parser = Ext::ParserConfig.new(Revival.options(options)).freeze
    end

    def dump(object, io = nil) = @state.generate(object, io)
    def load(source) = @parser.parse(source)
    def load_file(path) = load(File.read(path, encoding: Encoding::UTF_8))
    alias generate dump
    alias parse load
  end

  @dump_default_options = LENIENT.dup
  @load_default_options = { allow_nan: true, allow_blank: true, create_additions: nil }
  @unsafe_load_default_options = { **LENIENT, allow_blank: true, create_additions: true }

  class << self
    attr_accessor :dump_default_options, :load_default_options, :unsafe_load_default_options

    def parser = Parser
    def generator = Ext::Generator
    def state = State
    def create_id = Thread.current[:"JSON.create_id"] || "json_class"

    def create_id=(name)
      Thread.current[:"JSON.create_id"] = name.dup.freeze
    end

    def [](object, options = nil)
      text = String.try_convert(object)
      text ? parse(text, options) : generate(object, options)
    end

    def deprecation_warning(message, _uplevel = nil)
      outside = caller_locations.index { |frame| !frame.path&.start_with?(__FILE__.delete_suffix(".rb")) }
      warn(message, uplevel: (outside || 0) + 1, category: :deprecated)
    end

    private

    def load_with(defaults, source, callback, options)
      return load_with({}, source, nil, callback) if Hash === callback && !options

      options = { **defaults, **options, **({ on_load: callback.to_proc } if callback) }
      text = String.try_convert(source)
      text ||= source.respond_to?(:to_io) ? source.to_io.read : source.respond_to?(:read) ? source.read : source
      parse(options[:allow_blank] && (text.nil? || text.empty?) ? "null" : text, options)
    end
  end

  module_function

  def parse(source, options = nil) = Primitive.json_parse(source, options && Revival.options(options))
  def parse!(source, options = nil) = JSON.parse(source, { **LENIENT, **options })
  def load_file(path, options = nil) = JSON.parse(File.read(path, encoding: Encoding::UTF_8), options)
  def load_file!(path, options = nil) = JSON.parse!(File.read(path, encoding: Encoding::UTF_8), options)
  def generate(object, options = nil) = State.from_state(options).generate(object)

  def pretty_generate(object, options = nil)
    (State === options ? options : State.new(PRETTY).configure(options)).generate(object)
  end

  def load(source, callback = nil, options = nil)
    JSON.__send__(:load_with, JSON.load_default_options, source, callback, options)
  end

  def unsafe_load(source, callback = nil, options = nil)
    JSON.__send__(:load_with, JSON.unsafe_load_default_options, source, callback, options)
  end

  # After the object come an IO, a limit of nesting and options, any of which may be left out.
  def dump(object, *rest)
    state = State.new(JSON.dump_default_options)
    options = rest.pop if Hash === rest.last
    io = rest.shift if rest.first.nil? || rest.first.respond_to?(:write) || rest.first.respond_to?(:to_io)
    state.max_nesting = rest.first if rest.first
    state.configure(options).generate(object, io.respond_to?(:to_io) ? io.to_io : io)
  rescue NestingError
    raise ArgumentError, "exceed depth limit"
  end

  {
    fast_generate: :generate, unparse: :generate, fast_unparse: :generate, pretty_unparse: :pretty_generate,
    restore: :load
  }.each do |old, current|
    define_method(old) do |*arguments|
      JSON.deprecation_warning("JSON.#{old} is deprecated and will be removed in json 3.0.0, just use JSON.#{current}")
      JSON.public_send(current, *arguments)
    end
  end
end

require "json/revival"
require "json/ext/generator"

module Kernel
  private

  def JSON(object, options = nil) = JSON[object, options]
  def j(*objects) = objects.each { |object| puts JSON.dump(object) }.then { nil }
  def jj(*objects) = objects.each { |object| puts JSON.pretty_generate(object, JSON.dump_default_options) }.then { nil }
end
