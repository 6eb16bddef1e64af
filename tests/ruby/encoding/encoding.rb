# Encodings and their names.

p [Encoding.find("binary"), Encoding.find("sjis"), Encoding::UTF_16]
# prints: [#<Encoding:BINARY (ASCII-8BIT)>, #<Encoding:Windows-31J>, #<Encoding:UTF-16 (dummy)>]
p [Encoding::US_ASCII.names, Encoding.aliases["CP1252"], Encoding.list.size]
# prints: [["US-ASCII", "ASCII", "ANSI_X3.4-1968", "646"], "Windows-1252", 103]
Encoding.find("klingon") # raises: ArgumentError: unknown encoding name - klingon
p [Encoding.compatible?("é", "a".b), Encoding.compatible?("é", "\xff".b), Encoding.compatible?(:a, "é")]
# prints: [#<Encoding:UTF-8>, nil, #<Encoding:UTF-8>]
p %w[UTF-8 EUC-JP Shift_JIS GB18030 UTF-16BE].map { "\xa4\xa2\x81\x30\x81\x30".dup.force_encoding(_1).size }
# prints: [6, 5, 6, 2, 3]
