# frozen_string_literal: true

module Vernacular
  # The executable must have the same version.
  VERSION = "0.1.0"
end
