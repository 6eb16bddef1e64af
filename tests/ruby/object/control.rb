p(catch(:outer) { catch(:inner) { throw :outer, 1 } + 10 }) # prints: 1
p(catch { |tag| throw tag }) # prints: nil
catch(:done) do
  throw :done
ensure
  puts "ensured" # prints: ensured
end
throw :nowhere # raises: UncaughtThrowError: uncaught throw :nowhere
catch("a".dup) { throw "a".dup } # raises: UncaughtThrowError

turns = 0
p(loop { break turns if (turns += 1) == 3 }) # prints: 3
p(loop { raise StopIteration }) # prints: nil
p [1.tap { 2 }, 1.then { it + 1 }, loop.size] # prints: [1, 2, Infinity]

def names = [__method__, __callee__, block_given?]
alias other_names names
p(other_names {}) # prints: [:names, :other_names, true]

trace_var(:$watched) { |value| puts "set to #{value}" }
$watched = 1 # prints: set to 1
p untrace_var(:$watched).size # prints: 1
$watched = 2
untrace_var(:$never_named) # raises: NameError: undefined global variable $never_named
