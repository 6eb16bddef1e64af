# A stack machine: case on symbols, and pushes and pops.
require "harness"

CODE = [[:push, 0], [:store, 0], [:push, 1], [:store, 1], [:load, 0], [:load, 1], [:dup], [:mul], [:add], [:push, 1009], [:mod],
        [:store, 0], [:load, 1], [:push, 1], [:add], [:dup], [:store, 1], [:push, 40_000], [:jump_if_less, 4], [:load, 0]].freeze

def execute(code)
  stack, slots, at = [], [], -1
  while (instruction = code[at += 1])
    name, operand = instruction
    case name
    when :push then stack << operand
    when :load then stack << slots[operand]
    when :store then slots[operand] = stack.pop
    when :dup then stack << stack.last
    when :add then stack << (stack.pop + stack.pop)
    when :mul then stack << (stack.pop * stack.pop)
    when :mod then stack << stack.pop(2).inject(:%)
    when :jump_if_less then at = operand - 1 if stack.pop > stack.pop
    end
  end
  stack.pop
end

run_benchmark { execute(CODE) }
