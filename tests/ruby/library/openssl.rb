# OpenSSL's digests, and what is built on them.

require "openssl"

puts OpenSSL::Digest.new("sha256", "abc").hexdigest
# prints: ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad
puts OpenSSL::Digest::MD5.hexdigest("abc")
# prints: 900150983cd24fb0d6963f7d28e17f72
puts OpenSSL::Digest.base64digest("SHA1", "abc")
# prints: qZk+NkcGgWq6PiVxeFDCbJzQ2J0=
p OpenSSL::Digest.new("SHA2-512").then { [_1.name, _1.digest_length, _1.block_length] }
# prints: ["SHA512", 64, 128]
puts OpenSSL::HMAC.hexdigest("SHA256", "key", "text")
# prints: 6afa9046a9579cad143a384c1b564b9a250d27d6f6a63f9f20bf3a7594c9e2c6
puts OpenSSL::HMAC.new("é" * 99, OpenSSL::Digest::SHA1.new).update("a").then { _1.dup.update("x") && (_1 << "b") }
# prints: 52162cdc2a6f41a3a09aa1e26c14cd60cc200722
puts OpenSSL::KDF.pbkdf2_hmac("pass", salt: "salt", iterations: 3, length: 25, hash: "sha1").unpack1("H*")
# prints: e4ce90dd57e1f1447de7b6961fcbaa87de899389fb0d23cc5c
p [OpenSSL.fixed_length_secure_compare("ab", "ab"), OpenSSL.secure_compare("ab", "abc")]
# prints: [true, false]
p OpenSSL::Random.random_bytes(5).size
# prints: 5
OpenSSL.fixed_length_secure_compare("a", "ab") # raises: ArgumentError: inputs must be of equal length
