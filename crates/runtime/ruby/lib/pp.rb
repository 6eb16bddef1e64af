# frozen_string_literal: true

require "prettyprint"

# Shows objects as `inspect` does, in lines that fit a width.
class PP < PrettyPrint
  VERSION = "0.6.3"

  class << self
    attr_accessor :sharing_detection

    def width_for(out)
      require "io/console" if IO === out && out.tty?
      columns = out.winsize.last if out.respond_to?(:winsize) && (!(IO === out) || out.tty?)
      (columns&.nonzero? || ENV["COLUMNS"].to_i.nonzero? || 80) - 1
    end

    def pp(object, out = $stdout, width = width_for(out)) = show(new(out, width), object, out) << "\n"
    def singleline_pp(object, out = $stdout) = show(SingleLine.new(out), object, out)
    def mcall(object, owner, name, ...) = owner.instance_method(name).bind_call(object, ...)

    private

    def show(printer, object, out)
      printer.guard_inspect_key { printer.pp(object) }
      printer.flush
      out
    end
  end
  self.sharing_detection = false

  module PPMethods
    # The objects being shown are kept by the fiber, so that a cycle is found through a nested printer too.
    def guard_inspect_key
      outer = Thread.current[:__pp_showing__]
      Thread.current[:__pp_showing__] ||= {}.compare_by_identity
      yield
    ensure
      Thread.current[:__pp_showing__] = outer
    end

    def check_inspect_key(object) = Thread.current[:__pp_showing__]&.key?(object)
    def push_inspect_key(object) = Thread.current[:__pp_showing__][object] = true
    def pop_inspect_key(object) = Thread.current[:__pp_showing__].delete(object)

    def pp(object)
      object = object.__getobj__ if defined?(::Delegator) && ::Delegator === object
      return group { object.pretty_print_cycle(self) } if check_inspect_key(object)

      guard_inspect_key do
        push_inspect_key(object)
        group { pp_any(object) }
      ensure
        pop_inspect_key(object) unless PP.sharing_detection
      end
    end

    def object_group(object, &) = group(1, "#<#{object.class.name}", ">", &)
    def object_address_group(object, &) = group(1, PP.mcall(object, Kernel, :to_s).chomp(">"), ">", &)

    def comma_breakable
      text ","
      breakable
    end

    def seplist(list, separator = nil, iterator = :each)
      started = false
      list.__send__(iterator) do |*values|
        separator ? separator.call : comma_breakable if started
        started = true
        yield(*values, **nil)
      end
    end

    def pp_object(object)
      object_address_group(object) do
        pp_fields(object.pretty_print_instance_variables) do |name|
          PP.mcall(object, Kernel, :instance_variable_get, name)
        end
      end
    end

    # Shows `name=value` for each name. The block gives the value.
    def pp_fields(names)
      seplist(names, -> { text "," }) do |name|
        breakable
        text "#{name}="
        pp_indented(yield(name), "")
      end
    end

    def pp_hash(hash)
      group(1, "{", "}") { seplist(hash, nil, :each_pair) { |key, value| group { pp_hash_pair(key, value) } } }
    end

    def pp_hash_pair(key, value)
      if Symbol === key
        text({ key => 0 }.inspect[1..-4])
      else
        pp key
        text " =>"
      end
      pp_indented(value, " ")
    end

    private

    def pp_any(object)
      return object.pretty_print(self) if PP.mcall(object, Kernel, :respond_to?, :pretty_print)

      text(PP.mcall(object, Kernel, :respond_to?, :inspect) ? object.inspect : PP.mcall(object, Kernel, :to_s))
    end

    def pp_indented(value, separator)
      group(1) do
        breakable separator
        pp value
      end
    end
  end
  include PPMethods

  class SingleLine < PrettyPrint::SingleLine
    include PPMethods
  end

  module ObjectMixin
    def pretty_print(printer)
      plain = PP.mcall(self, Kernel, :respond_to?, :inspect) &&
              PP.mcall(self, Kernel, :method, :inspect).owner == Kernel
      plain ? printer.pp_object(self) : printer.text(inspect)
    end

    def pretty_print_cycle(printer)
      printer.object_address_group(self) do
        printer.breakable
        printer.text "..."
      end
    end

    def pretty_print_instance_variables
      chosen = instance_variables_to_inspect if respond_to?(:instance_variables_to_inspect, true)
      (chosen || instance_variables).sort
    end

    def pretty_print_inspect
      if PP.mcall(self, Kernel, :method, :pretty_print).owner == ObjectMixin
        raise "pretty_print is not overridden for #{self.class}"
      end

      PP.singleline_pp(self, +"")
    end
  end
end

Object.include(PP::ObjectMixin)
require "pp/builtins"

module Kernel
  def pretty_inspect = PP.pp(self, +"")

  remove_method :pp
  singleton_class.remove_method :pp

  def pp(*objects)
    objects.each { |object| PP.pp(object) }
    objects.size > 1 ? objects : objects.first
  end
  module_function :pp
end
