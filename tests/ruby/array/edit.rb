# Changing an array in place.
a = [1, 2, 3]
a[5] = 6
p a # prints: [1, 2, 3, nil, nil, 6]
a[1, 3] = :x
p a # prints: [1, :x, nil, 6]
a[0..0] = a
p a # prints: [1, :x, nil, 6, :x, nil, 6]
a[-20] = 0 # raises: IndexError: index -20 too small for array; minimum: -7
a[0, -1] = 0 # raises: IndexError: negative length (-1)
a[-20..1] = 0 # raises: RangeError: -20..1 out of range
p [[1, 2].insert(-2, :a, :b), [1].insert(3, :c), [1].unshift(2, 3), [1].push(2, 3)]
# prints: [[1, :a, :b, 2], [1, nil, nil, :c], [2, 3, 1], [1, 2, 3]]
a = [1, 2]
p a.concat(a, a) # prints: [1, 2, 1, 2, 1, 2]
p [a.pop(2), a.shift(1), a.delete_at(-1), a.slice!(0..0), a.delete(5) { :absent }, a]
# prints: [[1, 2], [1], 2, [2], :absent, [1]]
p [[1, 2, 3].fill(0, 1), [1].fill(0, 2, 2), [1, 2, 3].fill(1..) { |index| -index }]
# prints: [[1, 0, 0], [1, nil, 0, 0], [1, -1, -2]]
p [[1, nil].compact!, [1].compact!, [1, 2].select!(&:odd?), [1].reject!(&:even?), [1, 2].delete_if(&:odd?)]
# prints: [[1], nil, [1], nil, [2]]
[1].freeze << 2 # raises: FrozenError: can't modify frozen Array: [1]
[].freeze.clear # raises: FrozenError: can't modify frozen Array: []

# What was judged before the block raised has gone, and the rest stays.
a = [1, 2, 3, 4, 5]
a.reject! { |n| n == 4 ? raise("stop") : n.odd? } # raises: RuntimeError: stop
p a # prints: [2, 4, 5]

# A seeded walk over a double-ended queue agrees with a model made of a hash.
random = Random.new(7)
queue = []
model = {}
head = tail = 0
agreed = 3000.times.all? do |n|
  case random.rand(5)
  when 0, 1 then queue.push(model[(tail += 1) - 1] = n.to_s)
  when 2 then queue.unshift(model[head -= 1] = n.to_s)
  when 3 then head == tail || queue.shift == model.delete((head += 1) - 1)
  else head == tail || queue.pop == model.delete(tail -= 1)
  end
end
p agreed && queue == model.values_at(*head...tail) # prints: true
