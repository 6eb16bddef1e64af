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
