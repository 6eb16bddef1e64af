# puts, print and their kin, on the standard output and on anything with a write method.
puts "a", [1, [2]], :b
# prints: a
# prints: 1
# prints: 2
# prints: b
looped = [1]
puts looped << looped
# prints: 1
# prints: [...]
print 1, 2, "\n" # prints: 12
printf("%03d|%s\n", 7, :x) # prints: 007|x
putc 65
putc "bc"
$stdout << 1 << "\n" # prints: Ab1
p p(1, 2)
# prints: 1
# prints: 2
# prints: [1, 2]
p $stdout.write("é", 1, "\n")
# prints: é1
# prints: 4

pieces = []
sink = Object.new
sink.define_singleton_method(:write) { |*texts| pieces.concat(texts) }
$stdout = sink
print "x"
p :y
$stdout = STDOUT
p pieces.join # prints: "x:y\n"
$stdout = 1 # raises: TypeError: $stdout must have write method, Integer given
$stdin.write("x") # raises: IOError: not opened for writing
p [$stdout.sync, $stderr.sync, $stdout.fileno, $stderr] # prints: [false, true, 1, #<IO:<STDERR>>]
