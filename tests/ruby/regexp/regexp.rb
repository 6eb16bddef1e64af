# Regexp objects and MatchData.

p [/a\/b/mix, Regexp.new("a/b\n".chop), /\xFF/n] # prints: [/a\/b/mix, /a\/b/, /\xFF/n]
p [/a/i.to_s, /(?m:a)/.to_s, /(?m:a)(?i:b)/.to_s] # prints: ["(?i-mx:a)", "(?m-ix:a)", "(?-mix:(?m:a)(?i:b))"]
p Regexp.union("a.b", /c/i) # prints: /a\.b|(?i-mx:c)/
p Regexp.escape("1 + [2]\n") # prints: "1\\ \\+\\ \\[2\\]\\n"
p [/a/ == Regexp.new("a"), /a/ == /a/i, { /a/ => 1 }[Regexp.new("a")]] # prints: [true, false, 1]
p(/(?<x>a)(?<y>b)(?<x>c)?/.named_captures) # prints: {"x" => [1, 3], "y" => [2]}
found = /(?<word>\p{L}+)(?<mark>!)?/.match("1 héllo.")
p found # prints: #<MatchData "héllo" word:"héllo" mark:nil>
p [found.pre_match, found.post_match, found.offset(:word), found.byteoffset(0), found[-1]]
# prints: ["1 ", ".", [2, 7], [2, 8], nil]
p found.deconstruct_keys([:word]) # prints: {word: "héllo"}
found[:other] # raises: IndexError: undefined group name reference: other
found.begin(3) # raises: IndexError: index 3 out of matches
"k=v" =~ /(\w)=(\w)(;)?/
p [$~[0], $1, $2, $3, $+, $`, $'] # prints: ["k=v", "k", "v", nil, "v", "", ""]
def inner = "z" =~ /z/
inner
p $1 # prints: "k"
"other".match?(/o/)
p Regexp.last_match(2) # prints: "v"
text = +"abc"
text =~ /b/
text.replace("xyz")
p [$&, $~.string] # prints: ["b", "abc"]
$~ = 1 # raises: TypeError: wrong argument type Integer (expected MatchData)
Regexp.allocate.source # raises: TypeError: uninitialized Regexp
