module Polite
  def greet(name, mark = "!", *, loud: false, &) = "Dear #{super(name)}#{mark}"
end

class Host
  def greet(name) = name
end

class Butler < Host
  include Polite
  alias welcome greet
  def respond_to_missing?(name, _all) = name == :bow
  def method_missing(name, *args) = [name, *args]
end

butler = Butler.new
greet = butler.method(:greet)
puts greet.inspect.sub(/ \S+:\d+>/, ">") # prints: #<Method: Butler(Polite)#greet(name, mark=..., *, loud: ..., ...)>
p [greet.call("A"), greet.arity, greet.owner, greet.source_location.last] # prints: ["Dear A!", -2, Polite, 2]
p [greet.super_method.owner, greet.super_method.super_method, %w[B].map(&greet)] # prints: [Host, nil, ["Dear B!"]]
p butler.method(:welcome).then { [it.name, it.original_name] } # prints: [:welcome, :greet]
p [greet == butler.method(:greet), greet == Butler.new.method(:greet)] # prints: [true, false]
p butler.method(:bow).call(1) # prints: [:bow, 1]
butler.method(:dance) # raises: NameError: undefined method 'dance' for class 'Butler'
butler.public_method(:puts) # raises: NameError
butler.singleton_method(:greet) # raises: NameError

p Host.instance_method(:greet).bind_call(butler, "C") # prints: "C"
p Kernel.instance_method(:class).bind(BasicObject.new).call # prints: BasicObject
Host.instance_method(:greet).bind(1) # raises: TypeError: bind argument must be an instance of Host
p [[].method(:each).source_location, 1.method(:+).unbind] # prints: [nil, #<UnboundMethod: Integer#+(_)>]
