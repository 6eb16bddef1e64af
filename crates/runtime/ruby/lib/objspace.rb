# frozen_string_literal: true

# Looking into the heap. Sizes are worked out from what an object holds, and are hints, as they are in CRuby.
module ObjectSpace
  class_of = Kernel.instance_method(:class)
  is_immediate = lambda do |object|
    case object
    when nil, true, false, Symbol, Float then true
    when Integer then object.bit_length < 63
    end
  end

  define_method(:memsize_of) do |object|
    next 0 if is_immediate.call(object)

    bytes = case object
            when String then object.bytesize
            when Integer then object.size
            else 0
            end
    24 + bytes + (8 * Primitive.objects_held_by(object).size)
  end

  define_method(:reachable_objects_from) do |object|
    next if is_immediate.call(object)

    [class_of.bind_call(object), *Primitive.objects_held_by(object).reject(&is_immediate)].uniq(&:__id__)
  end
  module_function :memsize_of, :reachable_objects_from

  %i[
    allocation_class_path allocation_generation allocation_method_id allocation_sourcefile allocation_sourceline
    count_imemo_objects count_objects_size count_symbols count_tdata_objects dump dump_all dump_shapes
    internal_class_of internal_super_of reachable_objects_from_root trace_object_allocations
    trace_object_allocations_clear trace_object_allocations_debug_start trace_object_allocations_start
    trace_object_allocations_stop
  ].each do |name|
    module_function(define_method(name) { |*| Primitive.refuse("ObjectSpace.#{name}") })
  end

  module_function

  def memsize_of_all(kind = BasicObject) = ObjectSpace.each_object(kind).sum { |object| ObjectSpace.memsize_of(object) }
end
