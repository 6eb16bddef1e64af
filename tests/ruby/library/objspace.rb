# Sizes of objects, what they hold, and how many have been made.

require "objspace"

p [nil, 1, :name].map { ObjectSpace.memsize_of(_1) } # prints: [0, 0, 0]
p ObjectSpace.memsize_of("x" * 5000).between?(5000, 6000) # prints: true
p ObjectSpace.reachable_objects_from(["a", 1]).sort_by(&:to_s) # prints: [Array, "a"]
p ObjectSpace.reachable_objects_from(1) # prints: nil

before = GC.stat(:total_allocated_objects)
kept = Array.new(500) { |index| Object.new.tap { GC.start if index == 250 } }
p (GC.stat(:total_allocated_objects) - before).between?(kept.size, kept.size + 100) # prints: true

require "json"
p JSON.parse(ObjectSpace.dump(+"text")).values_at("type", "value", "bytesize") # prints: ["STRING", "text", 4]
p JSON.parse(ObjectSpace.dump([kept, 1]))["references"] == [JSON.parse(ObjectSpace.dump(kept))["address"]] # prints: true
ObjectSpace.dump(1, output: :printer) # raises: ArgumentError: wrong output option: :printer
