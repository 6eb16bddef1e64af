# Results move between machine words and big integers as they need to.
p [4_611_686_018_427_387_903 + 1, -4_611_686_018_427_387_904 - 1] # prints: [4611686018427387904, -4611686018427387905]
p 0.equal?(2**64 - 2**64) # prints: true
p [-7 / 2, -7 % 2, 7.divmod(-2), -7.remainder(2), 7.ceildiv(2)] # prints: [-4, 1, [-4, -1], -1, 4]
p [(10**30).fdiv(10**29), 7.div(2.0), 2**-2, 7.pow(222, 13)] # prints: [10.0, 3, (1/4), 12]
1 / 0 # raises: ZeroDivisionError: divided by 0
1 + nil # raises: TypeError: nil can't be coerced into Integer
1 < "2" # raises: ArgumentError: comparison of Integer with String failed
2**(2**64) # raises: ArgumentError: exponent is too large

# Bits
p [5 & -2, 5 | 2**64, 5 ^ 1, ~5, 1 << 64, -1 >> 100, 8 << -2]
# prints: [4, 18446744073709551621, 4, -6, 18446744073709551616, -1, 2]
p [5[0], -1[200], 0b110100[2, 3], 0b110100[2..4], 0b110100[4..]] # prints: [1, 1, 5, 5, 3]
p [255.bit_length, -256.bit_length, 6.allbits?(2), 6.anybits?(1), 6.nobits?(1)] # prints: [8, 8, true, false, true]
5[..3] # raises: ArgumentError: The beginless range for Integer#[] results in infinity

# Digits and divisors
p [255.to_s(16), -255.to_s(2), (36**20).to_s(36), 1234.digits, 1234.digits(1000)]
# prints: ["ff", "-11111111", "100000000000000000000", [4, 3, 2, 1], [234, 1]]
p [12.gcd(-18), 12.lcm(18), (2**70).gcdlcm(6), Integer.sqrt(10**40 - 1)]
# prints: [6, 36, [2, 3541774862152233910272], 99999999999999999999]
p [1250.round(-2), 1250.round(-2, half: :even), -1251.floor(-1), 1201.ceil(-2), -19.truncate(-1)]
# prints: [1300, 1200, -1260, 1300, -10]
p [65.chr, 200.chr.encoding, 0x20ac.chr("UTF-8")] # prints: ["A", #<Encoding:BINARY (ASCII-8BIT)>, "€"]
1.to_s(37) # raises: ArgumentError: invalid radix 37
256.chr # raises: RangeError: 256 out of char range
0xd800.chr("UTF-8") # raises: RangeError: invalid codepoint 0xD800 in UTF-8
