time = Time.utc(2024, 2, 29, 13, 4, 5.25r)
p [time.to_a, time.usec, time.to_i, time.to_r, time.thursday?]
# prints: [[5, 4, 13, 29, 2, 2024, 4, 60, false, "UTC"], 250000, 1709211845, (6836847381/4), true]
p [time + 86_400, time - 0.25, time - Time.utc(2024), time.round, time.ceil(1)]
# prints: [2024-03-01 13:04:05.25 UTC, 2024-02-29 13:04:05 UTC, 5144645.25, 2024-02-29 13:04:05 UTC, 2024-02-29 13:04:05.3 UTC]
p [Time.utc(2023, 2, 31), Time.utc("2000", "dec", "31", 24), Time.utc(10**12).yday, Time.at(1/3r).utc]
# prints: [2023-03-03 00:00:00 UTC, 2001-01-01 00:00:00 UTC, 1, 1970-01-01 00:00:00 1/3 UTC]
p [time == time.getlocal("+09:00"), time.hash == time.getlocal("-01:00").hash, time <=> 1] # prints: [true, true, nil]
p Time.new("2024-12-25 09:30:00.5 +01:00") # prints: 2024-12-25 09:30:00.5 +0100
p Time.send(:_load, Time.new(1066, 10, 14, 9, 0, 1.000000007r, "+01:00").send(:_dump))
# prints: 1066-10-14 09:00:01.000000007 +0100
Time.utc(2024, 13) # raises: ArgumentError: mon out of range
Time.new("2024-12-25") # raises: ArgumentError: no time information
time + time # raises: TypeError: time + time?
