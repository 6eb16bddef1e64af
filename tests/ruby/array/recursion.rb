# Arrays as text, and arrays that contain themselves.
p [[1, [2, nil, "é"]].join(","), [].join.encoding, [].inspect.encoding, [:a, "b", nil].to_s]
# prints: ["1,2,,é", #<Encoding:US-ASCII>, #<Encoding:US-ASCII>, "[:a, \"b\", nil]"]
a = [1]
a << a
b = [1]
b << b
p [a, a == b, a.eql?(b), a <=> b, a.hash == b.hash, a.hash == [1, a].hash, a.flatten(1).size]
# prints: [[1, [...]], true, true, 0, true, true, 3]
a.join # raises: ArgumentError: recursive array join
a.flatten # raises: ArgumentError: tried to flatten recursive array
shared = [1]
p [[shared, shared].flatten, [shared, shared].join] # prints: [[1, 1], "11"]
deep = (1..2000).inject([0]) { |inner, _| [inner] }
p deep.flatten # prints: [0]
