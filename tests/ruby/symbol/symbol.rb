# Symbols.

p %i[a a? a= A @a @@a $a $1 $~ + []= <=> é] # prints: [:a, :a?, :a=, :A, :@a, :@@a, :$a, :$1, :$~, :+, :[]=, :<=>, :é]
p ["", "a b", "9a", "a?b", "@", "@1", "$-ab", "=", "a\n"].map(&:to_sym)
# prints: [:"", :"a b", :"9a", :"a?b", :"@", :"@1", :"$-ab", :"=", :"a\n"]
p [:a <=> :b, :a <=> "a", :aB.casecmp?(:Ab), :héllo.size, :héllo[1, 2], :az.succ, :éa.capitalize]
# prints: [-1, nil, true, 5, "él", :ba, :Éa]
p [:a.encoding, :é.encoding, :a.name.equal?(:a.name), :a.to_s.frozen?, :ab.end_with?("b")]
# prints: [#<Encoding:US-ASCII>, #<Encoding:UTF-8>, true, false, true]
p :upcase.to_proc.call("a") # prints: "A"
"\xff".to_sym # raises: EncodingError: invalid symbol in encoding UTF-8 :"\xFF"
Symbol.new # raises: NoMethodError: undefined method 'new' for class Symbol
