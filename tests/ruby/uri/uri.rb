# The uri library.

require "uri"

uri = URI("https://me:secret@example.com:8443/a/b?q=1#top")
p uri.select(:scheme, :userinfo, :host, :port, :path, :query, :fragment)
# prints: ["https", "me:secret", "example.com", 8443, "/a/b", "q=1", "top"]
p [uri.class, uri.request_uri, uri.origin] # prints: [URI::HTTPS, "/a/b?q=1", "https://example.com:8443"]
p URI.split("//[::1]:80/x") # prints: [nil, nil, "[::1]", "80", nil, "/x", nil, nil, nil]
p [URI("urn:isbn:1?x").opaque, URI("http://a?b c").to_s, URI("file:/a").to_s]
# prints: ["isbn:1?x", "http://a?b%20c", "file:///a"]
p(%w[g ../g /g //g ?y #s . ../../../g g/./h/..].map { URI.join("http://a/b/c/d?q", _1).to_s })
# prints: ["http://a/b/c/g", "http://a/b/g", "http://a/g", "http://g", "http://a/b/c/d?y", "http://a/b/c/d?q#s", "http://a/b/c/", "http://a/g", "http://a/b/c/g/"]
p(%w[/b/c/d /b/x /b/c/ /y?z].map { URI("http://a#{_1}").route_from("http://a/b/c/d").to_s })
# prints: ["", "../x", "./", "../../y?z"]
p URI("HTTP://Example.com") == URI("http://example.com:80/") # prints: true
p URI::HTTPS.build(host: "example.com", path: "/a", query: "b=1") # prints: #<URI::HTTPS https://example.com/a?b=1>
uri.host = "other.example"
p uri # prints: #<URI::HTTPS https://other.example:8443/a/b?q=1#top>
p URI.encode_www_form(a: "x y&é", b: [1, 2], c: nil) # prints: "a=x+y%26%C3%A9&b=1&b=2&c"
p URI.decode_www_form("a=x+y%26&b") # prints: [["a", "x y&"], ["b", ""]]
p URI::RFC2396_PARSER.escape("a b/é") # prints: "a%20b/%C3%A9"
p URI.extract("see http://example.com/a and mailto:me@example.com", ["mailto"]) # prints: ["mailto:me@example.com"]
p URI("mailto:me@example.com?subject=hi").headers # prints: [["subject", "hi"]]
p URI("ftp://example.com/%2Fa;type=i").select(:path, :typecode) # prints: ["/a", "i"]
URI("http://a b") # raises: URI::InvalidURIError: bad URI (is not URI?): "http://a b"
URI("http://[1::2::3]") # raises: URI::InvalidURIError: bad URI (is not URI?): "http://[1::2::3]"
uri.path = "relative" # raises: URI::InvalidComponentError: bad component(expected absolute path component): relative
URI("a") + "b" # raises: URI::BadURIError: both URI are relative
URI.decode_www_form_component("%z") # raises: ArgumentError: invalid %-encoding (%z)

p URI("http://me@a:8080/x").merge("//b/y").then { [it.port, it == URI("http://b/y")] } # prints: [80, true]
p %w[./ g ../g].map { (URI("http://a/b/c/..") + it).path } # prints: ["/b/", "/b/g", "/g"]
p [URI("///a").host, URI("file:///a").host] # prints: [nil, ""]
URI::HTTP.build(host: "") # raises: URI::InvalidComponentError
p ["a b/".gsub(/\W/, URI::TBLENCWWWCOMP_), "a+%2f".gsub(/\+|%\h\h/, URI::TBLDECWWWCOMP_)] # prints: ["a+b%2F", "a /"]
whole = URI::RFC3986_Parser::RFC3986_URI
p whole.match("http://me@[::1]:80/a?b#c").values_at(:scheme, :userinfo, :host, :port, :query, :fragment)
# prints: ["http", "me", "[::1]", "80", "b", "c"]
p ["urn:a:b", "/relative", "http://a b"].map { whole.match?(it) } # prints: [true, false, false]
p URI("http://a").instance_variables.first(3) # prints: [:@scheme, :@user, :@password]
