# Symbols that nothing names are collected, and all others keep their names.

def fresh(name) = "#{name}_made_now".to_sym

# Frees the symbols that are dead, and gives their numbers to others.
def churn
  2.times do |round|
    GC.start
    100.times { "filler_#{round}_#{it}".to_sym.then { |name| [name.name, name.to_proc, respond_to?(name)] } }
  end
end

GC.start
before = Symbol.all_symbols.size
1000.times { "passing_#{it}".to_sym }
GC.start
p Symbol.all_symbols.size - before < 200 # prints: true

holder = Class.new
holder.define_method(fresh("method")) { 1 }
holder.alias_method(fresh("alias"), fresh("method"))
holder.remove_method(fresh("method"))
holder.const_set(fresh("Constant"), 2)
holder.class_variable_set(fresh("@@shared"), 3)
holder.attr_accessor(fresh("attribute"))
record = Struct.new(fresh("member"))
held = [[fresh("element")], { fresh("key") => 4 }, fresh("proc").to_proc, 1.to_enum(fresh("each"))]
weak = ObjectSpace::WeakMap.new.tap { it[fresh("weak")] = 5 }
object = Object.new.tap { it.instance_variable_set(fresh("@own"), 6) }
eval("$#{fresh("global")} = 7; def later = :#{fresh("literal")}; later")
by_code = { fresh("hashed").hash => 8 }
id = fresh("numbered").object_id
churn

p holder.instance_method(fresh("alias")).original_name # prints: :method_made_now
p holder.constants # prints: [:Constant_made_now]
p holder.class_variables # prints: [:@@shared_made_now]
p holder.new.tap { it.send("#{fresh("attribute")}=", 1) }.instance_variables # prints: [:@attribute_made_now]
p record.members # prints: [:member_made_now]
p held.first(2) # prints: [[:element_made_now], {key_made_now: 4}]
p held[2].inspect[/&:\w+/] # prints: "&:proc_made_now"
p held[3] # prints: #<Enumerator: 1:each_made_now>
p weak.keys.all?(fresh("weak")) # prints: true
p object.instance_variables # prints: [:@own_made_now]
p eval("$#{fresh("global")}"), later # prints: 7
# prints: :literal_made_now
p by_code[fresh("hashed").hash] # prints: 8
p 100.times.all? { "again_#{it}".then { |text| text.to_sym.name == text && text.to_sym.object_id != id } } # prints: true

# A number that is used again brings no answer from its earlier name.
100.times { |n| holder.new.respond_to?("asked_#{n}".to_sym) }
GC.start
p 100.times.all? { |n| holder.define_method("defined_#{n}") { n } && holder.new.send("defined_#{n}") == n } # prints: true

# Marshal refers back to a symbol that only it still holds.
class Dropping
  def marshal_dump = nil
  def marshal_load(_) = churn
end
data = Marshal.dump([fresh("linked"), Dropping.new, fresh("linked")])
churn
p Marshal.load(data, ->(part) { Symbol === part && !$seen ? $seen = true : part }).last # prints: :linked_made_now
