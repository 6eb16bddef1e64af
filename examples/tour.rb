# A tour of Vernacular.
#
#   vernacular examples/tour.rb            runs it
#   vernacular rewrite examples/tour.rb    shows the plain Ruby that it becomes

puts "Sigils are worked out, and checked, before the program runs."

DAY = ~n(24 * 60 * 60)
LAUNCH = ~d(January 1st, 2017)
GUIDE = ~u(https://example.com/guide#sigils)

puts "  A day has #{DAY} seconds."
puts "  The launch was on a #{LAUNCH.strftime("%A")}."
puts "  The guide is at #{GUIDE.host}, under #{GUIDE.fragment}."
puts "  In a string, ~n(1 + 1) is only text."

puts "", "Types are checked on the way in and on the way out."

def seconds_since_launch(day : Date) : Integer
  (day - LAUNCH).to_i * DAY
end

def nickname(name : String) : String
  name[/\A\w{3}/]
end

puts "  That spring began #{seconds_since_launch(~d(2017-03-20))} seconds in."
begin
  seconds_since_launch("tomorrow")
rescue ArgumentError => error
  puts "  #{error.message}"
end
begin
  nickname("Al")
rescue RuntimeError => error
  puts "  #{error.message}"
end

puts "", "The rest of this syntax comes from three rules in vernacular.toml."

ticket = ~m(12.50)
fee = ticket * 8pct
puts "  A ticket is #{ticket} cents, and its fee #{fee.to_i}."
puts "  Two of them come to #{double(ticket + fee).to_i}."
