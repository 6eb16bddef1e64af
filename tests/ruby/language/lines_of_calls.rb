# The line that a call is credited to, where its expression has several. Each `/` stands for a line break.
class Spy
  def method_missing(*)
    $lines << caller_locations(1, 1).first.lineno
    self
  end

  def respond_to_missing?(*) = false
end

def spy = Spy.new

def lines(code)
  $lines = []
  eval(code.tr("/", "\n"), binding, "code", 1)
  $lines
end

p lines("(spy/)[/1/]")                        # prints: [2]
p lines("(spy/)[/1/] =/2")                    # prints: [2]
p lines("(spy/)[/1, 2/] =/2")                 # prints: [2]
p lines("(spy/)./a =/2")                      # prints: [3]
p lines("(spy/)./a +=/2")                     # prints: [1, 1, 1]
p lines("(spy/)&./a &&=/2")                   # prints: [1, 1]
p lines("(spy/)[/1/] +=/2")                   # prints: [1, 1, 1]
p lines("spy/.a/.(/1/)")                      # prints: [2, 1]
p lines("spy.a,/spy.b,/spy[1] =/1, 2, 3")     # prints: [1, 2, 3]
p lines("spy.a,/(spy.b,/spy[1]) =/[1, [2]]")  # prints: [1, 2, 3]

# A few callers are found without walking a deep stack.
def descend(depth) = depth == 0 ? [caller(0, 2), caller(1, 0), caller(9_000, 1)].map { it&.size } : descend(depth - 1)
p descend(1_000) # prints: [2, 0, nil]
