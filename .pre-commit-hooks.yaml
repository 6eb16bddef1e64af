- id: vernacular-check
  name: vernacular check
  description: Reports every error that loading the Ruby files would meet. Builds Vernacular with Cargo.
  entry: vernacular check
  language: rust
  types: [ruby]
  # It uses every core by itself.
  require_serial: true

- id: vernacular-check-system
  name: vernacular check
  description: The same check, by the vernacular that is on PATH.
  entry: vernacular check
  language: system
  types: [ruby]
  require_serial: true
