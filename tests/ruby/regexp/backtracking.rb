# Patterns that would backtrack for years, or for the square of a long subject, end as they do in CRuby.
run = "a" * 60
p [/^(a+)+$/, /^(\w+\s?)*$/, /\A(a|aa)*\z/, /(?i)(A*)*b/, /\A(?:a{1,3}|[a-z])+?\z/].map { it.match?("#{run}!") }.uniq # prints: [false]
p(/\s+$/ =~ "#{" " * 100_000}x ") # prints: 100001
p "é#{run}é!".match(/(?<run>a+)+x|(?<all>\p{L}+) (?=!)/x).then { [it[:run], it.offset(:all)] } # prints: [nil, [0, 62]]
p "#{run}-12".sub(/(a*)*b|(?>a+)-(\d)*?$/) { [$1, $2].inspect } # prints: "[nil, \"2\"]"

# A first alternative that can only fail, and slowly, changes no match.
$VERBOSE = nil
random = Random.new(1)
atoms = %w@a b . [ab] [^a] \\w é \\b ^ $ (?=a) (?!b) (?>a+) \\x61 [[:alpha:]\\]] A@
repeats = ["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{,2}", "{1,2}?", "*+"]
make = lambda do |depth|
  Array.new(random.rand(1..2)) do
    next atoms.sample(random:) + repeats.sample(random:) if depth == 0 || random.rand(2) == 0

    "#{["(", "(?:", "(?i:"].sample(random:)}#{make[depth - 1]}b|#{make[depth - 1]}a)#{repeats[..-2].sample(random:)}"
  end.join
end
same = Array.new(Integer(ARGV[0] || 12)) do
  source = make[2]
  subject = "#{"z" * 16} #{Array.new(6) { %w[a b é -].sample(random:) }.join}"
  [source, "(?:z+|z)+[0-9]|#{source}"].map { Regexp.new(it).match(subject)&.then { |m| [m.offset(0), m.captures] } }.uniq.size
end
p same.uniq # prints: [1]
