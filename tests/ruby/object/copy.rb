class Sheep
  attr_accessor :wool

  def initialize_copy(original)
    @wool = original.wool.dup
  end
end

dolly = Sheep.new
dolly.wool = ["white"]
dolly.extend(Comparable)
def dolly.name = "Dolly"
dolly.freeze

twin = dolly.dup
p [twin.wool, twin.wool.equal?(dolly.wool), twin.frozen?, twin.respond_to?(:name)] # prints: [["white"], false, false, false]
twin = dolly.clone
p [twin.frozen?, twin.name, twin.is_a?(Comparable)] # prints: [true, "Dolly", true]
p [dolly.clone(freeze: false).frozen?, Sheep.new.clone(freeze: true).frozen?] # prints: [false, true]
dolly.clone(freeze: 1) # raises: ArgumentError: unexpected value for freeze: Integer
p [1.dup, :a.clone, nil.dup, 2.5.clone] # prints: [1, :a, nil, 2.5]
1.clone(freeze: false) # raises: ArgumentError: can't unfreeze Integer

wide = Object.new
70.times { wide.instance_variable_set("@v#{it}", it.to_s) }
[dolly, wide].each(&:object_id)
p [wide.dup.instance_variable_get(:@v69), dolly.dup.object_id == dolly.object_id] # prints: ["69", false]

class Flock
  SIZE = 3
  def self.kind = :sheep
  def size = SIZE
end
copy = Flock.dup
copy.const_set(:EXTRA, 1)
p [copy.name, copy.kind, copy.new.size, Flock.const_defined?(:EXTRA)] # prints: [nil, :sheep, 3, false]
BasicObject.dup # raises: TypeError: can't copy the root class
dolly.singleton_class.clone # raises: TypeError: can't copy singleton class
