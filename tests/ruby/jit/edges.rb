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
def size_of(turn)
  number = -1.9**turn
  (turn % 3 == 0 ? number : nil)&.abs
end
p (0...320).count { size_of(it) != (it % 3 == 0 ? 1.9**it : nil) } # prints: 0
