error = IOError.new("bad\nnews")
error.set_backtrace(%w[a:1 b:2 c:3])
p error.detailed_message # prints: "bad (IOError)\nnews"
p error.detailed_message(highlight: true) # prints: "\e[1mbad (\e[1;4mIOError\e[m\e[1m)\e[m\n\e[1mnews\e[m"
p [RuntimeError.new(""), Class.new(IOError).new("x")].map(&:detailed_message) # prints: ["unhandled exception", "x"]
p error.full_message(highlight: false) # prints: "a:1: bad (IOError)\nnews\n\tfrom b:2\n\tfrom c:3\n"
error.full_message(order: :sideways) # raises: ArgumentError: expected :top or :bottom as order: :sideways

begin
  raise TypeError, "later", ["d:4"], cause: error
rescue TypeError => e
  def e.detailed_message(tone: "", **) = "later#{tone}"
  puts e.full_message(highlight: false, order: :bottom, tone: "!").tr("\t", ">")
end
# prints: Traceback (most recent call last):
# prints: >2: from c:3
# prints: >1: from b:2
# prints: a:1: bad (IOError)
# prints: news
# prints: d:4: later!
