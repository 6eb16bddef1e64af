# Long copies and slices share their elements. Whatever is done to one, none of the others may change.
CHANGES = [
  ->(a) { a[a.size / 2] = :x }, ->(a) { a << :x }, ->(a) { a.pop; a << :x }, ->(a) { a.shift; a.unshift(:x) },
  ->(a) { a.unshift(:x) }, ->(a) { a.insert(3, :x) }, ->(a) { a.delete_at(3) }, ->(a) { a[1, 2] = %i[x y] },
  ->(a) { a.reverse! }, ->(a) { a.map! { :x } }, ->(a) { a.fill(:x, 2, 3) }, ->(a) { a.clear << :x },
  ->(a) { a.concat(a) }, ->(a) { a.select!(&:odd?) }, ->(a) { a.sort! { _2 <=> _1 } }, ->(a) { a.rotate!(2) },
  ->(a) { a.shift(a.size - 5); a.shift; a[0] = :x }, ->(a) { a.pop(a.size - 5); a.unshift(:x) },
  ->(a) { a.replace([:x]) }, ->(a) { a[a.size + 2] = :x }, ->(a) { a.slice!(2..) << :x; a << :y }
].freeze
PARTS = [:dup, :clone, ->(a) { a.drop(1) }, ->(a) { a.take(200) }, ->(a) { a[50, 200] }, ->(a) { [].replace(a) }].freeze

def unshared(array) = array.map { it }

faults = PARTS.product(CHANGES, [0, 1]).count do |part, change, side|
  pair = [whole = (0...300).to_a, part.to_proc.call(whole)]
  wanted = pair.map { unshared(it) }
  [pair, wanted].each { change.call(it[side]) }
  pair != wanted
end
p faults # prints: 0

# Compiled code must not write through to the original either, whether or not it has met a shared array before.
def mark(array, index) = array[index] = :x
def swap_last(array) = array.tap(&:pop) << :x
original = (0...300).to_a
600.times { |turn| mark(turn < 400 ? unshared(original) : original.dup, turn % 300) }
600.times { |turn| swap_last(turn < 400 ? unshared(original) : original.dup) }
600.times { |turn| original.dup.tap { it[turn % 300] = :x }.tap { it[0] = :y } }
p original == (0...300).to_a # prints: true

def total(list) = list.empty? ? 0 : list.first + total(list.drop(1))
p total(original) # prints: 44850
