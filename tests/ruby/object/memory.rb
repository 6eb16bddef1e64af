before = GC.count
GC.start
p [GC.count > before, GC.stat(:major_gc_count).positive?] # prints: [true, true]
p [GC.disable, GC.disable, GC.enable, GC.enable] # prints: [false, true, true, false]
GC.stat(:nonsense) # raises: ArgumentError: unknown key: nonsense

GC::Profiler.enable
GC.start
p [GC::Profiler.enabled?, GC::Profiler.result.include?("invokes")] # prints: [true, true]
GC::Profiler.disable
GC::Profiler.clear
p GC::Profiler.total_time # prints: 0.0

kept = "kept".dup
weak = ObjectSpace::WeakMap.new
by_equality = ObjectSpace::WeakKeyMap.new
weak[kept] = by_equality[kept] = 1
finalized = []
note = ->(id) { finalized << id }
50.times do
  weak[Object.new] = by_equality[Object.new] = 2
  ObjectSpace.define_finalizer(Object.new, note)
end
GC.start
p [weak[kept], weak["kept"], by_equality["kept"], by_equality.getkey("kept").equal?(kept)] # prints: [1, nil, 1, true]
p [weak.keys.size < 25, finalized.size > 25] # prints: [true, true]
p [weak.delete(kept), weak.delete(kept) { :absent }, by_equality.delete("kept")] # prints: [1, :absent, 1]
by_equality[1] = 1 # raises: ArgumentError
ObjectSpace.define_finalizer(kept, 1) # raises: ArgumentError: wrong type argument Integer (should be callable)

class Rare; end
rare = [Rare.new, Rare.new]
p ObjectSpace.each_object(Rare).count == rare.size # prints: true

ObjectSpace.define_finalizer(kept, proc { puts "at exit" }) # prints: at exit
