# A string given to instance_eval sees the constants of the receiver's class, then the caller's, then inherited ones.

class Parent
  FAR = :parent
  ONLY = :parent
end

class Receiver < Parent
  NEAR = :receiver
  @@shared = :receiver
end

class Caller
  NEAR = :caller
  FAR = :caller
  @@shared = :caller
  p Receiver.new.instance_eval("[NEAR, FAR, ONLY, @@shared]") # prints: [:receiver, :caller, :parent, :caller]
  p Receiver.new.instance_eval("Module.nesting").drop(1) # prints: [Caller]
  p Receiver.new.instance_eval("OWN = 1; singleton_class.constants(false)") # prints: [:OWN]
end
