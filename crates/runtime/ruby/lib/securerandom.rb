# frozen_string_literal: true

require "random/formatter"

# Random values from the operating system, fit for secrets.
module SecureRandom
  VERSION = "0.4.1"

  extend Random::Formatter

  def self.bytes(count) = gen_random(count)
  def self.gen_random(count) = Random.urandom(count)
end
