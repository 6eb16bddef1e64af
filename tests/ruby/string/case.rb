# Changing case, and normalising.

p ["straße".upcase, "ÉCOLE".downcase, "ǆungla".capitalize, "ﬁn".capitalize, "aÉ".swapcase]
# prints: ["STRASSE", "école", "ǅungla", "Fin", "Aé"]
p ["éa".upcase(:ascii), "Iıİi".swapcase(:turkic), "ẞΣ".downcase(:fold)] # prints: ["éA", "ıIiİ", "ssσ"]
p ["é".encode("ISO-8859-1").upcase.bytes, "é".encode("UTF-16BE").upcase.bytes] # prints: [[201], [0, 201]]
p((+"ABC").upcase!) # prints: nil
"a".upcase(:fold) # raises: ArgumentError: option :fold only allowed for downcasing
"\xff".upcase # raises: ArgumentError: input string invalid
p ["é".unicode_normalize(:nfd).codepoints, "ﬁ".unicode_normalize(:nfkc), "e\u0301".unicode_normalized?]
# prints: [[101, 769], "fi", false]
"a".unicode_normalize(:nfx) # raises: ArgumentError: Invalid normalization form nfx.
