# frozen_string_literal: true

# What defined? says of each kind of expression.
local = 1
@set = nil
p [defined?(local), defined?(@set), defined?(@unset), defined?($stdout), defined?($unset)]
# prints: ["local-variable", "instance-variable", nil, "global-variable", nil]
p [defined?(nil), defined?(self), defined?(true), defined?(1), defined?(local = 2), local]
# prints: ["nil", "self", "true", "expression", "assignment", 1]
p [defined?(String), defined?(Missing), defined?(Float::NAN), defined?(Missing::A), defined?(::Kernel)]
# prints: ["constant", nil, "constant", nil, "constant"]
p [defined?(puts), defined?(missing), defined?(1.puts), defined?(1 + 1), defined?(puts(missing))]
# prints: ["method", nil, nil, "method", nil]
p [defined?([1, missing]), defined?(missing && 1), defined?(raise("no").size), $!]
# prints: [nil, "expression", nil, nil]

def block_test = defined?(yield)
p [block_test, block_test {}] # prints: [nil, "yield"]

"ab" =~ /(a)(x)?/
p [defined?($1), defined?($2), defined?($&), defined?($~)]
# prints: ["global-variable", nil, "global-variable", "global-variable"]

calls = []
p [defined?(calls.push(1).push(2).size), calls] # prints: ["method", [1, 2]]
