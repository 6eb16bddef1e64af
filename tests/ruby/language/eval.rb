# frozen_string_literal: true

# Strings compiled against the scopes around them.
def scopes(a, *, &block)
  [2].map { |b| eval("a += b; fresh = 1; [a, [1].map { a + b + fresh }, block.call, [*]]") } << a << defined?(fresh)
end
p(scopes(1, :rest) { :block }) # prints: [[3, [6], :block, [:rest]], 3, nil]

def leaves = (eval("return :early"); :late)
p leaves # prints: :early
p eval("[__FILE__, __LINE__]", nil, "made.rb", 7) # prints: ["made.rb", 7]

begin
  eval("1 +", nil, "bad.rb")
rescue SyntaxError => error
  p error.message.lines.first # prints: "bad.rb:1: syntax errors found\n"
end
