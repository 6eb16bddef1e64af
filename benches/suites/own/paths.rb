# Finds shortest paths on a grid: arrays, a binary heap and a set.
require "harness"

class Heap
  def initialize(&order) = (@items = []; @order = order)
  def empty? = @items.empty?

  def push(item)
    at = @items.size
    @items << item
    while at > 0 && @order.call(item, @items[parent = (at - 1) / 2])
      @items[at], @items[parent] = @items[parent], item
      at = parent
    end
  end

  def pop
    top, last = @items.first, @items.pop
    return top if empty?

    at = 0
    loop do
      child = (2 * at) + 1
      child += 1 if child + 1 < @items.size && @order.call(@items[child + 1], @items[child])
      break unless child < @items.size && @order.call(@items[child], last)

      @items[at] = @items[child]
      at = child
    end
    @items[at] = last
    top
  end
end

SIZE = 130
COSTS = Array.new(SIZE) { Array.new(SIZE) { rand(1..9) } }

run_benchmark do
  seen = Set.new
  heap = Heap.new { |a, b| a[0] < b[0] }
  heap.push([0, 0, 0])
  until heap.empty?
    cost, x, y = heap.pop
    break cost if x == SIZE - 1 && y == SIZE - 1
    next unless seen.add?([x, y])

    [[1, 0], [0, 1], [-1, 0], [0, -1]].each do |dx, dy|
      heap.push([cost + COSTS[y + dy][x + dx], x + dx, y + dy]) if (x + dx).between?(0, SIZE - 1) && (0...SIZE).cover?(y + dy)
    end
  end
end
