# frozen_string_literal: true

# What a block does not share with its method when it runs on another stack.
"main" =~ /main/
fiber = Fiber.new do
  inherited = $~
  "own" =~ /own/
  Fiber.yield inherited
  $&
end
p [fiber.resume, $&, fiber.resume, $&] # prints: [nil, "main", "own", "main"]

def stays
  Thread.new do
    return :left
  rescue LocalJumpError => error
    error.reason
  end.value
end
p stays # prints: :return
