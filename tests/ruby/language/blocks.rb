# frozen_string_literal: true

# How blocks and lambdas take arguments, keep variables and leave.
def give(*values) = yield(*values)
p(give([1, 2]) { |a| a }) # prints: [1, 2]
p(give([1, 2]) { |a,| a }) # prints: 1
p(give([1, 2]) { |a, b = 5, c = 6| [a, b, c] }) # prints: [1, 2, 6]
p(give([1, 2]) { |a, k: 0| a }) # prints: [1, 2]
p(give([1, 2]) { [_1, _2] }) # prints: [1, 2]
p(give([1, 2]) { it }) # prints: [1, 2]

shadowed = 1
give { |;shadowed| shadowed = 2 }
p shadowed # prints: 1
counters = (1..2).map { |step| total = 0; -> { total += step } }
p [counters[0].(), counters[1].(), counters[1].()] # prints: [1, 2, 4]

def first_even(list) = (list.each { return it if it.even? }; nil)
p first_even([1, 4, 6]) # prints: 4
p -> { [1].each { return :inner }; :outer }.() # prints: :inner
p -> { break :broken }.() # prints: :broken

def orphan = proc { return }
begin
  orphan.call
rescue LocalJumpError => error
  p error.message # prints: "unexpected return"
end

def replaced(&block)
  block = -> { :new }
  [yield, give(&block)]
end
p(replaced { :old }) # prints: [:old, :new]
