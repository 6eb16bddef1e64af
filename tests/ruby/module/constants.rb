module Outer
  LIMIT = 1
  SECRET = 2
  private_constant :SECRET

  class Inner
    Été = 3
    @@count = 0
    p Module.nesting # prints: [Outer::Inner, Outer]
  end
end

p [Outer.constants.sort, Object.const_get("::Outer::Inner::Été")] # prints: [[:Inner, :LIMIT], 3]
p [Outer.const_defined?(:String), Outer.const_defined?(:String, false)] # prints: [true, false]
p [Object.const_defined?("Outer::String"), Object.const_defined?("Absent::String")] # prints: [false, false]
p [Outer.const_source_location(:LIMIT).last, Object.const_source_location(:String)] # prints: [2, []]
Outer::SECRET # raises: NameError: private constant Outer::SECRET referenced
Outer.const_get("limit") # raises: NameError: wrong constant name limit
Outer.const_get("Inner::") # raises: NameError
Outer.const_get("LIMIT::A") # raises: TypeError
p Outer.send(:remove_const, :LIMIT) # prints: 1
Outer::LIMIT # raises: NameError: uninitialized constant Outer::LIMIT

child = Class.new(Outer::Inner)
child.class_variable_set(:@@count, 5)
p [Outer::Inner.class_variable_get(:@@count), child.class_variables, child.class_variables(false)] # prints: [5, [:@@count], []]
child.class_variable_get(:@count) # raises: NameError: '@count' is not allowed as a class variable name
child.remove_class_variable(:@@count) # raises: NameError
