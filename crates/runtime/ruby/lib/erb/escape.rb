# frozen_string_literal: true

require "cgi/escape.so"

# What templates escape HTML with.
class ERB
  module Escape
    def html_escape(object)
      string = String === object ? object : "#{object}"
      return Primitive.escape_html(string) || string if Primitive.escapable(string)

      require "cgi/escape"
      CGI.escapeHTML(string)
    end
    module_function :html_escape
  end
end
