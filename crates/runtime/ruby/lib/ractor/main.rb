# frozen_string_literal: true

# The main Ractor, and sharing. No other Ractor can start, but libraries prepare for them whether or not one does.
class Ractor
  class Error < StandardError; end
  class IsolationError < Error; end
  class UnsafeError < Error; end
  class MovedError < Error; end
  class RemoteError < Error; end
  class ClosedError < StopIteration; end

  class << self
    attr_reader :main
    alias current main

    def new(*, **) = Primitive.refuse("Ractor.new")
    def receive = Primitive.refuse("Ractor.receive")
    alias recv receive
    def select(*) = Primitive.refuse("Ractor.select")

    def const_missing(name) = %i[Port MovedObject].include?(name) ? Primitive.refuse("Ractor::#{name}") : super

    def main? = true
    def count = 1
    def [](key) = main[key]

    def []=(key, value)
      main[key] = value
    end

    def store_if_absent(key)
      main.instance_exec(key.to_sym) do |name|
        @locals.fetch(name) { @lock.synchronize { @locals.fetch(name) { @locals[name] = yield nil } } }
      end
    end

    def shareable?(object)
      each_part(object) { |part| return false unless Kernel.instance_method(:frozen?).bind_call(part) }
      true
    end

    def make_shareable(object, copy: false)
      object = deep_copy(object, {}.compare_by_identity) if copy
      each_part(object) do |part|
        check_self(part) if Proc === part
        Kernel === part ? part.freeze : Kernel.instance_method(:freeze).bind_call(part)
      end
      object
    end

    def shareable_proc(self: nil, &block) = rebind(block, binding.local_variable_get(:self), false)
    def shareable_lambda(self: nil, &block) = rebind(block, binding.local_variable_get(:self), true)

    private

    # Yields an object and all that it holds, once each, less what is shareable as it is.
    def each_part(object)
      seen = Set.new.compare_by_identity
      pending = [object]
      until pending.empty?
        part = pending.pop
        next if Module === part || Ractor === part || !seen.add?(part)

        yield part
        pending.concat(Primitive.objects_held_by(part))
      end
    end

    def deep_copy(object, copies)
      return copies[object] if copies.key?(object)
      return object if shareable?(object)

      copy = copies[object] = object.clone(freeze: false)
      copied = ->(part) { deep_copy(part, copies) }
      copy.instance_variables.each { |name| copy.instance_variable_set(name, copied[copy.instance_variable_get(name)]) }
      case copy
      when Array, Set then copy.map!(&copied)
      when Hash then copy.transform_values!(&copied).transform_keys!(&copied)
      when Struct then copy.members.each { |name| copy[name] = copied[copy[name]] }
      when Data then copy = copies[object] = copy.with(**copy.to_h.transform_values(&copied))
      when Range then copy = copies[object] = Range.new(copied[copy.begin], copied[copy.end], copy.exclude_end?)
      end
      copy
    end

    def check_self(block)
      return if shareable?(Primitive.self_of_proc(block))

      raise IsolationError, "Proc's self is not shareable: #{block.inspect}"
    end

    def rebind(block, receiver, lambda)
      raise ArgumentError, "tried to create Proc object without a block" unless block
      raise IsolationError, "self should be shareable: #{receiver.inspect}" unless shareable?(receiver)

      Primitive.proc_with_self(block, receiver, lambda).freeze
    end
  end

  def initialize
    @locals = {}
    @lock = Thread::Mutex.new
  end

  def [](key) = @locals[key.to_sym]

  def []=(key, value)
    @locals[key.to_sym] = value
  end

  def name = nil
  def inspect = "#<Ractor:#1 running>"
  alias to_s inspect

  %i[send << join value monitor unmonitor default_port close].each do |name|
    define_method(name) { |*| Primitive.refuse("Ractor##{name}") }
  end

  @main = allocate.tap { |ractor| ractor.__send__(:initialize) }
end
