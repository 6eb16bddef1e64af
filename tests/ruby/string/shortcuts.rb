# frozen_string_literal: true

# Long ASCII text and valid UTF-8 take shorter paths, which give the same answers.
long = "hello, World" * 100
selections = [%w[a-y b-z], %w[^l *], %w[lol 123], %w[a-z A-C], %w[él xy], %w[lo éx]]
p(selections.all? { long.tr(*it) == "hello, World".tr(*it) * 100 }) # prints: true
p [long.dup.tr!("xz", "ab"), long.dup.tr!("hl", "hl") == long] # prints: [nil, true]
p(%w[UTF-16LE UTF-16BE].map { "aé😀".encode(it).unpack1("H*") }) # prints: ["6100e9003dd800de", "006100e9d83dde00"]
"\xff".encode("UTF-16LE") # raises: Encoding::InvalidByteSequenceError
p "\x1f\xa2\x81\x03\x7f".unpack("h3B10H0H") # prints: ["f12", "1000000100", "", "7"]
puts Regexp.escape("é.a\tZ-") # prints: é\.a\tZ\-
