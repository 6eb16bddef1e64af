p [0.1 + 0.2, 1e16, 1e-5, -0.0, 1 / 0.0, 2.0**0.5]
# prints: [0.30000000000000004, 1.0e+16, 1.0e-05, -0.0, Infinity, 1.4142135623730951]
p [-7.5 % 2, 7.5.divmod(2), 2.5.round, 2.5.round(half: :even), 2.675.round(2), 12.34.floor(1), 1e20.to_i]
# prints: [0.5, [3, 1.5], 3, 2, 2.68, 12.3, 100000000000000000000]
p [2**53 + 1 > 2.0**53, 1.0 == 1, 1.0.eql?(1), Float::NAN <=> 1, 0.0.hash == -0.0.hash]
# prints: [true, true, false, nil, true]
p [1.0.next_float, 0.0.prev_float, Float::INFINITY.infinite?, Float::NAN.nan?]
# prints: [1.0000000000000002, -5.0e-324, 1, true]
p [0.75.to_r, 0.1.rationalize, 3.14159.rationalize(0.001)] # prints: [(3/4), (1/10), (201/64)]
p((-4.0)**0.5) # prints: (0.0+2.0i)
Float::NAN.round # raises: FloatDomainError: NaN
1.5.round(half: :odd) # raises: ArgumentError: invalid rounding mode: odd
