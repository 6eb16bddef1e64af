# frozen_string_literal: true

# Assignment to each kind of place, and the order in which its parts run.
LOG = []
def note(value) = (LOG << value; value)
Box = Struct.new(:item)

a = 1
p a + (a = 10) # prints: 11
bump = -> { a += 1 }
p a + bump.() # prints: 21
a = nil
a ||= 3
a &&= a * 2
a **= 2
p a # prints: 36

box = Box.new(1)
p(box.item += 4) # prints: 5
p(nil&.item = note(:skipped)) # prints: nil
p(box&.item ||= 9) # prints: 5

class Grid
  def [](*at) = at.sum
  def []=(*at_and_value)
    LOG << at_and_value
    :ignored
  end
end
grid, at = Grid.new, [1, 2]
p(grid[*at] += 5) # prints: 8
p(grid[7] = :value) # prints: :value
p LOG, at
# prints: [[1, 2, 8], [7, :value]]
# prints: [1, 2]
LOG.clear

note([0])[note(0)], note(box).item = note(:left), note(:right)
p LOG.map(&:class) # prints: [Array, Integer, Box, Symbol, Symbol]

def kept_on_failure
  value = :before
  value = [1, raise("no")] rescue nil
  other = :before
  begin
    other = (note(1) && raise("no"))
  rescue RuntimeError
    other
  end
end
p kept_on_failure # prints: :before

def captured_in_later_turn
  count, change, sums = 1, -> { 0 }, []
  while sums.size < 2
    sums << count + change.()
    change = -> { count = 100; 0 }
  end
  sums
end
p captured_in_later_turn # prints: [1, 1]
