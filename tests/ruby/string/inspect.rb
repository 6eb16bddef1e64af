# Strings as literals.

p "a\"\\\#{\#$#x\e\0\x7fé\xff" # prints: "a\"\\\#{\#$#x\e\u0000\u007Fé\xFF"
p ["é".b, "é".encode("UTF-16LE"), "あ".encode("EUC-JP"), "\u{10ffff}"]
# prints: ["\xC3\xA9", "\u00E9", "\x{A4A2}", "\u{10FFFF}"]
puts "é😀\xff\n".dump, "a".encode("UTF-16BE").dump
# prints: "\u00E9\u{1F600}\xFF\n"
# prints: "\x00a".dup.force_encoding("UTF-16BE")
p ["é😀\n".dump.undump, "a".encode("UTF-16BE").dump.undump.encoding] # prints: ["é😀\n", #<Encoding:UTF-16BE>]
'"\\u00e9\\xff"'.undump # raises: RuntimeError: hex escape and Unicode escape are mixed
"plain".undump # raises: RuntimeError
