# Adding, removing and showing members.
set = Set[1, "a"]
p [set.add?(1), set.add?(2), set.delete?(9), set.include?("a"), set === 2, set.size, set.to_a[1].frozen?]
# prints: [nil, Set[1, "a", 2], nil, true, true, 3, true]
p [Set.new(1..3) { _1 / 2 }, Set.new, set.dup.merge([3], 4..5).subtract([1]), set.dup.replace([0]), set.join("-")]
# prints: [Set[0, 1], Set[], Set["a", 2, 3, 4, 5], Set[0], "1-a-2"]
p [Set[1, 2].select!(&:odd?), Set[1].reject!(&:even?), Set[1, 2].map! { 0 }, set.map(&:to_s)]
# prints: [Set[1], nil, Set[0], ["1", "a", "2"]]
Set.new(1) # raises: ArgumentError: value must be enumerable
set.each { set << :new } # raises: RuntimeError: can't add a new item into set during iteration
Set[1].freeze << 2 # raises: FrozenError: can't modify frozen Set: Set[1]
p Set.new.compare_by_identity.merge(["a".dup, "a".dup]).size # prints: 2
looped = Set[1]
p looped << looped # prints: Set[1, Set[...]]
looped.flatten # raises: ArgumentError: tried to flatten recursive Set
class Lowercase < Set
  def add(text) = super(text.downcase)
end
p Lowercase["A", "a"] | ["B"] # prints: #<Lowercase: {"a", "b"}>
