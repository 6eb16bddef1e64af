# Counts words and compresses text: strings and hashes.
require "harness"

SYLLABLES = %w[ka lo mi tur en is pra vo the an]
TEXT = Array.new(12_000) { Array.new(rand(1..3)) { SYLLABLES.sample }.join }.each_slice(11).map { "#{it.join(" ").capitalize}." }.join("\n")

def compress(text)
  codes = (0..255).to_h { [it.chr, it] }
  run = +""
  output = []
  text.each_char do |char|
    longer = run + char
    next run = longer if codes.key?(longer)

    output << codes[run]
    codes[longer] = codes.size
    run = char
  end
  output << codes[run]
end

run_benchmark do
  counts = Hash.new(0)
  TEXT.each_line { |line| line.downcase.delete(".").split.each { |word| counts[word] += 1 } }
  anagrams = counts.keys.group_by { |word| word.chars.sort.join }
  [counts.sort_by { |word, count| [-count, word] }.first(5), anagrams.size, compress(TEXT).sum]
end
