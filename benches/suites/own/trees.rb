# Evaluates a syntax tree: polymorphic calls, hashes and pattern matching.
require "harness"

Number = Data.define(:value) { def run(_) = value }
Name = Data.define(:name) { def run(scope) = scope.fetch(name) }
Assign = Data.define(:name, :value) { def run(scope) = scope[name] = value.run(scope) }
Sequence = Data.define(:steps) { def run(scope) = steps.each { |step| step.run(scope) } }
Choice = Data.define(:test, :yes, :no) { def run(scope) = (test.run(scope) ? yes : no).run(scope) }
Repeat = Data.define(:test, :body) { def run(scope) = (body.run(scope) while test.run(scope)) }
Operation = Data.define(:operator, :left, :right) do
  def run(scope)
    a = left.run(scope)
    b = right.run(scope)
    case operator
    when :+ then a + b
    when :* then a * b
    when :/ then a / b
    when :% then a % b
    when :< then a < b
    end
  end
end

def parse(form)
  case form
  in Integer then Number.new(form)
  in Symbol then Name.new(form)
  in [:set, name, value] then Assign.new(name, parse(value))
  in [:do, *steps] then Sequence.new(steps.map { parse(it) })
  in [:if, *parts] then Choice.new(*parts.map { parse(it) })
  in [:while, test, body] then Repeat.new(parse(test), parse(body))
  in [operator, left, right] then Operation.new(operator, parse(left), parse(right))
  end
end

STEP = [:if, [:<, [:%, :n, 2], 1], [:set, :n, [:/, :n, 2]], [:set, :n, [:+, [:*, :n, 3], 1]]]
COLLATZ = [:while, [:<, :i, 2000], [:do, [:set, :i, [:+, :i, 1]], [:set, :n, :i], [:while, [:<, 1, :n], [:do, STEP, [:set, :steps, [:+, :steps, 1]]]]]]

run_benchmark { { i: 0, steps: 0 }.tap { |scope| parse(COLLATZ).run(scope) } }
