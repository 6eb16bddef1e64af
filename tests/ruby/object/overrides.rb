# What the core library asks of a program's own methods, and what it leaves alone.

class Twin
  def initialize(other) = @other = other
  def hash = @other.hash
  def eql?(other) = @other.eql?(other)
end
p [1, "text", :name, 1.5, 2**70, nil].all? { |key| [key].hash == [Twin.new(key)].hash } # prints: true
p (1..20).to_h { [_1, _1] }[Twin.new(7)] # prints: 7

class Noted < StandardError
  attr_reader :note

  def set_backtrace(lines)
    @note = lines.first[/'.*'/]
    super
  end
end
begin
  raise Noted
rescue Noted => e
  p [e.note, e.backtrace.size, e.backtrace_locations.size] # prints: ["'<main>'", 1, 1]
end

class Bare < BasicObject
  include ::Enumerable
end
Bare.new.slice_when # raises: ArgumentError

class Array
  alias gather map
end
puts [1].collect.inspect, [1].filter.inspect, { a: 1 }.each_pair.inspect, [1].gather.inspect
# prints: #<Enumerator: [1]:collect>
# prints: #<Enumerator: [1]:filter>
# prints: #<Enumerator: {a: 1}:each_pair>
# prints: #<Enumerator: [1]:map>
