def room(guest) = binding

here = room("Ada")
here.eval("drink = guest.size")
copy = here.dup
copy.local_variable_set(:if, :keyword)
copy.local_variable_set(:drink, 4)
p [here.local_variables.sort, here.eval("drink"), copy.local_variable_get(:if)] # prints: [[:drink, :guest], 4, :keyword]
here.local_variable_get(:if) # raises: NameError
here.local_variable_set(:$a, 1) # raises: NameError
p [here.receiver, here.source_location.last] # prints: [main, 1]

count = 1
eval("count += 1; fleeting = 1")
p [count, local_variables.include?(:fleeting), proc {}.binding.eval("count")] # prints: [2, false, 2]
p eval("[__FILE__, __LINE__]", nil, "form.erb", 7) # prints: ["form.erb", 7]
p eval("__FILE__").start_with?("(eval at ") # prints: true
eval("1 +") # raises: SyntaxError
eval("1", 2) # raises: TypeError: wrong argument type Integer (expected binding)

def returner = [eval("return 6"), 7]
p returner # prints: 6

class Box
  SIDES = 6
  def initialize = @content = :cat
end
box = Box.new
p [box.instance_eval { @content }, box.instance_eval("[SIDES, count]")] # prints: [:cat, [6, 2]]
box.instance_exec(3) { |lives| define_singleton_method(:lives) { lives } }
Box.class_eval("def sides = SIDES")
Box.class_exec { def open = @content }
p [box.lives, box.sides, box.open] # prints: [3, 6, :cat]
1.instance_eval { def extra = 1 } # raises: TypeError: can't define singleton
box.instance_eval("1") {} # raises: ArgumentError
p(proc { [_2, binding.implicit_parameters, binding.implicit_parameter_get(:_1)] }.call(8, 9)) # prints: [9, [:_1, :_2], 8]
