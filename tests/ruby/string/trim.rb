# Stripping, chomping and padding.

p [" \t\0a b\n\0".strip, " é ".lstrip, " é ".rstrip, (+"a").strip!] # prints: ["a b", "é ", " é", nil]
p ["xxaxx".strip("x"), "0012".lstrip("0-1")] # prints: ["a", "2"]
"a\xff ".rstrip # raises: Encoding::CompatibilityError: invalid byte sequence in UTF-8
p ["a\r\n".chomp, "a\r".chomp, "a\n\r\n\n".chomp(""), "abc".chomp("bc"), "a\n".chomp(nil)]
# prints: ["a", "a", "a", "a", "a\n"]
p ["a\r\n".chop, "né".chop, "".chop] # prints: ["a", "n", ""]
p "a\n".encode("UTF-16LE").chomp.bytes # prints: [97, 0]
p ["héllo".delete_prefix("hé"), "héllo".delete_suffix("lo"), "é".delete_prefix("\xc3")] # prints: ["llo", "hél", "é"]
p ["é".center(6, "ab"), "é".ljust(3), "é".rjust(4, "ñx"), "long".center(2)] # prints: ["abéaba", "é  ", "ñxñé", "long"]
"a".center(5, "") # raises: ArgumentError: zero width padding
