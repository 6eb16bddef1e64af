require "time"
ENV["TZ"] = "UTC0"
p [Time.parse("2020-02-03 10:00 PST"), Time.parse("16:30", Time.utc(2000, 10, 31, 12))]
# prints: [2020-02-03 10:00:00 -0800, 2000-10-31 16:30:00 +0000]
p [Time.iso8601("2020-01-02T03:04:05.25Z"), Time.strptime("5 Jan 21 +0100", "%d %b %y %z")]
# prints: [2020-01-02 03:04:05.25 UTC, 2021-01-05 00:00:00 +0100]
p [Time.rfc2822("Thu, 06 Oct 2011 02:26:12 -0500").httpdate, Time.httpdate("Thu Oct  6 02:26:12 2011").rfc2822]
# prints: ["Thu, 06 Oct 2011 07:26:12 GMT", "Thu, 06 Oct 2011 02:26:12 -0000"]
Time.parse("never") # raises: ArgumentError: no time information in "never"
Time.iso8601("yesterday") # raises: ArgumentError: invalid xmlschema format: "yesterday"

# A library's own format, built as RSS builds one.
def Time.from_fields(*fields, zone) = force_zone!(utc(*apply_offset(*fields, zone_offset(zone))), zone)
p Time.from_fields(2020, 1, 1, 0, 30, 0, "+09:15") # prints: 2020-01-01 00:30:00 +0915
