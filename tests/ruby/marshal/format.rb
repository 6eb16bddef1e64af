# Marshal writes CRuby's bytes, and reads them back.

Point = Struct.new(:x, :y)
Size = Data.define(:width)
module Tagged; end
class Words < Array; end

class Node
  attr_accessor :link
end

class Packed
  attr_reader :text

  def initialize(text) = @text = text
  def _dump(_) = @text
  def self._load(text) = new(text)
end

def copy(value) = Marshal.load(Marshal.dump(value))

p Marshal.dump([nil, true, 0, 122, 123, -124, 256, -257, 2**30])
# prints: "\x04\b[\x0E0Ti\x00i\x7Fi\x01{i\xFF\x84i\x02\x00\x01i\xFE\xFF\xFEl+\a\x00\x00\x00@"
p Marshal.dump([1.5, 1.5, 100.0, 0.0001, 1e-5, -0.0]) # prints: "\x04\b[\vf\b1.5@\x06f\b1e2f\v0.0001f\t1e-5f\a-0"
p Marshal.dump([:a, :a, :é, "é", "b".b])
# prints: "\x04\b[\n:\x06a;\x00I:\a\xC3\xA9\x06:\x06ETI\"\a\xC3\xA9\x06;\aT\"\x06b"
p Marshal.dump(Point.new(1, 1..2))
# prints: "\x04\bS:\nPoint\a:\x06xi\x06:\x06yo:\nRange\b:\texclF:\nbegini\x06:\bendi\a"
p Marshal.dump(Words[1].extend(Tagged)) # prints: "\x04\be:\vTaggedC:\nWords[\x06i\x06"
p Marshal.dump([Hash.new(1), {}.compare_by_identity, /a/i, Set[1]])
# prints: "\x04\b[\t}\x00i\x06C:\tHash{\x00I/\x06a\x01\x06:\x06EFo:\bSet\x06:\n@hash}\x06i\x06TF"
p copy([2**70, -(2**40), 1r / 3, 2i, Size.new(1), Kernel, Set[:a], (1...)])
# prints: [1180591620717411303424, -1099511627776, (1/3), (0+2i), #<data Size width=1>, Kernel, Set[:a], 1...]
p copy(Packed.new("é")).text # prints: "é"
p copy(KeyError.new("gone", key: 1)).then { [_1.message, _1.key] } # prints: ["gone", 1]
p copy(Time.utc(2020, 1, 2, 3, 4, 5)) # prints: 2020-01-02 03:04:05 UTC
ring = Node.new
ring.link = ring
p copy(ring).then { _1.link.equal?(_1) } # prints: true
p Marshal.load(Marshal.dump(["a"]), freeze: true).then { [_1.frozen?, _1[0].frozen?] } # prints: [true, true]
Marshal.dump(proc {}) # raises: TypeError: no _dump_data is defined for class Proc
Marshal.dump(Hash.new { 1 }) # raises: TypeError: can't dump hash with default proc
Marshal.dump([[[1]]], 2) # raises: ArgumentError: exceed depth limit
Marshal.load("\x04\bo:\x09Gone\x00") # raises: ArgumentError: undefined class/module Gone
whole = Marshal.dump([Point.new("a", 1.5), { a: 2**70 }])
p((0...whole.size).map { |size| Marshal.load(whole[0, size]) rescue $!.class }.uniq) # prints: [ArgumentError]

# Hashes that share a key still do after a round trip.
shared = "key".dup.freeze
p Marshal.load(Marshal.dump([{ shared => 1 }, { shared => 2 }])).map { it.keys.first }.inject(:equal?) # prints: true
