class Point
  def initialize
    @x = 1
    @me = self
  end
end

def masked(object) = object.inspect.gsub(/0x\h+/, "0x")

point = Point.new
puts masked(point) # prints: #<Point:0x @x=1, @me=#<Point:0x ...>>
def point.instance_variables_to_inspect = [:@x, :@absent]
puts masked(point) # prints: #<Point:0x @x=1>
p [self, point.class, point.singleton_class.superclass] # prints: [main, Point, Point]

p [point.object_id == point.__id__, point.object_id == point.dup.object_id, 21.object_id] # prints: [true, false, 43]
p point.instance_variables # prints: [:@x, :@me]
p [point <=> point, point <=> 1, point != 1, point.instance_of?(Object)] # prints: [0, nil, true, false]
point.is_a?(1) # raises: TypeError: class or module required

p point.instance_variable_set("@y", 2) # prints: 2
p [point.remove_instance_variable(:@y), point.instance_variable_defined?(:@y)] # prints: [2, false]
point.instance_variable_get(:x) # raises: NameError: 'x' is not allowed as an instance variable name
point.instance_variable_get("@1") # raises: NameError
point.freeze.instance_variable_set(:@x, 2) # raises: FrozenError

class Ghost
  def method_missing(name, *) = name == :boo ? "boo" : super
  def respond_to_missing?(name, _all) = name == :boo

  private def hidden = 1
end
p [Ghost.new.boo, Ghost.new.respond_to?(:boo), Ghost.new.respond_to?(:hidden)] # prints: ["boo", true, false]
Ghost.new.other # raises: NoMethodError: undefined method 'other' for an instance of Ghost
Ghost.new.hidden # raises: NoMethodError: private method 'hidden' called for an instance of Ghost

p [nil & 1, nil | 1, true ^ 1, false ^ nil, nil.to_a, nil.to_s.frozen?] # prints: [false, true, false, false, [], true]
NilClass.new # raises: NoMethodError
