# Each method is compiled for ordinary arguments, and then meets one at the edge of its fast path.
def power(base, exponent) = base**exponent
5.times { power(2, 0.5) }
p power(0, Float::NAN)  # prints: 0.0
p power(1, Float::NAN)  # prints: 1.0
p power(-4, 0.5)        # prints: (0.0+2.0i)

def first_three(list) = (a, b, c = list; [a, b, c])
lists = [[1, 2, 3], [1, 2], [], [1], (1..200).to_a.drop(1), 7, nil]
5.times { first_three(lists.first) }
p Array.new(9) { lists.map { first_three(it).join("-") } }.uniq # prints: [["1-2-3", "1-2-", "--", "1--", "2-3-4", "7--", "--"]]

# A float that has met nil may be immediate or not.
def size_of(base, wanted) = (wanted ? base * 2.0 : nil)&.abs
9.times { size_of(-1.5, it.odd?) }
p [size_of(-1e200, true), size_of(-1.5, true), size_of(-0.0, true)] # prints: [2.0e+200, 3.0, 0.0]
