require "date"
date = Date.new(2020, 1, 31)
p date # prints: #<Date: 2020-01-31 ((2458880j,0s,0n),+0s,2299161j)>
p [date + 30, date >> 1, date << 2, date.next_year(-1), Date.new(2021, -1, -1)].map(&:to_s)
# prints: ["2020-03-01", "2020-02-29", "2019-11-30", "2019-01-31", "2021-12-31"]
p [date - Date.new(2019, 1, 31), date.yday, date.cweek, date.friday?, date.leap?, date.mjd]
# prints: [(365/1), 31, 5, true, true, 58879]
p [Date.ordinal(2020, 60), Date.commercial(2020, 53, 7), Date.jd(0)].map(&:iso8601)
# prints: ["2020-02-29", "2021-01-03", "-4712-01-01"]
p date.step(date + 6, 3).map(&:day) # prints: [31, 3, 6]
# Ten days are missing where the calendars meet.
p [(Date.new(1582, 10, 4) + 1).to_s, Date.valid_date?(1582, 10, 10), Date.new(1582, 10, 10, Date::ENGLAND).julian?]
# prints: ["1582-10-15", false, true]
p [date.strftime("%-d %B %Y"), date.rfc2822, date.httpdate, date.jisx0301]
# prints: ["31 January 2020", "Fri, 31 Jan 2020 00:00:00 +0000", "Fri, 31 Jan 2020 00:00:00 GMT", "R02.01.31"]
time = DateTime.new(2001, 2, 3, 4, 5, 6.5r, "+07:00")
p [time.iso8601(1), time.new_offset(0).to_s, (time + 1/2r).hour, time.to_time, time === time.to_date]
# prints: ["2001-02-03T04:05:06.5+07:00", "2001-02-02T21:05:06+00:00", 16, 2001-02-03 04:05:06.5 +0700, true]
p DateTime.allocate.marshal_load(time.marshal_dump)
# prints: #<DateTime: 2001-02-03T04:05:06+07:00 ((2451943j,75906s,500000000n),+25200s,2299161j)>
Date.new(2021, 2, 29) # raises: Date::Error: invalid date
date + "1" # raises: TypeError: expected numeric
