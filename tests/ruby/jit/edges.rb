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

# A square is a product, which for these numbers is not what the C library's power gives.
roots = [238, 59.5].map { Math.sqrt(it) }
def square(number) = number**2
5.times { power(1.5, 3) + square(1.5) }
p Array.new(5) { roots.flat_map { [square(it), power(it, 2)] } }.uniq # prints: [[237.99999999999997, 237.99999999999997, 59.49999999999999, 59.49999999999999]]

# A block that has become a Proc may still break while its call is under way.
def keep(wanted, &block) = wanted ? (@kept = block).call : yield
def break_from_kept(turn)
  @other = proc { turn } if turn == 3
  keep(turn % 9 == 8) { break turn }
end
p (0...40).sum { break_from_kept(it) } # prints: 780
