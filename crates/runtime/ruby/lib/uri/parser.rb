# frozen_string_literal: true

module URI
  # Takes a URI apart at its delimiters, and then checks each part against the grammar of RFC 3986.
  class RFC3986_Parser
    plain = "A-Za-z0-9\\-._~!$&'()*+,;="
    run_of = ->(extra) { "(?:[#{plain}#{extra}]++|%\\h\\h)*+" }
    octet = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
    group = "\\h{1,4}"
    tail = "(?:#{group}:#{group}|#{octet}(?:\\.#{octet}){3})"
    endings = [*5.downto(0).map { |count| "(?:#{group}:){#{count}}#{tail}" }, group, ""]
    shortened = endings.each_with_index.map do |ending, most|
      most.zero? ? "::#{ending}" : "(?:(?:#{group}:){0,#{most - 1}}#{group})?::#{ending}"
    end
    address = ["(?:#{group}:){6}#{tail}", *shortened, "v\\h+\\.[#{plain}:]+"].join("|")

    SOURCES = {
      SCHEME: "[A-Za-z][A-Za-z0-9+\\-.]*+", USERINFO: run_of[":"], HOST: "\\[(?:#{address})\\]|#{run_of[""]}",
      ABS_PATH: "/#{run_of[":@/"]}", REL_PATH: "(?!/)#{run_of["@"]}(?:/#{run_of[":@/"]})?",
      QUERY: run_of[":@/?"], FRAGMENT: run_of[":@/?"], OPAQUE: "(?:[^/].*)?", PORT: "\\s*\\d*\\s*"
    }.freeze
    PATH = run_of[":@/"]
    # What is between square brackets is checked apart, since that pattern is large and seldom needed.
    authority = "(?:(#{SOURCES[:USERINFO]})@)?(\\[[^\\]]*+\\]|#{run_of[""]})(?::(\\d*+))?"
    PARTS = %r{\A(?:(#{SOURCES[:SCHEME]}):|(?![^/?#]*:))(?://#{authority}(?![^/?#])|(?!//))(#{PATH})
               (?:\?([^#]*+))?(?:\#(#{SOURCES[:FRAGMENT]}))?\z}x
    PATTERNS = Hash.new { |known, name| known[name] = /\A(?:#{SOURCES[name]})\z/ if SOURCES.key?(name) }
    private_constant :SOURCES, :PATH, :PARTS, :PATTERNS

    autoload :RFC3986_URI, "uri/rfc3986_pattern"

    # The pattern for each component.
    def regexp = SOURCES.to_h { |name, _| [name, PATTERNS[name]] }

    # Scheme, userinfo, host, port, registry, path, opaque part, query and fragment.
    def split(uri)
      text = String.try_convert(uri)
      raise InvalidURIError, "URI must be ascii only #{text.dump}" if text && !text.ascii_only?

      found = PARTS.match(text)
      scheme, userinfo, host, port, path, query, fragment = found&.captures
      if !found || (host&.start_with?("[") && !PATTERNS[:HOST].match?(host))
        raise InvalidURIError, "bad URI (is not URI?): #{(text || uri).inspect}"
      end
      if scheme && !host && !path.empty? && !path.start_with?("/")
        return [scheme, nil, nil, nil, nil, nil, query ? "#{path}?#{query}" : path, nil, fragment]
      end

      [scheme, userinfo, (host if scheme || host != ""), port, nil, path, nil, query, fragment]
    end

    def parse(uri) = URI.for(*split(uri), self)
    def join(first, *rest) = rest.inject(Kernel.URI(first), :merge)
    def extract(...) = RFC2396_PARSER.extract(...)
    def make_regexp(...) = RFC2396_PARSER.make_regexp(...)
    def escape(...) = RFC2396_PARSER.escape(...)
    def unescape(...) = RFC2396_PARSER.unescape(...)
  end
end
