# frozen_string_literal: true

# super, with and without arguments.
class Base
  def show(*args, **keywords) = [args, keywords, block_given? ? yield : nil]
end

def child(source) = Class.new(Base) { class_eval(source) }.new
p child("def show(a, b = 2, *c, d) = (a = 0; super)").show(1, 9) # prints: [[0, 2, 9], {}, nil]
p child("def show(k: 1, **rest) = (k += 1; super)").show(z: 3) # prints: [[], {z: 3, k: 2}, nil]
p child("def show(a) = super()").show(1) { :kept } # prints: [[], {}, :kept]
p child("def show(a) = super(a, 2, &nil)").show(1) { :dropped } # prints: [[1, 2], {}, nil]
p child("def show(a) = [1].map { super() { :own } }").show(1) # prints: [[[], {}, :own]]
p child("def show(...) = super").show(1, k: 2) # prints: [[1], {k: 2}, nil]
p child("def show(a) = eval('super')").show(1) # prints: [[1], {}, nil]
p child("def show = defined?(super)").show # prints: "super"
p child("def other = defined?(super)").other # prints: nil
