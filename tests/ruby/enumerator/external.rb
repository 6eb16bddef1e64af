# `next` and its kin.
e = [1, 2].each
p [e.next, e.peek, e.next] # prints: [1, 2, 2]
e.next # raises: StopIteration: iteration reached an end
e.peek # raises: StopIteration: iteration reached an end
p [e.rewind.next, loop { e.next }] # prints: [1, [1, 2]]
[1, 2].each.tap(&:next).dup # raises: TypeError: can't copy execution context
e = Enumerator.new { |out| out.yield(1, 2); out.yield; out.yield([3]) }
p [e.next, e.next_values, e.peek_values, e.next] # prints: [[1, 2], [], [[3]], [3]]
e = [1, 2].map
e.next
e.feed(:fed)
e.feed(:again) # raises: TypeError: feed value already set
e.next
p(loop { e.next }) # prints: [:fed, nil]

# After an exception the iteration starts again.
runs = 0
e = Enumerator.new { |out| out << (runs += 1); raise "broken" }
e.next
e.next # raises: RuntimeError: broken
p e.next # prints: 2
