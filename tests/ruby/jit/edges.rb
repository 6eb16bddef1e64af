# Each method is compiled for ordinary arguments, and then meets one at the edge of its fast path.
def power(base, exponent) = base**exponent
5.times { power(2, 0.5) }
p power(0, Float::NAN)  # prints: 0.0
p power(1, Float::NAN)  # prints: 1.0
p power(-4, 0.5)        # prints: (0.0+2.0i)
