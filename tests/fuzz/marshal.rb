# frozen_string_literal: true

# The seeds and the check of the fuzzer's Marshal target.

$VERBOSE = nil

Point = Struct.new(:x, :y)
Size = Data.define(:width)
module Tagged; end
class Words < Array; end
class Table < Hash; end
class Text < String; end
class Pattern < Regexp; end

# It has only instance variables.
class Node
  def initialize(link = self) = @link = link
end

# It dumps itself as bytes.
class Packed
  def initialize(text) = @text = text
  def _dump(_) = @text
  def self._load(text) = new(text)
end

# It dumps itself as another value.
class Boxed
  def marshal_dump = @content
  def marshal_load(content) = @content = content
end

def values
  text = "é"
  [nil, true, 0, 123, -257, 2**30, -(2**70), 1.5, -0.0, Float::NAN, 1e100, 1r / 3, 2i, :a, :é, text, "b".b,
   "é".encode("UTF-16LE"), "é".encode("ISO-8859-1").to_sym, /a(?<b>é)+/i, Pattern.new("a"), 1..2, ("a"...), Set[1, "a"],
   [text, text, :a, :a], [].tap { it << it }, { a: 1, [1] => {} }, Hash.new(1), {}.compare_by_identity, Table[1, 2],
   Hash.ruby2_keywords_hash({ a: 1 }), Words[1].extend(Tagged), Text.new("a").tap { it.instance_variable_set(:@a, 1) },
   Point.new(1, "a"), Size.new(1), Node.new, Node.new(1).extend(Tagged), Packed.new(text), Boxed.new, Kernel, File::Stat,
   Encoding::UTF_8, Time.utc(2020, 1, 2), Time.utc(1800), Time.utc(99_999),
   Time.at(1, 1r / 3, :nsec, in: "+09:00"), *exceptions]
end

def exceptions
  [KeyError.new("gone", key: 1, receiver: {}), NameError.new("a", :b), SystemExit.new(2), Errno::ENOENT.new,
   StopIteration.new, SignalException.new("INT"), RuntimeError.new("a").tap { it.set_backtrace(["b:1"]) }]
end

def seeds = (values + values.each_slice(3).to_a).map { Marshal.dump(it) }

# Whole values, tags, and each class's name after each tag that takes one.
def words
  names = ObjectSpace.each_object(Module).filter_map(&:name).grep_v(/\AErrno::/).sort.map { Marshal.dump(it.to_sym)[2..] }
  named = names.product([["o", "\0"], %w[U 0], ["U", "[\0"], ["u", "\0"], %w[d 0], ["C", ""], ["e", ""]])
  pieces = seeds.map { it[2..] } + '0TFilf:;@"/[{}SocmMuUdIeC'.chars + ["@\0", "@\x06", ";\0", "\x04\xFF\xFF\xFF\x7F"]
  named.map { |name, (tag, rest)| tag + name + rest } + (pieces * 15)
end

# Nothing if the bytes load as a value that survives a round trip, or else "refused" or a fault, and the details.
def check(bytes)
  freeze = bytes.size.odd?
  value = Marshal.load(bytes, freeze:)
rescue StandardError, NoMemoryError, SystemStackError => e
  ["refused", e.message]
else
  use(value)
  round_trip(value, freeze)
end

# A loaded value may be nonsense, so these may raise. They must not crash.
def use(value)
  %i[inspect to_s hash dup -@ full_message first].each do |name|
    value.__send__(name)
  rescue StandardError, SystemStackError
    next
  end
end

def round_trip(value, freeze)
  bytes = Marshal.dump(value)
rescue TypeError, SystemStackError => e
  ["refused", e.message]
else
  again = begin
    Marshal.dump(Marshal.load(bytes, freeze:))
  rescue StandardError => e
    # CRuby too cannot load its dump of a `/…/xn` that has a high byte in a comment.
    return ["refused", e.message] if e.message.start_with?("/.../n has")

    return ["a dumped value does not load: #{e.class}", e.message, bytes.inspect]
  end
  again == bytes ? [] : ["a round trip changed the value", bytes.inspect, again.inspect]
end
