time = Time.new(2021, 1, 3, 16, 5, 6.789r, "-03:30")
p time.strftime("%F %T %z %:z %::z %s") # prints: "2021-01-03 16:05:06 -0330 -03:30 -03:30:00 1609702506"
p time.strftime("%a %A %b %B %^b %#p %P %I %l %e %-d %j %y %C")
# prints: "Sun Sunday Jan January JAN pm pm 04  4  3 3 003 21 20"
p time.strftime("%G-W%V-%u %U %W %w") # prints: "2020-W53-7 01 00 0"
p time.strftime("%L %N %1N %12N|%10A|%06Y|%_5m|%c|%% %q")
# prints: "789 789000000 7 789000000000|    Sunday|002021|    1|Sun Jan  3 16:05:06 2021|% %q"
p [time.to_s, time.inspect, time.iso8601(2), time.ctime]
# prints: ["2021-01-03 16:05:06 -0330", "2021-01-03 16:05:06.789 -0330", "2021-01-03T16:05:06.78-03:30", "Sun Jan  3 16:05:06 2021"]
time.strftime("%1000000000Y") # raises: Errno::ERANGE
