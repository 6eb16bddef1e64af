# Struct.
Point = Struct.new(:x, :y) { def sum = x + y }
point = Point.new(1, 2)
point.x += 10
point[:y] = 3
p [point, point.sum, point["x"], point[-1], point.to_a, point.to_h]
# prints: [#<struct Point x=11, y=3>, 14, 11, 3, [11, 3], {x: 11, y: 3}]
p [Point[1], Point.new(y: 1), Point.members]
# prints: [#<struct Point x=1, y=nil>, #<struct Point x=nil, y=1>, [:x, :y]]
p [point.each_pair.to_a, point.select(&:odd?), point.values_at(0, 0..2), Point.new([5]).dig(:x, 0)]
# prints: [[[:x, 11], [:y, 3]], [11, 3], [11, 11, 3, nil], 5]
Point.new(1, 2, 3) # raises: ArgumentError: struct size differs
Point.new(z: 1) # raises: ArgumentError: unknown keywords: z
point[2] # raises: IndexError: offset 2 too large for struct(size:2)
point[:z] # raises: NameError: no member 'z' in struct
point.dup.freeze.x = 0 # raises: FrozenError: can't modify frozen Point: #<struct Point x=11, y=3>
Struct.new(:a, :a) # raises: ArgumentError: duplicate member: a
p [point == Point.new(11.0, 3), point.eql?(Point.new(11.0, 3)), { point => 1 }[point.dup], point.instance_variables]
# prints: [true, false, 1, []]
p [(point in { x: 11 }), (point in [_, 3]), (point in { z: _ })] # prints: [true, true, false]
Options = Struct.new(:verbose?, keyword_init: true)
p [Options, Options.new(verbose?: true)] # prints: [Options(keyword_init: true), #<struct Options :verbose?=true>]
Options.new(true) # raises: ArgumentError: wrong number of arguments (given 1, expected 0)
point.x = point
p [point, point == point.dup, point.hash == point.dup.hash]
# prints: [#<struct Point x=#<struct Point:...>, y=3>, true, true]
wide = Class.new(Struct.new(*(:a..:z))) { def initialize = super(*1..26) }.new
p [wide.z, wide.sum, wide.size] # prints: [26, 351, 26]
