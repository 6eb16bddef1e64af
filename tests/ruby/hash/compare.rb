# Comparing, hashing and showing.
p [{ a: 1, b: 2 } == { b: 2, a: 1.0 }, { a: 1 }.eql?({ a: 1.0 }), { a: 1, b: 2 }.hash == { b: 2, a: 1 }.hash]
# prints: [true, false, true]
p [{ a: 1 } < { a: 1, b: 2 }, { a: 1 } <= { a: 2 }, { a: 1 } >= { a: 1 }, { a: 1 } > { a: 1 }]
# prints: [true, false, true, false]
p({ a: 1, b?: 2, "c d": 3, "e=": 4, :+ => 5, :@f => 6, É: 7, "g" => 8, nil => {} })
# prints: {a: 1, b?: 2, "c d": 3, "e=": 4, "+": 5, "@f": 6, É: 7, "g" => 8, nil => {}}
h = {}
h[:self] = h
p [h, h == { self: h }, h.hash == { self: h }.hash] # prints: [{self: {...}}, true, true]
