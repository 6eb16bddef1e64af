# frozen_string_literal: true

# Runs a loop for a long time, and fails if the process's memory grows.
#
#   vernacular tests/soak.rb allocating|defining [SECONDS] [STEP...]
#
# Naming steps runs only those, which tells where a leak is.

require "json"

Point = Struct.new(:x, :y)
KEPT = Array.new(20_000)

# Calls the block often enough for the JIT to compile what it calls.
def heat(&) = 600.times(&)

LOOPS = {
  "allocating" => {
    strings: ->(n) { 200.times { ("item #{n} #{it} " * (it % 20)).upcase.split.join("-") } },
    collections: ->(n) { (1..300).map { [it, n] }.to_h.group_by { |key, _| key % 7 }.values.flatten.to_set },
    # These live long enough to become old, and then die.
    survivors: ->(n) { 200.times { KEPT[(n * 200 + it) % KEPT.size] = Point.new("x" * (it % 300), [n] * (it % 40)) } },
    large: ->(n) { ["x" * (10_000 + n * 7919 % 1_000_000), Array.new(n * 613 % 50_000)] },
    numbers: ->(n) { 50.times { (3**(200 + it) + n).to_r / 7 + 1e200 * it } },
    symbols: ->(n) { 200.times { "name_#{n}_#{it}".to_sym.then { |name| [name.name, name.to_proc, respond_to?(name)] } } },
    closures: ->(n) { 100.times.map { |i| -> { binding.local_variable_get(:i) + n } }.sum(&:call) },
    regexps: ->(n) { "key#{n} = value " * 20 =~ /key#{n}\s*=\s*(\w+)/ },
    exceptions: ->(n) { 20.times { Integer("x#{n}") rescue $!.backtrace } },
    fibers: ->(n) { [Fiber.new { Fiber.yield("x#{n}") }.resume, [n, n].each.next, Thread.new { n.to_s }.value] },
    formats: ->(n) { Marshal.load(Marshal.dump(JSON.parse(%({"key#{n}": [1, 2.5, "a"]}), symbolize_names: true))) },
    streams: ->(n) { IO.pipe { |reader, writer| writer.puts(n) || reader.gets } }
  },
  "defining" => {
    redefinitions: lambda do |n|
      Point.class_eval("def moved(by) = x + by + #{n}; def twice(by) = moved(by) + moved(by)")
      point = Point.new(1, 2)
      heat { point.twice(it) }
    end,
    blocks: lambda do |n|
      Point.define_method(:scaled) { |by| x * by + n }
      point = Point.new(1, 2)
      heat { point.scaled(it) }
    end,
    fresh_names: lambda do |n|
      Point.class_eval("def value_#{n}(by) = y + by")
      eval("point = Point.new(1, 2); heat { point.value_#{n}(it) }")
      Point.remove_method("value_#{n}")
    end,
    classes: lambda do |n|
      mixin = Module.new { define_method(:area) { super() + n } }
      shape = Class.new(Class.new(Point) { def area = x * y }) { include mixin }.new(2, 3)
      heat { shape.area }
    end,
    singletons: lambda do |n|
      object = Object.new
      object.instance_eval("def half(of) = of / 2 + #{n}")
      object.extend(Comparable)
      heat { object.half(it) }
    end,
    constants: lambda do |n|
      eval("class Model#{n} < Point; STEP = #{n}; def next = x + STEP; end")
      eval("model = Model#{n}.new(1, 2); heat { model.next }")
      Object.send(:remove_const, "Model#{n}")
    end,
    evals: ->(n) { eval("sum#{n} = 0; i = 0; (sum#{n} += i * #{n}; i += 1) while i < 2000; :done_#{n}") }
  }
}.freeze

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
def resident_mib = Integer(`ps -o rss= -p #{Process.pid}`) / 1024.0

name, seconds, *chosen = ARGV
steps = LOOPS.fetch(name) { abort "usage: soak.rb #{LOOPS.keys.join("|")} [SECONDS] [STEP...]" }
steps = chosen.empty? ? steps.values : steps.fetch_values(*chosen.map(&:to_sym))
pause = Float(seconds || 600) / 120
turns = 0

peaks = Array.new(6) do
  samples = Array.new(20) do
    due = now + pause
    steps.each { it.call(turns) }.then { turns += 1 } while now < due
    resident_mib
  end
  samples.max.tap { puts format("%10d turns, at most %6.1f MiB", turns, it) }
end

# Memory rises and falls between collections, so the peaks of the first and last thirds are compared.
early, late = peaks.first(2).max, peaks.last(2).max
abort format("memory grew from %.1f to %.1f MiB", early, late) if late > early * 1.1 + 4
puts "steady"
