AllCops:
  TargetRubyVersion: 3.2
  NewCops: disable
  SuggestExtensions: false
  DisabledByDefault: true
  Exclude:
    # These are data: they test odd corners of Ruby, or use syntax that only the rewriter knows.
    - "tests/**/*"
    - "crates/*/tests/**/*"
    - "examples/**/*"
    - "target/**/*"
    - "benches/suites/**/*"

Layout:
  Enabled: true

Lint:
  Enabled: true

# The core library's `initialize` methods return what CRuby's do, and set up their objects through primitives.
Lint/MissingSuper:
  Exclude: ["crates/runtime/ruby/**/*"]

Lint/ReturnInVoidContext:
  Exclude: ["crates/runtime/ruby/**/*"]

# It takes the values of those methods, and of blocks that are given to `each`, to be unused.
Lint/Void:
  Exclude: ["crates/runtime/ruby/**/*"]

Layout/LineLength:
  Max: 120

Style/FrozenStringLiteralComment:
  Enabled: true

Style/StringLiterals:
  Enabled: true
  EnforcedStyle: double_quotes
