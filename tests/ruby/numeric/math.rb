p [Math.sqrt(16), Math.cbrt(27), Math.hypot(3, 4), Math.log(8, 2), Math.log2(2**2000), Math.gamma(5)]
# prints: [4.0, 3.0, 5.0, 3.0, 2000.0, 24.0]
p [Math.frexp(8), Math.ldexp(0.5, 4), Math.atan2(0, -1) == Math::PI, Math.lgamma(1)]
# prints: [[0.5, 4], 8.0, true, [0.0, 1]]
Math.sqrt(-1) # raises: Math::DomainError: Numerical argument is out of domain - sqrt
Math.sin("1") # raises: TypeError: can't convert String into Float
