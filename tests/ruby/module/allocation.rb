# A class that is allocated first, and initialised later.

blank = Class.allocate
p [blank.name, blank.ancestors.size, blank.method_defined?(:to_s)] # prints: [nil, 1, false]
blank.new # raises: TypeError: can't instantiate uninitialized class
blank.superclass # raises: TypeError: uninitialized class
Class.new(blank) # raises: TypeError: can't inherit uninitialized class

class Parent
  def self.inherited(_) = puts("inherited")
  def self.kind = :parent
end
blank.send(:initialize, Parent) { def own = 1 } # prints: inherited
p [blank.superclass, blank.kind, blank.new.own, blank.method_defined?(:to_s)] # prints: [Parent, :parent, 1, true]
p Parent.subclasses == [blank] # prints: true
blank.send(:initialize) # raises: TypeError: already initialized class
p BasicObject.superclass # prints: nil

p Random.ancestors.first(3) # prints: [Random, Random::Base, Random::Formatter]
