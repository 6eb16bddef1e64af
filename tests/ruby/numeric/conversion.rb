p [Integer("0x1f"), Integer(" -1_000 "), Integer("z", 36), Integer(2.9), Integer("1x", exception: false)]
# prints: [31, -1000, 35, 2, nil]
p [Float("1e3"), Float("0x1p4"), Float(1/4r), Float("", exception: false)] # prints: [1000.0, 16.0, 0.25, nil]
p ["12abc".to_i, "ff".hex, "0b11".oct, "11".to_i(2), "1.5e2x".to_f, "3/4 cup".to_r, "1-2i!".to_c]
# prints: [12, 255, 3, 3, 150.0, (3/4), (1-2i)]
Integer("1__0") # raises: ArgumentError: invalid value for Integer(): "1__0"
Integer(nil) # raises: TypeError: can't convert nil into Integer
Integer(1, 2) # raises: ArgumentError: base specified for non string value
Float("1.5x") # raises: ArgumentError: invalid value for Float(): "1.5x"
