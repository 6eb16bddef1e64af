# frozen_string_literal: true

require "bigdecimal"
require "bigdecimal/util"

p BigDecimal("0.1") + BigDecimal("0.2"), BigDecimal("1.5") * -4, 1 - BigDecimal("1e-3")
# prints: 0.3e0
# prints: -0.6e1
# prints: 0.999e0
p BigDecimal("2") / 3, BigDecimal("1").div(7, 3), BigDecimal("-7.5").divmod(2)
# prints: 0.66666666666666666666666666666667e0
# prints: 0.143e0
# prints: [-4, 0.5e0]
p BigDecimal("2.5").round, BigDecimal("2.5").round(half: :even), BigDecimal("-1.25").floor(1)
# prints: 3
# prints: 0.2e1
# prints: -0.13e1
p BigDecimal("1234.5678").to_s("3F"), BigDecimal("0.012").to_s("F"), "1.5kg".to_d, 0.1.to_d
# prints: "1 234.567 8"
# prints: "0.012"
# prints: 0.15e1
# prints: 0.1e0
p BigDecimal("2").sqrt(10).round(8), BigDecimal("1.1")**2, BigDecimal("1.50").to_r
# prints: 0.141421356e1
# prints: 0.121e1
# prints: (3/2)
p [BigDecimal("1") == 1, BigDecimal("NaN") < 1, BigDecimal("-Infinity") < -9, BigDecimal("-0").zero?]
# prints: [true, false, true, true]
BigDecimal("one") # raises: ArgumentError: invalid value for BigDecimal(): "one"
BigDecimal("NaN").to_i # raises: FloatDomainError: Computation results in 'NaN' (Not a Number)

# Precision counts the zeros after the point, and a quotient has 16 digits more than its longer operand.
p %w[0.01 0.00123 100 10.01].map { BigDecimal(it).precision } # prints: [2, 5, 3, 4]
p [BigDecimal("1e40") / 3, BigDecimal("7" * 70) / 13].map(&:n_significant_digits) # prints: [57, 86]
p BigDecimal("2e55").then { it.div(1_234_567) == (it / 1_234_567).floor } # prints: true
p ["1_.125".to_d, "1_e2".to_d] # prints: [0.1e1, 0.1e1]
BigDecimal("1_.5") # raises: ArgumentError
p Marshal.dump(BigDecimal("12.5")).end_with?("18:0.125e2") # prints: true
BigDecimal._load("-:1") # raises: TypeError
BigDecimal.save_exception_mode do
  BigDecimal.mode(BigDecimal::EXCEPTION_ALL, true)
  BigDecimal("NaN") # raises: FloatDomainError
  BigDecimal::NAN % 1 # raises: FloatDomainError
  BigDecimal("1") / 0 # raises: FloatDomainError: Divide by zero
  100.times.inject(BigDecimal("0.1")) { |small, _| small * small } # raises: FloatDomainError: Exponent underflow
end
p %w[1e20 1e-20].map { BigDecimal(it)._dump } # prints: ["9:0.1e21", "9:0.1e-19"]
