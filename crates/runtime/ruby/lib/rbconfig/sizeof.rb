# frozen_string_literal: true

require "rbconfig"

# The sizes and limits of C's types. The VM runs only where pointers and longs have 64 bits.
module RbConfig
  SIZEOF = {
    1 => ["char", "int8_t", "uint8_t"],
    2 => ["short", "int16_t", "uint16_t"],
    4 => ["int", "float", "int32_t", "uint32_t"],
    8 => ["long", "long long", "void*", "double", "size_t", "ssize_t", "ptrdiff_t", "off_t", "time_t", "int64_t",
          "uint64_t", "intptr_t", "uintptr_t"]
  }.flat_map { |size, types| types.map { |type| [type, size] } }.to_h.freeze

  limits = { "FIXNUM_MAX" => (2**62) - 1, "FIXNUM_MIN" => -(2**62), "SIZE_MAX" => (2**64) - 1,
             "SSIZE_MAX" => (2**63) - 1 }
  { "CHAR" => 8, "SHRT" => 16, "INT" => 32, "LONG" => 64, "LLONG" => 64, "INT8" => 8, "INT16" => 16, "INT32" => 32,
    "INT64" => 64, "INTPTR" => 64 }.each do |type, bits|
    limits["#{type}_MAX"] = (2**(bits - 1)) - 1
    limits["#{type}_MIN"] = -(2**(bits - 1))
    limits["U#{type}_MAX"] = (2**bits) - 1
  end
  LIMITS = limits.freeze
end
