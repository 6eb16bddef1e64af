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
    - "benches/**/*"

Layout:
  Enabled: true

Lint:
  Enabled: true

Layout/LineLength:
  Max: 120

Style/FrozenStringLiteralComment:
  Enabled: true

Style/StringLiterals:
  Enabled: true
  EnforcedStyle: double_quotes
