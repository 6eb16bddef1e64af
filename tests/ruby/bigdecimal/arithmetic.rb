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
