# Making, copying, joining and comparing strings.

p [String.new.encoding, String.new("é", capacity: 200).size] # prints: [#<Encoding:BINARY (ASCII-8BIT)>, 1]
p String.new("ab", encoding: "US-ASCII").encoding # prints: #<Encoding:US-ASCII>
p [String.try_convert(1), String(12)] # prints: [nil, "12"]
text = +"caf"
p text << 233 << "!" # prints: "café!"
p text.concat(text, 33) # prints: "café!café!!"
p text.prepend("<", "<").size # prints: 13
p "".b.append_as_bytes("é", 257, -1) # prints: "\xC3\xA9\x01\xFF"
p((+"").force_encoding("US-ASCII").concat(200).encoding) # prints: #<Encoding:BINARY (ASCII-8BIT)>
"".b << 256 # raises: RangeError: 256 out of char range
(+"") << 0xd800 # raises: RangeError: invalid codepoint 0xD800 in UTF-8
"é" + "\xff".b # raises: Encoding::CompatibilityError: incompatible character encodings: UTF-8 and BINARY (ASCII-8BIT)
p ["ab" * 3, "é" * 0, ("xyz" * 50).count("z")] # prints: ["ababab", "", 50]
"a" * -1 # raises: ArgumentError: negative argument
"ab" * (2**62) # raises: ArgumentError: argument too big
p ["a" <=> "b", "b" <=> "ab", "a" <=> 1, "é" <=> "é".b] # prints: [-1, 1, nil, 1]
p ["é" == "é".b, "a" == "a".b, "a".hash == "a".b.hash] # prints: [false, true, true]
p ["aBc".casecmp("AbD"), "Straße".casecmp?("STRASSE")] # prints: [-1, true]
p ["añb".reverse, "é".ord, "éa".chr] # prints: ["bña", 233, "é"]
"".ord # raises: ArgumentError: empty string
p((-"shared".dup).equal?(-"shared".dup)) # prints: true
"fixed".freeze.clear # raises: FrozenError: can't modify frozen String: "fixed"
long = "x" * 200
copy = long.dup
long.setbyte(0, 65)
p [long[0], copy[0]] # prints: ["A", "x"]
