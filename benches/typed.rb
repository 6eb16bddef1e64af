# frozen_string_literal: true

# Times typed methods beside their untyped twins, in hot loops. Run it with `vernacular benches/typed.rb`.
Point = Struct.new(:x)

def typed_add(a : Integer, b : Integer) : Integer = (a + b) & 0xffff
def plain_add(a, b) = (a + b) & 0xffff
def typed_mix(point : Point, scale : Float) : Float = (point.x * scale) + 1.0
def plain_mix(point, scale) = (point.x * scale) + 1.0
def typed_size(text : String, extra : Integer?) : Integer = text.bytesize + (extra || 0)
def plain_size(text, extra) = text.bytesize + (extra || 0)

POINTS = Array.new(64) { Point.new(it / 128.0) }
TEXTS = Array.new(64) { "x" * it }
LOOPS = {
  add: "sum = 0; TURNS.times { |i| sum = KIND_add(sum, i) }; sum",
  mix: "sum = 0.0; TURNS.times { |i| sum = KIND_mix(POINTS[i & 63], sum) }; sum",
  size: "sum = 0; TURNS.times { |i| sum += KIND_size(TEXTS[i & 63], i.odd? ? i : nil) }; sum"
}.freeze
TURNS = 5_000_000

def seconds
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  yield
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
end

LOOPS.each do |name, body|
  runs = %w[typed plain].map { |kind| eval("-> { #{body.sub("KIND", kind)} }") }
  typed, plain = Array.new(40) { runs.map { |run| seconds(&run) } }.transpose.map(&:min)
  puts format("%-5s typed %5.2f ms, untyped %5.2f ms, %+.1f%%", name, typed * 1e3, plain * 1e3, (typed / plain - 1) * 100)
end
