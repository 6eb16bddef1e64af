# Fibers pass values and exceptions to each other, and nothing else leaves one.
fiber = Fiber.new { |a, b:| [a, b, Fiber.yield(1, 2)] }
p fiber.resume(:a, b: :b) # prints: [1, 2]
p [fiber.resume(3), fiber.alive?] # prints: [[:a, :b, 3], false]
fiber.resume # raises: FiberError: attempt to resume a terminated fiber
Fiber.yield # raises: FiberError: attempt to yield on a not resumed fiber
Fiber.new { Fiber.current.resume }.resume # raises: FiberError: attempt to resume the current fiber
Fiber.new { raise IOError, "inside" }.resume # raises: IOError: inside
Fiber.new { break }.resume # raises: LocalJumpError: break from proc-closure
def leave = Fiber.new { return }.resume
leave # raises: LocalJumpError: unexpected return
catch(:out) { Fiber.new { throw :out }.resume } # raises: UncaughtThrowError
def deep = deep + 1
Fiber.new { deep }.resume # raises: SystemStackError

fiber = Fiber.new do
  Fiber.yield
rescue => error
  Fiber.yield error.message
ensure
  puts "cleaned"
end
fiber.resume
p fiber.raise("sent") # prints: "sent"
fiber.kill # prints: cleaned

root = Fiber.current
p Fiber.new { Fiber.new { root.transfer(:far) }.transfer }.transfer # prints: :far
foreign = Fiber.new {}
p Thread.new { foreign.resume rescue $!.message }.value # prints: "fiber called across threads"

Fiber[:shared] = Thread.current[:own] = 1
Thread.current.thread_variable_set(:wide, 2)
p Fiber.new { [Fiber[:shared], Thread.current[:own], Thread.current.thread_variable_get(:wide)] }.resume
# prints: [1, nil, 2]
p Array.new(50) { |n| Fiber.new { Fiber.yield([n.to_s]) } }.map(&:resume).last # prints: ["49"]
