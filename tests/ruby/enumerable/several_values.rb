# An `each` that yields no value, one, or several. Some methods pass them on, and others pack them.
class Rows
  include Enumerable

  def each
    yield
    yield 1
    yield 2, 3
    yield [4, 5]
  end
end
rows = Rows.new
p rows.to_a # prints: [nil, 1, [2, 3], [4, 5]]
p(rows.map { |first| first }) # prints: [nil, 1, 2, [4, 5]]
p(rows.map { |*all| all }) # prints: [[], [1], [2, 3], [[4, 5]]]
p(rows.select { |element| element.is_a?(Array) }) # prints: [[2, 3], [4, 5]]
p [rows.count { |first| first == 2 }, rows.any? { |first| first == 2 }, rows.find { |element| element == [2, 3] }]
# prints: [1, true, [2, 3]]
p [rows.each_with_index.to_a[2], rows.each_entry.to_a[2], rows.take_while { |first| first != 2 }]
# prints: [[[2, 3], 2], [2, 3], [nil, 1]]
p [rows.lazy.map { |first| first }.to_a, rows.lazy.select { true }.map { |first| first }.to_a]
# prints: [[nil, 1, 2, [4, 5]], [nil, 1, 2, [4, 5]]]
p(rows.lazy.drop(2).each { |element| break element }) # prints: [2, 3]

# An Array whose `each` is its own is asked through it.
backwards = Class.new(Array) { def each(&) = reverse_each(&) }[1, 2]
p [backwards.each_with_index.to_a, backwards.inject { |a, b| [a, b] }, backwards.map(&:itself)]
# prints: [[[2, 0], [1, 1]], [2, 1], [1, 2]]
