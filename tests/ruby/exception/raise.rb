def caught
  yield
rescue Exception => e
  e
end

class Refusal < StandardError
  def initialize(details = {}) = super("code #{details.values.join}")
end

raise # raises: RuntimeError
raise "plain" # raises: RuntimeError: plain
raise IOError # raises: IOError: IOError
raise Refusal, code: 2, cause: nil # raises: Refusal: code 2
raise Refusal.new, "changed" # raises: Refusal: changed
raise Object # raises: TypeError: exception class/object expected
raise cause: nil # raises: ArgumentError: only cause is given with no arguments
raise "a", cause: 1 # raises: TypeError: exception object expected

first = caught { raise "first" }
second = caught { raise first rescue raise "second" }
p [second.cause, first.cause] # prints: [#<RuntimeError: first>, nil]
raise first, cause: second # raises: ArgumentError: circular causes

p first.backtrace_locations.take(2).map { [it.lineno, it.label] } # prints: [[20, "block in <main>"], [2, "Object#caught"]]
p caught { raise IOError, "x", "there:1" }.then { [it.backtrace, it.backtrace_locations] } # prints: [["there:1"], nil]
first.set_backtrace([1]) # raises: TypeError

def deep = [caller_locations(0, 2).map(&:base_label), caller(1..1).size, caller(9)]
p deep # prints: [["deep", "<main>"], 1, nil]
caller(-1) # raises: ArgumentError: negative level (-1)

p caught { 1.absent(2) }.then { [it.name, it.receiver, it.args] } # prints: [:absent, 1, [2]]
p KeyError.new("k", key: 1).key # prints: 1
KeyError.new.receiver # raises: ArgumentError: no receiver is available
p SystemExit.new(false, "bye").then { [it.status, it.success?, it.message] } # prints: [1, false, "bye"]
p [IOError.new("a") == IOError.new("a"), IOError.new(""), IOError.new("a\nb")] # prints: [true, IOError, #<IOError:"a\nb">]
