# Bytes, characters, lines and runs of strings.

p ["é\xffa".chars, "éa".bytes, "éa".codepoints] # prints: [["é", "\xFF", "a"], [195, 169, 97], [233, 97]]
"\xff".codepoints # raises: ArgumentError: invalid byte sequence in UTF-8
p "e\u0301🇫🇷\r\n".grapheme_clusters.map(&:size) # prints: [2, 2, 2]
p ["éa".each_char.size, "éa".each_byte.to_a, "éa".each_codepoint.next] # prints: [2, [195, 169, 97], 233]
text = +"abc"
seen = []
text.each_char { seen << _1 && text.clear }
p seen # prints: ["a", "b", "c"]
p ["a\nb\r\nc".lines, "a\nb\r\nc".lines(chomp: true), "a--b--".each_line("--", chomp: true).to_a]
# prints: [["a\n", "b\r\n", "c"], ["a", "b", "c"], ["a", "b"]]
p ["a\nb\n\n\n\nc\n".lines(""), "a\nb".lines(nil)] # prints: [["a\nb\n\n", "c\n"], ["a\nb"]]
p [%w[az Zz a9 zz99 1.9 -9 a-9 *** <<z>> Я].map(&:succ), "".succ, "\xff".b.succ]
# prints: [["ba", "AAa", "b0", "aaa00", "2.0", "-10", "a-10", "**+", "<<aa>>", "а"], "", "\x01\x00"]
p ["a".upto("e", true).to_a, "9".upto("11").to_a, "y".upto("ab").to_a, "08".upto("11").to_a]
# prints: [["a", "b", "c", "d"], ["9", "10", "11"], [], ["08", "09", "10", "11"]]
