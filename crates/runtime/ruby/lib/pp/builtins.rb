# frozen_string_literal: true

# How `pp` lays out the built-in classes.

class Array
  def pretty_print(printer) = printer.group(1, "[", "]") { printer.seplist(self) { |element| printer.pp(element) } }
  def pretty_print_cycle(printer) = printer.text(empty? ? "[]" : "[...]")
end

class Hash
  def pretty_print(printer) = printer.pp_hash(self)
  def pretty_print_cycle(printer) = printer.text(empty? ? "{}" : "{...}")
end

class Set
  def pretty_print(printer)
    printer.group(1, "#{self.class.name}[", "]") { printer.seplist(self) { |element| printer.pp(element) } }
  end

  def pretty_print_cycle(printer) = printer.text("#{self.class.name}[#{"..." unless empty?}]")
end

class << ENV
  def pretty_print(printer) = printer.pp_hash(to_h.sort.to_h)
end

class Struct
  def pretty_print(printer)
    printer.group(1, "#<struct #{PP.mcall(self, Kernel, :class).name}", ">") do
      printer.pp_fields(PP.mcall(self, Struct, :members)) { |name| self[name] }
    end
  end

  def pretty_print_cycle(printer) = printer.text("#<struct #{PP.mcall(self, Kernel, :class).name}:...>")
end

class Data
  def pretty_print(printer)
    fields = PP.mcall(self, Data, :to_h)
    printer.group(1, ["#<data", *PP.mcall(self, Kernel, :class).name].join(" "), ">") do
      printer.pp_fields(fields.keys) { |name| fields[name] }
    end
  end

  def pretty_print_cycle(printer) = printer.text("#<data #{PP.mcall(self, Kernel, :class).name}:...>")
end

class Range
  def pretty_print(printer)
    printer.pp(self.begin) unless self.begin.nil? && !self.end.nil?
    printer.breakable ""
    printer.text(exclude_end? ? "..." : "..")
    printer.breakable ""
    printer.pp(self.end) unless self.end.nil? && !self.begin.nil?
  end
end

class String
  def pretty_print(printer)
    parts = lines
    return printer.text(inspect) if parts.size < 2

    plus = lambda do
      printer.text " +"
      printer.breakable
    end
    printer.group { printer.seplist(parts, plus) { |line| printer.pp(line) } }
  end
end

class MatchData
  def pretty_print(printer)
    labels = regexp.named_captures.flat_map { |name, numbers| numbers.product([name]) }.to_h
    printer.object_group(self) do
      to_a.each_with_index do |capture, number|
        printer.breakable
        printer.text "#{labels.fetch(number, number)}:" if number > 0
        printer.pp capture
      end
    end
  end
end

[Numeric, Symbol, FalseClass, TrueClass, NilClass, Module].each do |owner|
  owner.define_method(:pretty_print_cycle) { |printer| printer.text(inspect) }
end
