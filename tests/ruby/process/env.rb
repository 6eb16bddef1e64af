# ENV is the environment that children get.
ENV["FRUIT"] = "fig"
p [ENV["FRUIT"], ENV["FRUIT"].frozen?, `echo $FRUIT`] # prints: ["fig", true, "fig\n"]
p [ENV.fetch("NO_FRUIT", 1), ENV.fetch("NO_FRUIT") { it }] # prints: [1, "NO_FRUIT"]
ENV.fetch("NO_FRUIT") # raises: KeyError: key not found: "NO_FRUIT"
ENV["FRUIT"] = 1 # raises: TypeError: no implicit conversion of Integer into String
ENV["A=B"] = "x" # raises: Errno::EINVAL
ENV["A"] = "\0" # raises: ArgumentError: bad environment variable value: contains null byte
ENV.replace("A" => "1", "B" => "2")
ENV.update("A" => "3") { |_, old, new| old + new }
p ENV.sort # prints: [["A", "13"], ["B", "2"]]
p [ENV.reject! { false }, ENV.delete("B"), ENV.to_h] # prints: [nil, "2", {"A" => "13"}]
p Process.clock_gettime(Process::CLOCK_MONOTONIC, :millisecond).class # prints: Integer
Process.clock_gettime(Process::CLOCK_MONOTONIC, :week) # raises: ArgumentError: unexpected unit: week
