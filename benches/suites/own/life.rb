# Conway's Life on a set of cells: arrays as keys, tallies and sets.
require "harness"

AROUND = [-1, 0, 1].product([-1, 0, 1]) - [[0, 0]]

def step(cells)
  counts = cells.flat_map { |x, y| AROUND.map { |dx, dy| [x + dx, y + dy] } }.tally
  counts.filter_map { |cell, count| cell if count == 3 || (count == 2 && cells.include?(cell)) }.to_set
end

run_benchmark { 200.times.inject(Set[[1, 0], [2, 0], [0, 1], [1, 1], [1, 2]]) { |cells, _| step(cells) }.sort }
