# A seed gives the same sequence as in CRuby.
random = Random.new(42)
p [random.rand, random.rand(100), random.rand(1.0..2.0), random.rand(5...9), random.rand(2**70), random.bytes(3)]
# prints: [0.3745401188473625, 92, 1.1834347878424436, 8, 1117814586601691469414, "y\x18\""]
p [Random.new(2**32).rand(1000), Random.new(3**50).rand(1000), Array.new(700) { random.rand(10) }.sum]
# prints: [973, 383, 3080]
p [random.dup == random, random.dup.rand == random.rand, random.seed] # prints: [true, true, 42]
srand(7)
p [rand(10), rand(1..6), rand(1..0), Random.rand(1.5), srand] # prints: [4, 2, nil, 0.47845833866010484, 7]
random.rand(0) # raises: ArgumentError: invalid argument - 0
random.rand(1..) # raises: Errno::EDOM
