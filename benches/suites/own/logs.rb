# A report from a server's log: regexps, times, grouping and formatting.
require "harness"

LINES = Array.new(8000) do |i|
  "#{1_700_000_000 + (i * 97)} #{%w[GET POST PUT][i % 3]} /shop/#{%w[cart items users orders][i * 7 % 4]}/#{i % 50} " \
    "#{i % 17 == 0 ? 500 : 200} #{(i * 31 % 900) / 10.0}ms"
end
ENTRY = %r{\A(?<at>\d+) (?<verb>[A-Z]+) /shop/(?<part>\w+)/\d+ (?<status>\d{3}) (?<took>[\d.]+)ms\z}
Request = Data.define(:day, :route, :failed, :took)

run_benchmark do
  requests = LINES.filter_map do |line|
    entry = ENTRY.match(line) or next
    Request.new(Time.at(entry[:at].to_i).utc.strftime("%F"), "#{entry[:verb]} #{entry[:part]}", entry[:status] == "500",
                entry[:took].to_f)
  end
  requests.group_by { [it.day, it.route] }.sort_by(&:first).map do |(day, route), all|
    times = all.map(&:took).sort
    format("%s %-12s %4d %3d %6.1f", day, route, all.size, all.count(&:failed), times[times.size * 9 / 10])
  end.join("\n").sum
end
