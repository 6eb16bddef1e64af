# Simplifying and differentiating formulas: pattern matching on nested arrays.
require "harness"

def derive(term)
  case term
  in :x then 1
  in Integer then 0
  in [:+, left, right] then [:+, derive(left), derive(right)]
  in [:*, left, right] then [:+, [:*, derive(left), right], [:*, left, derive(right)]]
  end
end

def simplify(term)
  return term unless term in [operator, left, right]

  case [operator, simplify(left), simplify(right)]
  in [_, Integer => a, Integer => b] then a.public_send(operator, b)
  in [:*, 0, _] | [:*, _, 0] then 0
  in [:+, 0, other] then other
  in [:*, 1, other] then other
  in [:+, other, 0] then other
  in simpler then simpler
  end
end

POLYNOMIAL = (1..14).inject(1) { |term, n| [:*, [:+, :x, n], term] }

run_benchmark { 4.times.inject(POLYNOMIAL) { |term, _| simplify(derive(term)) }.flatten.size }
