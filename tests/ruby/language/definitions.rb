# frozen_string_literal: true

# Classes, modules, constants, class variables, alias and undef.
def failure
  yield
rescue StandardError => error
  [error.class, error.message.lines.first.chomp]
end

module Outer
  LIMIT = 3
  class Inner
    @@count = 0
    def self.count = @@count += LIMIT
  end
  class Child < Inner
    def self.reset = @@count = 10
  end
end
Outer::Child.reset
p Outer::Inner.count # prints: 13
p(class Outer::Inner; Module.nesting; end) # prints: [Outer::Inner]
p(class << Outer; self; end) # prints: #<Class:Outer>
Outer::EXTRA ||= 1
::TOP ||= Outer::EXTRA + 1
p TOP # prints: 2

p(failure { eval "class Outer; end" }) # prints: [TypeError, "Outer is not a class"]
p(failure { eval "module Outer::Inner; end" }) # prints: [TypeError, "Inner is not a module"]
p(failure { eval "class Outer::Child < String; end" }) # prints: [TypeError, "superclass mismatch for class Child"]
p(failure { eval "class Fresh < 1; end" })
# prints: [TypeError, "superclass must be an instance of Class (given an instance of Integer)"]
p(failure { eval "class << 1; end" }) # prints: [TypeError, "can't define singleton"]
p(failure { eval "class Outer::Inner; @@missing; end" })
# prints: [NameError, "uninitialized class variable @@missing in Outer::Inner"]

class Speaker
  p(def speak = :hello) # prints: :speak
  alias greet speak
  alias :"say_#{1}" :speak
  undef speak
end
p [Speaker.new.greet, Speaker.new.say_1, Speaker.new.respond_to?(:speak)] # prints: [:hello, :hello, false]

$original = 1
alias $other $original
$other += 1
p $original # prints: 2

def leaves_singleton_body
  class << self
    return :inner
  end
  :outer
end
p leaves_singleton_body # prints: :inner
p eval("# shareable_constant_value: literal\nSHARED = { a: ['b'] }")[:a][0].frozen? # prints: true
