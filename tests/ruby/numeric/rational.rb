p [Rational(6, -8), Rational("1.25"), Rational(0.5, 3), 1.5r.frozen?] # prints: [(-3/4), (5/4), (1/6), true]
p [1/3r + 1/6r, 2/3r * 3, 1/2r + 0.5, (2/3r)**-2, 7/2r % 1, 1.quo(3)]
# prints: [(1/2), (2/1), 1.0, (9/4), (1/2), (1/3)]
p [(7/2r).round(half: :even), (22/7r).round(2), (-7/2r).floor, (-7/2r).truncate, (1/3r).to_f]
# prints: [4, (157/50), -4, -3, 0.3333333333333333]
p [1/2r == 0.5, 1/2r <=> 1, { 1/2r => :half }[Rational(2, 4)]] # prints: [true, -1, :half]
Rational(1, 0) # raises: ZeroDivisionError: divided by 0
Rational("one") # raises: ArgumentError: invalid value for convert(): "one"
