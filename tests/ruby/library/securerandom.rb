require "securerandom"
p [SecureRandom.hex(4).size, SecureRandom.bytes(3).encoding, SecureRandom.hex == SecureRandom.hex]
# prints: [8, #<Encoding:BINARY (ASCII-8BIT)>, false]
p [SecureRandom.uuid, SecureRandom.uuid_v7].map { it[/\A\h{8}-\h{4}-(\h)\h{3}-[89ab]\h{3}-\h{12}\z/, 1] }
# prints: ["4", "7"]
p Array.new(200) { SecureRandom.random_number(1..3) }.uniq.sort # prints: [1, 2, 3]
p [Random.new(1).alphanumeric(13), Random.new(1).uuid, Random.new(1).urlsafe_base64(4)]
# prints: ["Ji6hwqd4D1lxD", "25f4c16a-eb80-47ff-8c2f-67b84814bcee", "JfTBag"]
SecureRandom.hex(-1) # raises: ArgumentError: negative string size (or size too big)
p [SecureRandom.alphanumeric(2).encoding.name, SecureRandom.alphanumeric(2, chars: %w[é é])] # prints: ["US-ASCII", "éé"]
