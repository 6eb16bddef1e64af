require "date"
p ["3rd Feb 2001", "Feb 3, 01", "2001/2/3", "3.2.2001", "20010203", "2001-W05-6", "H13.02.03"].map { Date.parse(it).yday }
# prints: [34, 34, 34, 34, 34, 34, 34]
p DateTime.parse("Sat, 3 Feb 2001 4:05 pm EST").to_s # prints: "2001-02-03T16:05:00-05:00"
p Date._parse("10:20:30.5 +09:00").sort
# prints: [[:hour, 10], [:min, 20], [:offset, 32400], [:sec, 30], [:sec_fraction, (1/2)], [:zone, "+09:00"]]
p [Date.iso8601("2001-034"), Date.rfc2822("3 Feb 2001 00:00 GMT"), Date.xmlschema("2001-02")].map(&:to_s)
# prints: ["2001-02-03", "2001-02-03", "2001-02-01"]
p [Date.strptime("03/02/01", "%d/%m/%y"), Date.strptime("2001 04 6", "%Y %U %w")].map(&:to_s)
# prints: ["2001-02-03", "2001-02-03"]
p DateTime.strptime("86400 +0100", "%s %z").to_s # prints: "1970-01-02T01:00:00+01:00"
p Date._strptime("2001 and more", "%Y") # prints: {year: 2001, leftover: " and more"}
Date.parse("soon") # raises: Date::Error: invalid date
Date.strptime("2001-02-30") # raises: Date::Error: invalid date
Date.parse("1" * 200) # raises: ArgumentError: string length (200) exceeds the limit 128
p Date._parse("13:20:00 S").values_at(:zone, :offset) # prints: ["S", -21600]
p Date._iso8601("---03T040506Z").values_at(:mday, :hour) # prints: [3, 4]
