require "digest"
p Digest::MD5.hexdigest("abc") # prints: "900150983cd24fb0d6963f7d28e17f72"
p Digest::SHA1.base64digest("abc") # prints: "qZk+NkcGgWq6PiVxeFDCbJzQ2J0="
p %i[SHA256 SHA384 SHA512 RMD160 SHA2].map { Digest(it).hexdigest("abc")[0, 8] }
# prints: ["ba7816bf", "cb00753f", "ddaf35a1", "8eb208f7", "ba7816bf"]
digest = Digest::SHA256.new << "a"
p [(digest.dup << "bc") == Digest::SHA256.hexdigest("abc"), digest.hexdigest![0, 8], digest == Digest::SHA256.new]
# prints: [true, "ca978112", true]
Digest::SHA2.new(100) # raises: ArgumentError: unsupported bit length: 100
