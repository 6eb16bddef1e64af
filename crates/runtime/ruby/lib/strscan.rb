# frozen_string_literal: true

Primitive.install_library("strscan")

# Lexical scanning of a string.
class StringScanner
  Version = "3.1.6"

  def self.must_C_version = self
end

ScanError = StringScanner::Error unless defined?(ScanError)
