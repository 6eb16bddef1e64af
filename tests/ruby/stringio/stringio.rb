# Strings as streams.

require "stringio"
out = StringIO.new
out.puts "one", [2, [3]]
out.printf("%03d", 7)
out << :é << "\n"
p [out.string, out.pos, out.read] # prints: ["one\n2\n3\n007é\n", 14, ""]
out.rewind
p [out.gets, out.gets(chomp: true), out.lineno, out.read(2), out.getc, out.readlines, out.gets]
# prints: ["one\n", "2", 2, "3\n", "0", ["07é\n"], nil]
out.readline # raises: EOFError: end of file reached
out.seek(2, IO::SEEK_END)
p [out.write("!"), out.string[-4..]] # prints: [1, "\n\u0000\u0000!"]
input = StringIO.new("ééé--b\n\n\nc")
p [input.gets(3), input.gets("--", chomp: true), input.gets(""), input.each_char.to_a]
# prints: ["éé", "é", "b\n\n\n", ["c"]]
input = StringIO.new(+"abc")
input.ungetc(input.getc + "xy")
p [input.string, input.pread(2, 3), input.dup.read(1), input.pos] # prints: ["axybc", "bc", "a", 1]
p [StringIO.open(+"old", "a") { _1.write("er") && _1.string }, StringIO.new(+"old", "w").string]
# prints: ["older", ""]
StringIO.new("fixed".freeze).write("a") # raises: IOError: not opened for writing
StringIO.new("fixed".freeze, "w") # raises: Errno::EACCES: Permission denied
StringIO.new.tap(&:close).read # raises: IOError: not opened for reading
StringIO.new.freeze.write("a") # raises: FrozenError
