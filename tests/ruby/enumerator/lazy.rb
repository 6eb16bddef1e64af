# Lazy enumerators ask for no more elements than they need.
numbers = (1..).lazy
p numbers.map { _1 * 3 }.select(&:even?).reject { _1 == 12 }.first(3) # prints: [6, 18, 24]
p [numbers.drop(2).take(2).force, numbers.drop_while { _1 < 3 }.take_while { _1 < 5 }.to_a] # prints: [[3, 4], [3, 4]]
p [numbers.flat_map { [_1, -_1] }.first(3), numbers.filter_map { _1 if _1 > 2 }.first, numbers.uniq { _1 / 3 }.first(3)]
# prints: [[1, -1, 2], 3, [1, 3, 6]]
p [numbers.zip(%i[a]).first(2), numbers.with_index(7).first, numbers.grep(3.., &:to_s).first]
# prints: [[[1, :a], [2, nil]], [1, 7], "3"]
p [nil, 1].lazy.compact.to_a # prints: [1]
p [numbers.each_slice(2).map(&:sum).first(2), numbers.chunk_while { |a, _| a.odd? }.first] # prints: [[3, 7], [1, 2]]
p(%w[ab].lazy.grep(/(.)b/) { $1 }.to_a) # prints: ["a"]
p numbers.map(&:succ).take(2) # prints: #<Enumerator::Lazy: #<Enumerator::Lazy: #<Enumerator::Lazy: 1..>:map>:take(2)>
p [numbers.map(&:succ).size, numbers.take(4).drop(1).size, numbers.select(&:odd?).size, numbers.eager.class]
# prints: [Infinity, 3, nil, Enumerator]
asked = []
twice = numbers.map { asked << _1; _1 }.take(2)
p [twice.to_a, twice.to_a, twice.take(0).to_a, asked] # prints: [[1, 2], [1, 2], [], [1, 2, 1, 2]]
p(Enumerator::Lazy.new(1..) { |out, n| out << n << n }.first(3)) # prints: [1, 1, 2]
numbers.map # raises: ArgumentError: tried to call lazy map without a block
numbers.take(-1) # raises: ArgumentError: attempt to take negative size
