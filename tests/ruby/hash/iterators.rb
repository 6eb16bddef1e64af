# Iterating, filtering and merging.
h = { a: 1, b: 2, c: nil }
p [h.map { |key, value| [value, key] }, h.each_key.to_a, h.each_value.size, h.dup.each.next]
# prints: [[[1, :a], [2, :b], [nil, :c]], [:a, :b, :c], 3, [:a, 1]]
p h.map(&->(key, _value) { key }) # prints: [:a, :b, :c]
h.each(&->(key, _value) { key }) # raises: ArgumentError: wrong number of arguments (given 1, expected 2)
p [h.select { |_, value| value }, h.reject { |key| key == :a }, h.compact, h.any? { |_, value| value == 2 }]
# prints: [{a: 1, b: 2}, {b: 2, c: nil}, {a: 1, b: 2}, true]
p [h.transform_values(&:to_i), h.transform_keys({ a: :x }, &:to_s), h.invert]
# prints: [{a: 1, b: 2, c: 0}, {x: 1, "b" => 2, "c" => nil}, {1 => :a, 2 => :b, nil => :c}]
p [{ 1 => :a, 2 => :b }.transform_keys!(&:succ), h.to_h { |key, _| [key, 0] }]
# prints: [{2 => :a, 3 => :b}, {a: 0, b: 0, c: 0}]
p [{ a: 1 }.merge({ a: 2 }, { b: 3 }), { a: 1 }.merge!({ a: 2 }) { |_, old, new| old + new }]
# prints: [{a: 2, b: 3}, {a: 3}]
h.each { h[:new] = 1 } # raises: RuntimeError: can't add a new key into hash during iteration
h.each { h.rehash } # raises: RuntimeError: rehash during iteration
h[:d] = 4
p(h.each_key { |key| h.delete(key == :a ? :b : :d) }) # prints: {a: 1, c: nil}
p(h.each { h.clear }) # prints: {}
