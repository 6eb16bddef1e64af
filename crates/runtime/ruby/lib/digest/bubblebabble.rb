# frozen_string_literal: true

require "digest"

# The Bubble Babble encoding, which spells bytes as syllables that can be read aloud.
module Digest
  def self.bubblebabble(data)
    vowels = "aeiouy"
    consonants = "bcdfghklmnprstvzx"
    bytes = String.new(data).bytes
    text = "x".b
    sum = 1
    bytes.each_slice(2) do |first, second|
      text << vowels[((first >> 6) + sum) % 6] << consonants[(first >> 2) & 15] << vowels[((first & 3) + (sum / 6)) % 6]
      next unless second

      text << consonants[second >> 4] << "-" << consonants[second & 15]
      sum = ((sum * 5) + (first * 7) + second) % 36
    end
    text << vowels[sum % 6] << "x" << vowels[sum / 6] if bytes.size.even?
    text << "x"
  end

  # Bubble Babble for a digest that is under way.
  module Instance
    def bubblebabble = Digest.bubblebabble(digest)
  end

  # Bubble Babble for the digest of a string.
  class Class
    def self.bubblebabble(*args) = Digest.bubblebabble(digest(*args))
  end
end
