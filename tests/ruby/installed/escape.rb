# frozen_string_literal: true

require "cgi/escape"
require "erb/escape"

puts CGI.escapeHTML("<a href='x'>&\"") # prints: &lt;a href=&#39;x&#39;&gt;&amp;&quot;
p CGI.unescapeHTML("&lt;&#65;&#x42;&amp;lt;&other;&#99999999999;&") # prints: "<AB&lt;&other;&#99999999999;&"
p CGI.escape("a b*~/\u00e9"), CGI.escapeURIComponent("a b")
# prints: "a+b%2A~%2F%C3%A9"
# prints: "a%20b"
p CGI.unescape("a+b%2f%zz%4"), CGI.unescapeURIComponent("a+b%20")
# prints: "a b/%zz%4"
# prints: "a+b "
p CGI.unescape("%C3%A9").encoding # prints: #<Encoding:UTF-8>
p ERB::Escape.html_escape(:"<a>"), ERB::Escape.html_escape(nil)
# prints: "&lt;a&gt;"
# prints: ""
CGI.escape(1) # raises: TypeError: no implicit conversion of Integer into String
