# Checksums and edit distances: bytes, bits and tables.
require "harness"

TABLE = Array.new(256) { |byte| 8.times.inject(byte) { |crc, _| crc.odd? ? 0xedb88320 ^ (crc >> 1) : crc >> 1 } }
DATA_ = Array.new(200_000) { rand(256) }.pack("C*")
WORDS = Array.new(40) { Array.new(rand(10..20)) { ("a".."f").to_a.sample }.join }

def crc(text) = text.each_byte.inject(0xffffffff) { |crc, byte| TABLE[(crc ^ byte) & 0xff] ^ (crc >> 8) } ^ 0xffffffff

def scramble(text)
  text.dup.tap { |copy| 1.upto(copy.bytesize - 1) { |i| copy.setbyte(i, ((copy.getbyte(i - 1) * 31) + copy.getbyte(i)) & 0xff) } }
end

def distance(left, right)
  row = (0..right.size).to_a
  left.each_char.with_index(1) do |char, i|
    corner, row[0] = row[0], i
    1.upto(right.size) { |j| corner, row[j] = row[j], [row[j] + 1, row[j - 1] + 1, corner + (char == right[j - 1] ? 0 : 1)].min }
  end
  row.last
end

run_benchmark { [crc(scramble(DATA_)), WORDS.combination(2).sum { |left, right| distance(left, right) }] }
