# sprintf.

p format("%5d|%-5d|%+05d|% d|%.3d", 1, 2, 3, 4, -5) # prints: "    1|2    |+0003| 4|-005"
p format("%x|%#o|%#b|%08b|%+x|%#X", -255, 8, 5, -5, -255, 2**70)
# prints: "..f01|010|0b101|..111011|-ff|0X400000000000000000"
p format("%.2f|%10.3e|%g|%g|%#.3g|%a", 2.675, 12_345.678, 1e-5, 100_000.0, 1.0, 0.75)
# prints: "2.68| 1.235e+04|1e-05|100000|1.00|0x1.8p-1"
p format("%.20f|%.3f|%05f|%+f", 2**70, Rational(2, 3), Float::INFINITY, Float::NAN)
# prints: "1180591620717411303424.00000000000000000000|0.667|  Inf|+NaN"
p format("%-4s|%4.2s|%p|%c%c|%%", "é", "ñandú", nil, 233, "xy") # prints: "é   |  ña|nil|éx|%"
p [format("%2$s %1$s", "a", "b"), format("%*d|%-*d|", 3, 1, 3, 2)] # prints: ["b a", "  1|2  |"]
p [format("%<n>03d %{s}", n: 7, s: :x), "%s and %s" % %w[a b], "%d" % "0x1f"] # prints: ["007 x", "a and b", "31"]
format("%d %d", 1) # raises: ArgumentError: too few arguments
format("%1$d %d", 1) # raises: ArgumentError: unnumbered(1) mixed with numbered
format("%{a}", b: 1) # raises: KeyError: key{a} not found
format("%y", 1) # raises: ArgumentError: malformed format string - %y
format("100%") # raises: ArgumentError: incomplete format specifier; use %% (double %) instead
format("%d", "x") # raises: ArgumentError: invalid value for Integer(): "x"
