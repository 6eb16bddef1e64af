# Enumerators of methods and of blocks.
p [[1].each, [1].each_slice(2), { a: 1 }.select]
# prints: [#<Enumerator: [1]:each>, #<Enumerator: [1]:each_slice(2)>, #<Enumerator: {a: 1}:select>]
p 1.to_enum(:step, 5, by: 2) # prints: #<Enumerator: 1:step(5, by: 2)>
p [[1, 2].each.size, [1].to_enum.size, [1].to_enum(:first, 3) { |count| count + 1 }.size] # prints: [2, nil, 4]
p [%w[a b].each.with_index(5).to_a, %w[a].each_with_index.map { |text, index| text * index }]
# prints: [[["a", 5], ["b", 6]], [""]]
p([1, 2].each.with_object([]) { |n, all| all << -n }) # prints: [-1, -2]
fibonacci = Enumerator.new(-> { Float::INFINITY }) do |out|
  a, b = 0, 1
  loop { out << a; a, b = b, a + b }
end
p [fibonacci.take(7), fibonacci.size, fibonacci.each_cons(2).first, fibonacci.find { _1 > 50 }]
# prints: [[0, 1, 1, 2, 3, 5, 8], Infinity, [0, 1], 55]
p(Enumerator.new { |out, extra| [1, extra].each(&out) }.each(2).to_a) # prints: [1, 2]
p [Enumerator.produce(1) { _1 * 2 }.take(4), Enumerator.produce(2) { _1 > 0 ? _1 - 1 : raise(StopIteration) }.to_a]
# prints: [[1, 2, 4, 8], [2, 1, 0]]
chain = [1].each + (2..3)
p [chain, chain.to_a, chain.size, chain.with_index.to_a]
# prints: [#<Enumerator::Chain: [#<Enumerator: [1]:each>, 2..3]>, [1, 2, 3], 3, [[1, 0], [2, 1], [3, 2]]]
product = Enumerator.product(1..2, %i[a b])
p [product, product.to_a, product.size]
# prints: [#<Enumerator::Product: [1..2, [:a, :b]]>, [[1, :a], [1, :b], [2, :a], [2, :b]], 4]
p [1, 2, 4].chunk.with_index { |n, index| n - index }.to_a # prints: [[1, [1, 2]], [2, [4]]]
Enumerator.new # raises: ArgumentError: tried to create Proc object without a block
Enumerator.allocate.each { 0 } # raises: ArgumentError: uninitialized enumerator
