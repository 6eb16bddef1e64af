# frozen_string_literal: true

require "stringio"
require "zlib"

text = "many words\n" * 5000
p Zlib.crc32("abc"), Zlib.adler32("abc"), Zlib.crc32("c", Zlib.crc32("ab")), Zlib.crc_table[1]
# prints: 891568578
# prints: 38600999
# prints: 891568578
# prints: 1996959894
p Zlib.adler32_combine(Zlib.adler32("a"), Zlib.adler32("bc"), 2) # prints: 38600999
p Zlib.inflate(Zlib.deflate(text)) == text, Zlib.gunzip(Zlib.gzip(text)) == text
# prints: true
# prints: true
p Zlib::Inflate.new(Zlib::MAX_WBITS + 32).inflate(Zlib.gzip("either")) # prints: "either"
p Zlib.inflate(["789c4b4c4a0600024d0127"].pack("H*")) # prints: "abc"
writer = Zlib::GzipWriter.new(StringIO.new("".b))
writer.orig_name = "a.txt"
writer.puts "one", "two"
reader = Zlib::GzipReader.new(StringIO.new(writer.finish.string))
p [reader.orig_name, reader.gets, reader.getc, reader.read, reader.eof?]
# prints: ["a.txt", "one\n", "t", "wo\n", true]
Zlib.inflate("nonsense") # raises: Zlib::DataError: incorrect header check
Zlib.inflate(Zlib.deflate(text)[0, 20]) # raises: Zlib::BufError: buffer error
Zlib.gunzip("not a gzip file") # raises: Zlib::GzipFile::Error: not in gzip format
Zlib::Deflate.new(12) # raises: Zlib::StreamError: stream error

def reader(text) = Zlib::GzipReader.new(StringIO.new(Zlib.gzip(text)), encoding: "UTF-8")
p reader("a").then { [it.level, it.close.class, it.close] } # prints: [-1, StringIO, nil]
p Zlib::GzipWriter.new(StringIO.new).then { [it.close.class, it.close] } # prints: [StringIO, nil]
p reader("かきく").then { [it.gets(4), it.gets(4)] } # prints: ["かき", "く"]
buffer = +"old"
p [reader("").read(1, buffer), buffer] # prints: [nil, ""]
p((Zlib::GzipReader.new(StringIO.new("plain text, not gzip")) rescue $!.input)) # prints: "plain text, not gzip"

packed = Zlib::Deflate.new.tap { it.set_dictionary("words") }.deflate("words words", Zlib::FINISH)
waiting = Zlib::Inflate.new
waiting.inflate(packed) # raises: Zlib::NeedDict
waiting.set_dictionary("words")
p waiting.inflate("") # prints: "words words"

chunks = []
Zlib::Inflate.new.inflate(Zlib.deflate(text), buffer:) { chunks << it.equal?(buffer) }
p chunks # prints: [true, true, true, true]
Zlib::Inflate.new.then { |busy| busy.inflate(Zlib.deflate(text)) { busy.inflate("x") } } # raises: ThreadError
Zlib::Deflate.new.tap(&:finish).tap(&:close).total_in # raises: Zlib::Error: stream is not ready
