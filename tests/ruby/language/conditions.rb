# frozen_string_literal: true

# if, unless, case, && and ||, and flip-flops.
p((1 if false)) # prints: nil
p((:no unless nil)) # prints: :no
p [nil && 1, 1 && 2, false || nil, 1 || 2] # prints: [nil, 2, nil, 1]

contrary = Object.new
def contrary.! = :negated
p((not contrary)) # prints: :negated

def kind(value)
  small = [1, 2]
  case value
  when *small then :small
  when Integer, Float then :number
  when /^a/, "b" then :word
  when ->(it) { it.nil? } then :nothing
  end
end
p [2, 2.5, "ant", "b", nil, :other].map { kind(_1) } # prints: [:small, :number, :word, :word, :nothing, nil]
p(case when false, nil then 1 when *[nil, 3] then 2 end) # prints: 2

p (1..8).select { |n| true if (n == 2)..(n == 4) } # prints: [2, 3, 4]
p (1..8).select { |n| true if (n % 3 == 0)..(n % 3 == 0) } # prints: [3, 6]
p (1..8).select { |n| true if (n % 3 == 0)...(n % 3 == 0) } # prints: [3, 4, 5, 6]
