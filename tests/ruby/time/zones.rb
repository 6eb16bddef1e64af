ENV["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
p [Time.local(2021, 1, 1).zone, Time.local(2021, 7, 1).dst?, Time.at(0)]
# prints: ["EST", true, 1969-12-31 19:00:00 -0500]
# Clocks skip the first of these, and show the second twice.
p [Time.local(2021, 3, 14, 2, 30), Time.local(2021, 11, 7, 1, 30), Time.local(2021, 11, 7, 1, 30) + 3600]
# prints: [2021-03-14 03:30:00 -0400, 2021-11-07 01:30:00 -0500, 2021-11-07 02:30:00 -0500]
p [Time.at(0, in: "+05:30"), Time.at(0, in: "Z").utc?, Time.at(0, in: "B"), Time.at(0, in: -61)]
# prints: [1970-01-01 05:30:00 +0530, true, 1970-01-01 02:00:00 +0200, 1969-12-31 23:58:59 -000101]
class Zone
  def utc_to_local(time) = time + 7200
  def local_to_utc(time) = time - 7200
  def name = "Two"
end

zone = Zone.new
p [Time.at(0, in: zone), Time.new(2000, in: zone).getutc, Time.at(0, in: zone).strftime("%Z")]
# prints: [1970-01-01 02:00:00 +0200, 1999-12-31 22:00:00 UTC, "Two"]
Time.at(0, in: "+24:00") # raises: ArgumentError: utc_offset out of range
Time.at(0).freeze.utc # raises: FrozenError: can't modify frozen Time: 1969-12-31 19:00:00 -0500

# Each half hour across both changes of a year, forward and back, whatever was asked just before.
ENV["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
halves = [1_710_000_000, 1_730_560_000].flat_map { |start| (0..96).map { start + (it * 1800) } }
p [halves, halves.reverse].map { |all| all.count { Time.at(it).dst? } } # prints: [97, 97]
