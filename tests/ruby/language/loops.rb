# frozen_string_literal: true

# while, until and for, with break, next and redo.
n = 0
p(while true do break n if (n += 1) > 3 end) # prints: 4
p(until true do end) # prints: nil
begin n += 1 end while false
p n # prints: 5

seen = []
n = 0
while (n += 1) < 5
  next if n == 2
  seen << n
  redo if seen == [1]
end
p seen # prints: [1, 1, 3, 4]

for key, (first, *others) in { a: [1, 2, 3] } do inner = key end
p [key, first, others, inner] # prints: [:a, 1, [2, 3], :a]
p(for n in 1..5 do break n * 10 if n == 3 end) # prints: 30

tries = 0
p [1, 2].map { |item| tries += 1; redo if tries == 1; next item, tries } # prints: [[1, 2], [2, 3]]
p [1, 2].each { break *[] } # prints: []
p(for *all in [[1, 2]] do break all end) # prints: [1, 2]
