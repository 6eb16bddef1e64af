p [Complex(1, 2) * Complex(3, 4), Complex(1, 2) / Complex(3, 4), Complex(1.0, 2) / 2, 1i**2, (1 + 1i)**-2]
# prints: [(-5+10i), ((11/25)+(2/25)*i), (0.5+1i), (-1+0i), ((0/1)-(1/2)*i)]
p [Complex(3, 4).abs, Complex(3, -4).conjugate, Complex(0, 1).arg, Complex.polar(2, 0), Complex("1/2+3.5i")]
# prints: [5.0, (3+4i), 1.5707963267948966, (2+0.0i), ((1/2)+3.5i)]
p [Complex(2, 0) == 2, Complex(2, 0).to_i, Complex(1, 1) <=> 1, Complex(0, Float::NAN).to_s]
# prints: [true, 2, nil, "0+NaN*i"]
Complex(1, 1).to_f # raises: RangeError: can't convert 1+1i into Float
Complex(1, 1) < 2 # raises: NoMethodError: undefined method '<' for an instance of Complex
Complex.rect("1") # raises: TypeError: not a real
