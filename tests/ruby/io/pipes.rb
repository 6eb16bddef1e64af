# Pipes: partial and non-blocking reads, waiting, copying and reopening.
reader, writer = IO.pipe
p reader.read_nonblock(1, exception: false) # prints: :wait_readable
reader.read_nonblock(1) # raises: IO::EAGAINWaitReadable
p [IO.select([reader], nil, nil, 0), reader.wait_readable(0.001)] # prints: [nil, nil]
writer << "abc"
p IO.select([reader], [writer]) == [[reader], [writer], []] # prints: true
p reader.readpartial(10) # prints: "abc"
reader.timeout = 0.01
reader.gets # raises: IO::TimeoutError
reader.timeout = nil

# More than a pipe holds gets through when another thread reads.
counter = Thread.new { reader.read.size }
writer.write("x" * 300_000)
writer.close
p counter.value # prints: 300000

reader, writer = IO.pipe
waiter = Thread.new { reader.read rescue $!.message }
Thread.pass until waiter.stop?
reader.close
p waiter.value # prints: "stream closed in another thread"
writer.write("x") # raises: Errno::EPIPE

File.write("copied.txt", "0123456789")
IO.pipe do |from, to|
  p IO.copy_stream("copied.txt", to, 4, 3) # prints: 4
  p from.read(4) # prints: "3456"
end
original = $stdout.dup
$stdout.reopen("copied.txt", "w")
puts "redirected"
$stdout.reopen(original)
p File.read("copied.txt") # prints: "redirected\n"
File.delete("copied.txt")
