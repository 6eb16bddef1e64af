# A line diff by the longest common subsequence: a table of arrays, and string equality.
require "harness"

OLD = Array.new(500) { "line #{it * it % 311}" }
NEW = OLD.each_with_index.flat_map { |line, i| i % 9 == 0 ? [] : i % 13 == 0 ? [line, "new #{i}"] : [line] }

def common_lengths(old, new)
  table = Array.new(old.size + 1) { Array.new(new.size + 1, 0) }
  (old.size - 1).downto(0) do |i|
    (new.size - 1).downto(0) do |j|
      table[i][j] = old[i] == new[j] ? table[i + 1][j + 1] + 1 : [table[i + 1][j], table[i][j + 1]].max
    end
  end
  table
end

run_benchmark do
  table, changes, i, j = common_lengths(OLD, NEW), [], 0, 0
  while i < OLD.size && j < NEW.size
    next i, j = i + 1, j + 1 if OLD[i] == NEW[j]

    changes << (table[i + 1][j] >= table[i][j + 1] ? "-#{OLD[(i += 1) - 1]}" : "+#{NEW[(j += 1) - 1]}")
  end
  changes.join("\n").sum
end
