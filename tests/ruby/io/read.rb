# Reading lines, characters and bytes, and moving about in a file.
File.write("read.txt", "one\r\ntwo\n\n\nthré\nend")
File.open("read.txt") do |file|
  p file.gets(chomp: true) # prints: "one"
  p file.gets("") # prints: "two\n\n"
  p [$_, $., file.lineno, file.pos] # prints: ["two\n\n", 2, 2, 11]
  p file.gets(4) # prints: "thré"
  file.ungetc("é")
  p [file.getc, file.getbyte] # prints: ["é", 10]
  p [file.read(2), file.read(5), file.read(1), file.read, file.eof?] # prints: ["en", "d", nil, "", true]
  file.readline # raises: EOFError: end of file reached
  file.seek(-3, :END)
  p file.each_char.to_a # prints: ["e", "n", "d"]
  file.rewind
  p file.readlines("t", chomp: true) # prints: ["one\r\n", "wo\n\n\n", "hré\nend"]
  p file.pread(3, 5) # prints: "two"
  file.each_line(0) {} # raises: ArgumentError: invalid limit: 0 for each_line
  file.read(-1) # raises: ArgumentError: negative length -1 given
end
p File.read("read.txt", 3, 5) # prints: "two"
p File.foreach("read.txt", nil).count # prints: 1

# A separator may lie across two reads of the buffer.
File.write("read.txt", "#{"x" * 32_767}<>#{"y" * 70_000}")
p File.readlines("read.txt", "<>").map(&:size) # prints: [32769, 70000]

File.open("read.txt", "w+") do |file|
  file.write("abc\ndef\n")
  file.rewind
  file.gets
  file.write("D")
  file.rewind
  p file.read # prints: "abc\nDef\n"
  file.close
  file.read # raises: IOError: closed stream
end
File.delete("read.txt")
