# Ruby's dialect of patterns.

p ["é" =~ /\w/, "é" =~ /[[:word:]]/, "é" =~ /\p{Word}/, "é" =~ /(?u)\w/, "é" =~ /(?a)[[:alpha:]]/]
# prints: [nil, 0, 0, 0, nil]
p ["٣" =~ /\d/, "٣" =~ /[[:digit:]]/, "\u2003" =~ /\s/, "\u2003" =~ /[[:space:]]/] # prints: [nil, 0, nil, 0]
p "aé b".gsub(/\b/, "|") # prints: "|aé| |b|"
p "ské-".scan(/[\W]/i) # prints: ["é", "-"]
p ["é" =~ /\xC3\xA9/, "aé" =~ /\u{61 e9}/, "\x01" =~ /\C-a/, "\xE1".b =~ /\M-a/n] # prints: [0, 0, 0, 0]
p [/a/.encoding, /é/.encoding, /\xFF/n.encoding, /a/e.encoding]
# prints: [#<Encoding:US-ASCII>, #<Encoding:UTF-8>, #<Encoding:BINARY (ASCII-8BIT)>, #<Encoding:EUC-JP>]
p "ab" =~ Regexp.new("a # not \\u here\n b", Regexp::EXTENDED) # prints: 0
p ["ab"[/a^?b/], "a"[/(?=(a))?/, 1], "aa"[/(?:(?=b)|a)*/]] # prints: ["ab", "a", "aa"]
p "xéy".encode("ISO-8859-1").match(/[[:alpha:]]y/).byteoffset(0) # prints: [1, 3]
p "日本語".encode("EUC-JP").index(Regexp.new("語".encode("EUC-JP"))) # prints: 2
p "ab".encode("UTF-16LE").match(Regexp.new("b".encode("UTF-16LE"))).byteoffset(0) # prints: [2, 4]
Regexp.new("(a") # raises: RegexpError: end pattern with unmatched parenthesis: /(a/
Regexp.new("\\u12") # raises: RegexpError: invalid Unicode escape: /\u12/
Regexp.new("\\xC3") # raises: RegexpError: too short escaped multibyte character: /\xC3/
"\xFF" =~ /a/ # raises: ArgumentError: invalid byte sequence in UTF-8
"é".encode("ISO-8859-1") =~ /é/ # raises: Encoding::CompatibilityError
