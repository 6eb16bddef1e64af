# frozen_string_literal: true

# Times a hot Tuby function beside its Ruby twin. Run it with `vernacular benches/twins.rb`.
require_relative "twins.tb"

module Rubies
  def self.collatz(limit)
    steps = 0
    start = 1
    while start < limit
      n = start
      while n > 1
        n = n % 2 == 0 ? n / 2 : (3 * n) + 1
        steps += 1
      end
      start += 1
    end
    steps
  end
end

abort "the twins disagree" unless Tubies.collatz(1000) == Rubies.collatz(1000)
rounds = Array.new(40) do
  [Tubies, Rubies].map do |twin|
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    twin.collatz(30_000)
    Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
  end
end
puts format("Tuby %.2f ms, Ruby %.2f ms", *rounds.transpose.map { it.min * 1e3 })
