# frozen_string_literal: true

require "json"

# Looking into the heap. Sizes are worked out from what an object holds, and are hints, as they are in CRuby.
module ObjectSpace
  # Describes objects, whatever methods of their own they have.
  module Description
    TYPES = [String, Symbol, Array, Hash, Class, Module, Regexp, Struct, Float].freeze

    class << self
      def immediate?(object)
        case object
        when nil, true, false, Symbol, Float then true
        when Integer then object.bit_length < 63
        end
      end

      def class_of(object) = Kernel.instance_method(:class).bind_call(object)
      def address(object) = Kernel.instance_method(:to_s).bind_call(object)[/0x\h+(?=>\z)/]
      def references(object) = Primitive.objects_held_by(object).reject { |part| immediate?(part) }

      def json(object)
        return JSON.generate(Symbol === object ? { type: "SYMBOL", value: object } : object) if immediate?(object)

        type = TYPES.find { |kind| kind === object } || Object
        fields = { address: address(object), type: type.name.upcase, class: address(class_of(object)) }
        fields.update(details(object), references: references(object).map { |part| address(part) })
        JSON.generate(fields.update(memsize: ObjectSpace.memsize_of(object)).compact)
      end

      # Has the block write to what the `output` option stands for.
      def write(output, prefix)
        require "tempfile" if output.nil? || output == :file
        out = case output
              when :file, nil then Tempfile.create([prefix, ".json"])
              when :stdout then STDOUT
              when :string then +""
              when IO then output
              else raise ArgumentError, "wrong output option: #{output.inspect}"
              end
        yield out
        out.flush if IO === out
        out unless output == :stdout
      end

      private

      def details(object)
        case object
        when String
          text = String.new(object)
          { bytesize: text.bytesize, value: (text if text.ascii_only?), encoding: text.encoding.name }
        when Array then { length: Array.instance_method(:size).bind_call(object) }
        when Hash then { size: Hash.instance_method(:size).bind_call(object) }
        when Module then { name: Module.instance_method(:name).bind_call(object) }
        else {}
        end
      end
    end
  end
  private_constant :Description

  %i[
    allocation_class_path allocation_generation allocation_method_id allocation_sourcefile allocation_sourceline
    count_imemo_objects count_objects_size count_symbols count_tdata_objects dump_shapes internal_class_of
    internal_super_of reachable_objects_from_root trace_object_allocations trace_object_allocations_clear
    trace_object_allocations_debug_start trace_object_allocations_start trace_object_allocations_stop
  ].each do |name|
    module_function(define_method(name) { |*| Primitive.refuse("ObjectSpace.#{name}") })
  end

  module_function

  def memsize_of(object)
    return 0 if Description.immediate?(object)

    bytes = case object
            when String then object.bytesize
            when Integer then object.size
            else 0
            end
    24 + bytes + (8 * Primitive.objects_held_by(object).size)
  end

  def memsize_of_all(kind = BasicObject) = ObjectSpace.each_object(kind).sum { |object| ObjectSpace.memsize_of(object) }

  def reachable_objects_from(object)
    return if Description.immediate?(object)

    Set.new.compare_by_identity.add(Description.class_of(object)).merge(Description.references(object)).to_a
  end

  def dump(object, output: :string)
    Description.write(output, "rubyobj") { |out| out << Description.json(object) << "\n" }
  end

  # Without records of allocation, no object is known to be newer than `since`. There are no free slots or shapes.
  def dump_all(output: :file, since: nil, **)
    Primitive.refuse("ObjectSpace.dump_all(since:)") if since
    Description.write(output, "rubyheap") do |out|
      ObjectSpace.each_object(BasicObject) { |object| out << Description.json(object) << "\n" }
    end
  end
end
