# Converting and repairing strings.

p %w[ISO-8859-1 Windows-1252 IBM437 macRoman UTF-16LE UTF-16 UTF8-MAC].map { "é".encode(_1).bytes }
# prints: [[233], [233], [130], [142], [233, 0], [254, 255, 0, 233], [101, 204, 129]]
p %w[EUC-JP Shift_JIS GBK ISO-2022-JP].map { "あ".encode(_1).bytes }
# prints: [[164, 162], [130, 160], [164, 162], [27, 36, 66, 36, 34, 27, 40, 66]]
p ["\x80".dup.force_encoding("ISO-8859-1").encode("UTF-8").ord, "\x80".encode("UTF-8", "Windows-1252")]
# prints: [128, "€"]
p ["\xff\xfea\0".encode("UTF-8", "UTF-16"), "〜".encode("Shift_JIS").encode("UTF-8")] # prints: ["a", "〜"]
"€".encode("ISO-8859-1") # raises: Encoding::UndefinedConversionError: U+20AC from UTF-8 to ISO-8859-1
"\xe9".b.encode("UTF-8") # raises: Encoding::UndefinedConversionError: "\xE9" from ASCII-8BIT to UTF-8
"\xe3\x81a".encode("UTF-16LE") # raises: Encoding::InvalidByteSequenceError: "\xE3\x81" followed by "a" on UTF-8
"a".encode("klingon") # raises: Encoding::ConverterNotFoundError: code converter not found (UTF-8 to klingon)
p "é\xff".encode("US-ASCII", invalid: :replace, undef: :replace, replace: "*") # prints: "**"
p ["é".encode("US-ASCII", fallback: { "é" => "e" }), "<é\">".encode("US-ASCII", xml: :attr)]
# prints: ["e", "\"&lt;&#xE9;&quot;&gt;\""]
p ["a\r\nb\r".encode(universal_newline: true), "a\n".encode(newline: :crlf)] # prints: ["a\nb\n", "a\r\n"]
p ["a\xe3\x81b\xff".scrub, "a\xff".scrub("?"), "a\xff".scrub { _1.unpack1("H*") }] # prints: ["a�b�", "a?", "aff"]
converter = Encoding::Converter.new("UTF-8", "ISO-2022-JP")
p [converter.convert("\xe3\x81"), converter.convert("\x82"), converter.finish].map(&:bytes)
# prints: [[], [27, 36, 66, 36, 34], [27, 40, 66]]
converter = Encoding::Converter.new("EUC-JP", "ISO-8859-1")
p converter.convpath # prints: [[#<Encoding:EUC-JP>, #<Encoding:UTF-8>], [#<Encoding:UTF-8>, #<Encoding:ISO-8859-1>]]
p [converter.primitive_convert(source = +"ab\xa1cd", written = +""), converter.primitive_errinfo]
# prints: [:invalid_byte_sequence, [:invalid_byte_sequence, "EUC-JP", "UTF-8", "\xA1", "c"]]
p [[source, written, converter.putback], converter.last_error]
# prints: [["d", "ab", "c"], #<Encoding::InvalidByteSequenceError: "\xA1" followed by "c" on EUC-JP>]
