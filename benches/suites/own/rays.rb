# Traces rays through a few spheres: short-lived objects and floats.
require "harness"

class Vec
  attr_reader :x, :y, :z

  def initialize(x, y, z) = (@x = x; @y = y; @z = z)
  def +(other) = Vec.new(x + other.x, y + other.y, z + other.z)
  def -(other) = Vec.new(x - other.x, y - other.y, z - other.z)
  def *(other) = Vec.new(x * other, y * other, z * other)
  def dot(other) = (x * other.x) + (y * other.y) + (z * other.z)
  def unit = self * (1.0 / Math.sqrt(dot(self)))
end

Sphere = Struct.new(:centre, :radius, :shine) do
  def distance(origin, direction)
    offset = origin - centre
    half = offset.dot(direction)
    square = (half * half) - offset.dot(offset) + (radius * radius)
    return if square < 0

    distance = -half - Math.sqrt(square)
    distance if distance > 1e-6
  end
end

SPHERES = Array.new(9) { |i| Sphere.new(Vec.new((i % 3 * 2.2) - 2.2, (i / 3 * 2.2) - 2.2, 7.0 + (i % 2)), 1.0, i / 10.0) }
LIGHT = Vec.new(-1.0, 1.0, -1.0).unit

def shade(origin, direction, depth)
  sphere, distance = SPHERES.filter_map { |s| (d = s.distance(origin, direction)) && [s, d] }.min_by(&:last)
  return 0.1 unless sphere

  point = origin + (direction * distance)
  normal = (point - sphere.centre).unit
  light = normal.dot(LIGHT).clamp(0.0, 1.0)
  depth.zero? ? light : light + (sphere.shine * shade(point, direction - (normal * (2 * direction.dot(normal))), depth - 1))
end

run_benchmark do
  (0...120).sum { |y| (0...120).sum { |x| shade(Vec.new(0.0, 0.0, 0.0), Vec.new((x - 60) / 120.0, (y - 60) / 120.0, 1.0).unit, 3) } }.round(6)
end
