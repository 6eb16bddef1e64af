# Streams convert between their external and internal encodings, and can find theirs from a byte order mark.
File.write("coded.txt", "né\nà\n", encoding: "ISO-8859-1")
p File.binread("coded.txt") # prints: "n\xE9\n\xE0\n"
p File.readlines("coded.txt", encoding: "ISO-8859-1:UTF-8") # prints: ["né\n", "à\n"]
File.open("coded.txt", "r:ISO-8859-1:UTF-8") do |file|
  p [file.getc, file.getc, file.getbyte] # prints: ["n", "é", 10]
  p [file.external_encoding.name, file.internal_encoding.name] # prints: ["ISO-8859-1", "UTF-8"]
end
File.binwrite("coded.txt", "\xFF\xFEa\0\n\0b\0")
p File.readlines("coded.txt", mode: "rb:BOM|UTF-8:UTF-8") # prints: ["a\n", "b"]
p File.readlines("coded.txt", mode: "rb:BOM|UTF-8").map(&:bytesize) # prints: [4, 2]
File.open("coded.txt", "r:UTF-16LE") # raises: ArgumentError: ASCII incompatible encoding needs binmode
File.binwrite("coded.txt", "a\r\nb\rc")
p File.readlines("coded.txt", mode: "rt") # prints: ["a\n", "b\n", "c"]
File.write("coded.txt", "a\n", newline: :crlf)
p File.read("coded.txt") # prints: "a\r\n"
File.write("coded.txt", "é", encoding: "US-ASCII") # raises: Encoding::UndefinedConversionError
File.open("coded.txt", "rw") # raises: ArgumentError: invalid access mode rw
File.open("coded.txt", "rb", binmode: true) # raises: ArgumentError: binmode specified twice
File.open("coded.txt", "wx") # raises: Errno::EEXIST: File exists @ rb_sysopen - coded.txt
File.delete("coded.txt")
