# Reading and replacing parts of strings.

word = "naïve café"
p [word[2], word[-1], word[10], word[10, 1], word[11, 1]] # prints: ["ï", "é", nil, "", nil]
p [word[1..3], word[6..], word[..-9], word[3...3], word[-20..2]] # prints: ["aïv", "café", "na", "", nil]
p [word["ve c"], word[/c(.)f/, 1]] # prints: ["ve c", "a"]
p(("é" * 40 + "!")[40]) # prints: "!"
p ["a\xffb"[1], "a\xffb".size] # prints: ["\xFF", 3]
text = +"héllo"
text[1] = "e"
text[-2..] = "p me"
text["me"] = "us"
text[/(h)(e)/, 2] = "E"
p text # prints: "hElp us"
text[20] = "x" # raises: IndexError: index 20 out of string
text[20..21] = "x" # raises: RangeError: 20..21 out of range
text["zz"] = "x" # raises: IndexError: string not matched
text[/(x)?h/, 1] = "x" # raises: IndexError: regexp group 1 not matched
p [text.slice!(0, 2), text.insert(-2, "ñ"), text.insert(0, text)] # prints: ["hE", "lp uñslp uñs", "lp uñslp uñs"]
p ["héllo".byteslice(1, 2), "héllo".byteslice(2..).valid_encoding?, "abc".byteslice(3)] # prints: ["é", false, nil]
p((+"héllo").bytesplice(1, 2, "naïve", 2, 2)) # prints: "hïllo"
(+"héllo").bytesplice(2, 1, "x") # raises: IndexError: offset 2 does not land on character boundary
p ["abc".getbyte(-1), "abc".getbyte(3), "abc".sum(8)] # prints: [99, nil, 38]
(+"abc").setbyte(3, 0) # raises: IndexError: index 3 out of string
p ["表".encode("Shift_JIS").include?("\\"), "héllo".end_with?("x", "llo")] # prints: [false, true]

# What is known of a string's bytes must still be true of its parts.
long = "#{"a" * 100}é#{"b" * 100}é"
p long.valid_encoding? # prints: true
p [long[0, 100], long[0, 101], long[0..-2], long[101, 100]].map(&:ascii_only?) # prints: [true, false, false, true]
p [long.byteslice(0, 101), long.byteslice(101..)].map(&:valid_encoding?) # prints: [false, false]
p [long[-1], long[-102], long[-202], long[-203]] # prints: ["é", "é", "a", nil]
