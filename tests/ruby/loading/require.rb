# require, load and autoload, on files that the test writes.

folder = File.join(File.realpath(ENV.fetch("TMPDIR", "/tmp")), "vernacular-require-#{Process.pid}")
Dir.mkdir(folder)
at_exit do
  Dir.children(folder).each { File.delete(File.join(folder, _1)) }
  Dir.rmdir(folder)
end
{
  once: "$runs += 1", ping: "$order << require('pong')", pong: "$order << require_relative('ping')",
  faulty: "raise 'stop'", broken: "def", lazy: "Lazy = __dir__", wrapped: "Inside = 1", empty: "",
  slow: "$runs += 1; sleep 0.02; $finished = true", gradual: "class Gradual; sleep 0.02; def self.done = true; end"
}.each { |name, code| File.write("#{folder}/#{name}.rb", code) }
File.symlink("#{folder}/once.rb", "#{folder}/link.rb")
$LOAD_PATH.unshift(folder)

$runs = 0
p [require("once"), require("once.rb"), require("#{folder}/./once"), require("link"), $runs]
# prints: [true, false, false, false, 1]
$LOADED_FEATURES.delete("#{folder}/once.rb")
p [require("once"), load("once.rb"), $runs] # prints: [true, true, 3]
$order = []
p [require("ping"), $order] # prints: [true, [false, true]]
require "faulty" # raises: RuntimeError: stop
p $LOADED_FEATURES.include?("#{folder}/faulty.rb") # prints: false
require "broken" # raises: SyntaxError
require "no/such/feature" # raises: LoadError: cannot load such file -- no/such/feature
wrapper = Module.new
p [load("wrapped.rb", wrapper), wrapper.constants, defined?(Inside)] # prints: [true, [:Inside], nil]
autoload :Lazy, "lazy"
p [autoload?(:Lazy), Lazy == folder, autoload?(:Lazy)] # prints: ["lazy", true, nil]
autoload :Absent, "empty"
Absent # raises: NameError: uninitialized constant Absent
$runs = 0
p [Array.new(2) { Thread.new { [require("slow"), $finished] } }.map(&:value).sort_by(&:to_s), $runs]
# prints: [[[false, true], [true, true]], 1]
autoload :Gradual, "gradual"
p Array.new(2) { Thread.new { Gradual.done } }.map(&:value) # prints: [true, true]
local = 1
p [TOPLEVEL_BINDING.local_variable_get(:local), $PROGRAM_NAME == __FILE__, ARGV] # prints: [1, true, []]
