# Packing and unpacking.

p [[1, -2, 258, 2**32 + 3].pack("Cs>nV"), "\x01\xff\xfe\x01\x02".unpack("Cs>n2")]
# prints: ["\x01\xFF\xFE\x01\x02\x03\x00\x00\x00", [1, -2, 258, nil]]
p [[2**64 - 1, -1].pack("Qq").unpack("Q2"), [1.5, -0.25].pack("gE").unpack("gE")]
# prints: [[18446744073709551615, 18446744073709551615], [1.5, -0.25]]
p [%w[ab ab ab].pack("a3A3Z*"), "a \0b\0c".unpack("A3Z*a*")] # prints: ["ab\x00ab ab\x00", ["a", "b", "c"]]
p [%w[10110 1f2].pack("B*h*"), "\xb0\x1f".unpack("b4H*")] # prints: ["\xB0\xF1\x02", ["0000", "1f"]]
p [[233, 0x1f600].pack("U*"), "é😀".unpack("U*"), [300, 2**70].pack("w*").unpack("w*")]
# prints: ["é😀", [233, 128512], [300, 1180591620717411303424]]
p [["hello"].pack("m"), ["hello"].pack("m0").unpack1("m0"), "aGV sbG8".unpack1("m")]
# prints: ["aGVsbG8=\n", "hello", "hello"]
p [["héllo \n"].pack("M"), ["hello"].pack("u"), ["hello"].pack("u").unpack1("u")]
# prints: ["h=C3=A9llo =\n\n", "%:&5L;&\\`\n", "hello"]
p [[1, 2].pack("C x2 X @4 C # a comment"), "abcd".unpack("x a @0 a", offset: 1)]
# prints: ["\x01\x00\x00\x00\x02", ["c", "a"]]
p [[1].pack("C", buffer: +"a"), ["text"].pack("p").unpack("p")] # prints: ["a\u0001", ["text"]]
[1].pack("CC") # raises: ArgumentError: too few arguments
[1].pack("y") # raises: ArgumentError: unknown pack directive 'y' in 'y'
"a".unpack("x2") # raises: ArgumentError: x outside of string
"aGVsbG8".unpack("m0") # raises: ArgumentError: invalid base64
"\xc0\x80".unpack("U") # raises: ArgumentError: redundant UTF-8 sequence
"12345678".unpack("p") # raises: ArgumentError: no associated pointer
