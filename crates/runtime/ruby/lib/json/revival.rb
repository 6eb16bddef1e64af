# frozen_string_literal: true

module JSON
  # Turns parsed values into the program's own objects, as the parser's options ask.
  class Revival
    # The options, with an `on_load` that does this if there is anything to do.
    def self.options(given)
      return given unless given[:object_class] || given[:array_class] || given.fetch(:create_additions, false) != false

      { **given, on_load: new(given) }
    end

    def initialize(options)
      @object_class, @array_class, @patterns, @on_load =
        options.values_at(:object_class, :array_class, :match_string, :on_load)
      @additions = options.fetch(:create_additions, false)
      return unless options[:symbolize_names] && @additions != false

      raise ArgumentError, "options :symbolize_names and :create_additions cannot be  used in conjunction"
    end

    def call(value)
      case value
      when Hash
        value = value.each_with_object(@object_class.new) { |(key, item), own| own[key] = item } if @object_class
        value = create(named_class(value[JSON.create_id]), value) unless @additions == false
      when Array
        value = value.each_with_object(@array_class.new) { |item, own| own << item } if @array_class
      when String
        value = create(@patterns&.find { |pattern, _| pattern.match(value) }&.last, value) unless @additions == false
      end
      @on_load ? @on_load.call(value) : value
    end

    private

    def named_class(name)
      name && Object.const_get(name)
    rescue NameError => e
      raise ArgumentError, "can't get const #{name}: #{e.message}"
    end

    def create(kind, value)
      return value unless kind.respond_to?(:json_creatable?) ? kind.json_creatable? : kind.respond_to?(:json_create)

      advice = "pass `create_additions: true` or use JSON.unsafe_load to make objects"
      JSON.deprecation_warning(advice) unless @additions
      kind.json_create(value)
    end
  end
  private_constant :Revival

  module Ext
    class Parser
      Config = ParserConfig

      def self.parse(source, options = nil) = Primitive.json_parse(source, options)

      def initialize(source, options = nil)
        @source = source
        @config = Config.new(options)
      end

      def source = @source.dup
      def parse = @config.parse(@source)
    end
  end

  Parser = Ext::Parser
end
