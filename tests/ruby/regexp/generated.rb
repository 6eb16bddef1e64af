# Generated patterns either compile or raise RegexpError, and splitting on one loses nothing.

$VERBOSE = nil
pieces = %w@a é \\ ( ) (?: (?i) (?<= (?= [ ] [^ [:word:] - * + ? {1,2} | ^ $ . \\b \\W \\u \\xC3 \\p{ L} \\M- \\1@
subject = "aé-b A\n"
random = Random.new(1)
intact = Array.new(300) do
  pattern = Regexp.new(Array.new(random.rand(1..6)) { pieces.sample(random:) }.join)
  subject.gsub(pattern, "\\0") == subject && subject.rpartition(pattern).join == subject
rescue RegexpError
  true
end
p intact.uniq # prints: [true]
