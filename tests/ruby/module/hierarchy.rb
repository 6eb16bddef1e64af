module Loud
  def self.included(base) = puts("included in #{base}")
  def self.prepended(base) = puts("prepended to #{base}")
end

class Animal
  def self.inherited(child) = puts("child #{child.name.inspect}")
  include Loud # prints: included in Animal
end

Dog = Class.new(Animal) { def speak = "woof" } # prints: child nil
Dog.prepend(Loud) # prints: prepended to Dog
p Dog.ancestors.take(4) # prints: [Loud, Dog, Animal, Loud]
p [Dog < Animal, Dog >= Animal, Dog < String, Animal <=> Dog, Dog.include?(Loud)] # prints: [true, false, nil, 1, true]
p [Animal.subclasses, Dog.singleton_class, Dog.singleton_class.attached_object] # prints: [[Dog], #<Class:Dog>, Dog]
Dog < 1 # raises: TypeError: compared with non class/module
Dog.include(String) # raises: TypeError: wrong argument type Class (expected Module)
Loud.include(Loud) # raises: ArgumentError: cyclic include detected
Class.new(Class) # raises: TypeError: can't make subclass of Class
Dog.attached_object # raises: TypeError: 'Dog' is not a singleton class

anonymous = Module.new
anonymous.const_set(:Inner, Class.new)
p anonymous.set_temporary_name("draft<1>")::Inner.name # prints: "draft<1>::Inner"
anonymous.set_temporary_name("A::B") # raises: ArgumentError
Named = anonymous
p Named::Inner.name # prints: "Named::Inner"
