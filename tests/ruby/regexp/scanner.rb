# The strscan library.

require "strscan"

scanner = StringScanner.new(+"héllo = -12;")
p [scanner.scan(/(?<word>\p{L}+)/), scanner[:word], scanner.pos, scanner.charpos] # prints: ["héllo", "héllo", 6, 5]
p [scanner.scan(/=/), scanner.matched?, scanner.check(/\A /), scanner.skip_until("= ")] # prints: [nil, false, " ", 3]
p scanner # prints: #<StringScanner 9/13 "...lo = " @ "-12;">
p [scanner.scan_integer, scanner.pre_match, scanner.unscan.peek(2), scanner.getch, scanner.rest]
# prints: [-12, "héllo = ", "-1", "-", "12;"]
p [scanner.terminate.eos?, scanner.getch, (scanner << "x").scan("x")] # prints: [true, nil, "x"]
scanner.string.clear
p [scanner.matched, scanner.rest, scanner.scan(//)] # prints: [nil, "", nil]
scanner.pos = 1 # raises: RangeError: index out of range
scanner.unscan # raises: StringScanner::Error: unscan failed: previous match record not exist
p StringScanner.new("ab", fixed_anchor: true).then { [_1.getch, _1.check(/\Ab/), _1.check(/(?<=a)b/)] }
# prints: ["a", nil, "b"]
