module Helpers
  def shout = "#{render}!"
end

module Rendering
  refine Array do
    def render = map { |item| item.render }.join("+")
  end

  refine Integer do
    import_methods Helpers
    def render = "<#{self}>"
    def succ = super * 10
  end
end

def earlier = 1.succ

1.render # raises: NoMethodError
using Rendering
p [[1, [2]].render, 1.shout, 1.succ, earlier] # prints: ["<1>+<2>", "<1>!", 20, 2]
p [1.send(:render), [1].map(&:render), 1.method(:render).call] # prints: ["<1>", ["<1>"], "<1>"]
p [Module.used_modules, Rendering.refinements.map(&:target)] # prints: [[Rendering], [Array, Integer]]
p Rendering.refinements.first # prints: #<refinement:Array@Rendering>

module Late
  def self.activate = using(Rendering)
end
Late.activate # raises: RuntimeError: Module#using is not permitted in methods
Module.new { refine(String, &proc {}) } # raises: ArgumentError: can't pass a Proc as a block to Module#refine
