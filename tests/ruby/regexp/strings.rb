# String's methods that search by pattern.

p "a-b-c".sub("-", "[\\0\\\\]") # prints: "a[-\\]b-c"
p "john doe".gsub(/(?<first>\w)(?<rest>\w*)/, "\\k<rest>\\k<first>") # prints: "ohnj oed"
p "héé".gsub(//, ".") # prints: ".h.é.é."
p "cat".gsub(/[ct]/, "c" => "b") # prints: "ba"
p("a1b22".gsub(/(\d+)/) { $1.to_i + 1 }) # prints: "a2b23"
p "abc".gsub(/./).to_a # prints: ["a", "b", "c"]
p((+"abc").sub!(/x/, "y")) # prints: nil
"abc".freeze.gsub!(/x/, "y") # raises: FrozenError: can't modify frozen String: "abc"
text = +"abc"
text.gsub(/b/) { text << "more" } # raises: RuntimeError: string modified
p ["a1b2".scan(/\d/), "a1b2".scan(/(\w)(\d)/), "aaa".scan("aa")]
# prints: [["1", "2"], [["a", "1"], ["b", "2"]], ["aa"]]
p [" a  b ".split, " a  b ".split(" ", 2), "a,b,,".split(","), "a,b,,".split(",", -1), "".split(",", -1)]
# prints: [["a", "b"], ["a", "b "], ["a", "b"], ["a", "b", "", ""], []]
p ["héy".split(""), "abc".split(//, 2), "abc".split(//, -1), "a1b".split(/(\d)/)]
# prints: [["h", "é", "y"], ["a", "bc"], ["a", "b", "c", ""], ["a", "1", "b"]]
p ["héllo".index("l"), "héllo".index(/l/, -2), "héllo".byteindex("l"), "abc".index("", 4)] # prints: [2, 3, 3, nil]
p ["héllo".rindex("l"), "abcabc".rindex(/abc/, 2), "abcabc".rindex(/.{2}/, 3), "héllo".byterindex(/l/)]
# prints: [3, 0, 3, 4]
"héllo".byteindex("l", 2) # raises: IndexError: offset 2 does not land on character boundary
p ["a=b=c".partition("="), "a=b=c".rpartition(/=/), "abc".rpartition("x")]
# prints: [["a", "=", "b=c"], ["a=b", "=", "c"], ["", "", "abc"]]
p ["abc".start_with?(/b/), "abc".start_with?("x", /a/), :abc.match?(/c\z/)] # prints: [false, true, true]
text = +"key=value"
text[/=(\w+)/, 1] = "other"
p [text, text[/(?<name>\w+)=/, :name]] # prints: ["key=other", "key"]
text[/(x)?k/, 1] = "" # raises: IndexError: regexp group 1 not matched
