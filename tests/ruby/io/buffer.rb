# IO::Buffer reads and writes typed values in its own bytes, a string's or a file's.
Warning[:experimental] = false
buffer = IO::Buffer.new(8)
p buffer.set_values(%i[U16 s32], 0, [258, -2]) # prints: 6
p [buffer.get_string, buffer.get_value(:u16, 0)] # prints: ["\x01\x02\xFE\xFF\xFF\xFF\x00\x00", 513]
part = buffer.slice(1, 2)
part.not!
p buffer.values(:U8, 0, 3) # prints: [1, 253, 1]
buffer.get_string(4, 5) # raises: ArgumentError: Specified offset+length is bigger than the buffer size!
buffer.locked { buffer.free } # raises: IO::Buffer::LockedError
buffer.free
part.get_string # raises: IO::Buffer::InvalidatedError
IO::Buffer.for("text").set_string("x") # raises: IO::Buffer::AccessError: Buffer is not writable!
p IO::Buffer.string(3) { it.clear(65, 1) } # prints: "\x00AA"

File.write("mapped.txt", "abcd")
File.open("mapped.txt", "r+") { IO::Buffer.map(it).set_string("X", 2) }
p File.read("mapped.txt") # prints: "abXd"
File.delete("mapped.txt")
