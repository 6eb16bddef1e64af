# frozen_string_literal: true

require "json"

class Point
  def to_json(*) = { x: 1 }.to_json(*)
end

puts JSON.generate({ a: [1, 2.0, nil, :b, "\"\e"], 3 => Point.new, c: 1..2 })
# prints: {"a":[1,2.0,null,"b","\"\u001b"],"3":{"x":1},"c":"1..2"}
puts JSON.generate([1e15, 1e14, 1.5e-7, 1e-10, -0.0, 2**70])
# prints: [1e+15,100000000000000.0,0.00000015,1e-10,-0.0,1180591620717411303424]
puts JSON.generate("\u00e9/\u{1f600}", ascii_only: true, script_safe: true) # prints: "\u00e9\/\ud83d\ude00"
puts JSON.pretty_generate({ a: [], b: {}, c: [Point.new] })
# prints: {
# prints:   "a": [],
# prints:   "b": {},
# prints:   "c": [
# prints:     {
# prints:       "x": 1
# prints:     }
# prints:   ]
# prints: }
puts JSON.dump(Float::NAN), [JSON::Fragment.new("{ }")].to_json, nil.to_json
# prints: NaN
# prints: [{ }]
# prints: null
puts JSON::Coder.new { |object| object.to_a }.dump([1..3]) # prints: [[1,2,3]]
p JSON::State.new(indent: " ").to_h.values_at(:indent, :max_nesting) # prints: [" ", 100]
random = Random.new(1)
texts = Array.new(200) { Array.new(8) { random.rand(0x300) }.pack("U*") }
numbers = Array.new(200) { (random.rand - 0.5) * (10.0**random.rand(-30..30)) }
p JSON.parse(JSON.generate([texts, numbers])) == [texts, numbers] # prints: true
JSON.generate(Float::NAN) # raises: JSON::GeneratorError: NaN not allowed in JSON
JSON.generate("\xff") # raises: JSON::GeneratorError: source sequence is illegal/malformed utf-8
JSON.generate(1..2, strict: true) # raises: JSON::GeneratorError: Range not allowed in JSON
JSON.generate([].tap { it << it }) # raises: JSON::NestingError
JSON.dump([[1]], 1) # raises: ArgumentError: exceed depth limit

careless = Object.new
def careless.to_json(state) = (state.depth += 1).to_s
p JSON.pretty_generate([careless, careless]) # prints: "[\n  2,\n  2\n]"
