# frozen_string_literal: true

module URI
  # The pattern of a whole URI with a scheme, which validators use.
  class RFC3986_Parser
    authority = "(?:(?<userinfo>#{SOURCES[:USERINFO]})@)?(?<host>#{SOURCES[:HOST]})(?::(?<port>\\d*+))?"
    RFC3986_URI = %r{\A(?<scheme>#{SOURCES[:SCHEME]}):
                     (?://(?<authority>#{authority})(?:#{SOURCES[:ABS_PATH]})?|(?!//)#{PATH})
                     (?:\?(?<query>[^#]*+))?(?:\#(?<fragment>#{SOURCES[:FRAGMENT]}))?\z}x
  end
end
