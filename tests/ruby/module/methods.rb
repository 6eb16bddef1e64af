class Account
  def self.method_added(name) = (@added ||= []) << name

  p attr_accessor(:balance) # prints: [:balance, :balance=]
  define_method(:double) { |amount = balance| amount * 2 }
  alias_method :twice, :double

  private

  attr_reader :pin
  define_method(:audit) { :audited }

  protected def rank = 1
  p @added # prints: [:balance, :balance=, :double, :twice, :pin, :audit, :rank]
end
p Account.public_instance_methods(false).sort # prints: [:balance, :balance=, :double, :twice]
p Account.private_instance_methods(false).sort # prints: [:audit, :pin]
p [Account.method_defined?(:rank), Account.method_defined?(:to_s, false)] # prints: [true, false]
Account.new.twice(1, 2) # raises: ArgumentError: wrong number of arguments (given 2, expected 0..1)
Account.attr_reader("a?") # raises: NameError: invalid attribute name 'a?'
Account.define_method(:x, 1) # raises: TypeError: wrong argument type Integer (expected Proc/Method/UnboundMethod)
Account.define_method(:x, "".method(:size)) # raises: TypeError: bind argument must be a subclass of String

class Savings < Account
  public :audit
  undef_method :double
  private_class_method :new
end
p [Savings.allocate.audit, Savings.undefined_instance_methods] # prints: [:audited, [:double]]
p Savings.instance_methods.include?(:double) # prints: false
Savings.new # raises: NoMethodError: private method 'new' called for class Savings
Savings.remove_method(:twice) # raises: NameError: method 'twice' not defined in Savings

module Tools
  def early = 1
  module_function :early

  module_function

  def late = 2
end
p [Tools.early, Tools.late, Tools.singleton_methods.sort, Tools.instance_methods] # prints: [1, 2, [:early, :late], []]

def keywords(key:) = key
ruby2_keywords def relay(*args) = keywords(*args)
p relay(key: 3) # prints: 3
