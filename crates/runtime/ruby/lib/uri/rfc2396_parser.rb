# frozen_string_literal: true

require "uri"

module URI
  module RFC2396_REGEXP
    # The grammar of RFC 2396, with the square brackets of RFC 2732, as sources of regexps.
    module PATTERN
      ALPHA = "a-zA-Z"
      ALNUM = "#{ALPHA}\\d".freeze
      HEX = "a-fA-F\\d"
      ESCAPED = "%[#{HEX}]{2}".freeze
      UNRESERVED = "\\-_.!~*'()#{ALNUM}".freeze
      RESERVED = ";/?:@&=+$,\\[\\]"
    end
  end
  REGEXP = RFC2396_REGEXP
  PATTERN = RFC2396_REGEXP::PATTERN

  # The older grammar, which is also the one for escaping and for finding URIs in text.
  class RFC2396_Parser
    include RFC2396_REGEXP

    attr_reader :pattern, :regexp

    # Options replace productions of the grammar, such as `UNRESERVED`.
    def initialize(options = {})
      @pattern = grammar(options).freeze
      whole = %i[SCHEME USERINFO HOST PORT ABS_PATH REL_PATH QUERY FRAGMENT].to_h { [_1, _1] }
      whole = whole.merge(OPAQUE: :OPAQUE_PART, REGISTRY: :REG_NAME).transform_values { /\A(?:#{@pattern[_1]})\z/ }
      @regexp = whole.merge(
        ABS_URI: /\A\s*+#{@pattern[:X_ABS_URI]}\s*\z/, REL_URI: /\A\s*+#{@pattern[:X_REL_URI]}\s*\z/,
        ABS_URI_REF: /#{@pattern[:X_ABS_URI]}/, REL_URI_REF: /#{@pattern[:X_REL_URI]}/,
        URI_REF: /#{@pattern[:URI_REF]}/, ESCAPED: /#{@pattern[:ESCAPED]}/,
        UNSAFE: /[^#{@pattern[:UNRESERVED]}#{@pattern[:RESERVED]}]/
      ).freeze
    end

    def split(uri)
      if (found = @regexp[:ABS_URI].match(uri))
        scheme, opaque, userinfo, host, port, registry, path, query, fragment = found.captures
        raise InvalidURIError, "bad URI (absolute but no path): #{uri}" unless opaque || path || host || registry
      elsif (found = @regexp[:REL_URI].match(uri))
        userinfo, host, port, registry, first_segment, rest, query, fragment = found.captures
        path = "#{first_segment}#{rest}"
      else
        raise InvalidURIError, "bad URI (is not URI?): #{uri}"
      end
      [scheme, userinfo, host, port, registry, path || (+"" unless opaque), opaque, query, fragment]
    end

    def parse(uri) = URI.for(*split(uri), self)
    def join(first, *rest) = rest.inject(first.is_a?(Generic) ? first : parse(first.to_str), :merge)

    def extract(text, schemes = nil, &block)
      found = []
      text.scan(make_regexp(schemes)) { found << Regexp.last_match(0) }
      block ? found.each(&block).then { nil } : found
    end

    def make_regexp(schemes = nil)
      return @regexp[:ABS_URI_REF] unless schemes

      /(?=(?i:#{Regexp.union(*schemes).source}):)#{@pattern[:X_ABS_URI]}/
    end

    def escape(text, unsafe = @regexp[:UNSAFE])
      unsafe = /[#{Regexp.escape(unsafe)}]/ unless unsafe.is_a?(Regexp)
      escaped = text.gsub(unsafe) { |part| part.bytes.map { format("%%%02X", _1) }.join }
      escaped.force_encoding(Encoding::US_ASCII)
    end

    def unescape(text, escaped = @regexp[:ESCAPED])
      encoding = text.encoding == Encoding::US_ASCII ? Encoding::UTF_8 : text.encoding
      text.b.gsub(escaped) { |code| code[1, 2].hex.chr }.force_encoding(encoding)
    end

    def inspect = to_s

    private

    def grammar(options)
      rules = %i[ESCAPED UNRESERVED RESERVED].to_h { [_1, PATTERN.const_get(_1)] }.merge(options)
      one_of = ->(extra) { "(?:[#{rules[:UNRESERVED]}#{extra}]|#{rules[:ESCAPED]})" }
      {
        URIC: one_of[rules[:RESERVED]], URIC_NO_SLASH: one_of[";?:@&=+$,"], QUERY: "<URIC>*", FRAGMENT: "<URIC>*",
        HOSTNAME: "(?:[a-zA-Z0-9\\-.]|%\\h\\h)+", IPV4ADDR: "\\d{1,3}(?:\\.\\d{1,3}){3}",
        IPV6ADDR: "\\h{0,4}(?::\\h{0,4}){1,7}(?::<IPV4ADDR>)?", IPV6REF: "\\[<IPV6ADDR>\\]",
        HOST: "(?:<HOSTNAME>|<IPV6REF>)", PORT: "\\d*", HOSTPORT: "<HOST>(?::<PORT>)?",
        USERINFO: "#{one_of[";:&=+$,"]}*", REG_NAME: "#{one_of["$,;:@&=+"]}+", REL_SEGMENT: "#{one_of[";@&=+$,"]}+",
        PATH_SEGMENTS: "#{one_of[":@&=+$,;/"]}*", SCHEME: "[a-zA-Z][\\-+.a-zA-Z\\d]*",
        ABS_PATH: "/<PATH_SEGMENTS>", REL_PATH: "<REL_SEGMENT>(?:<ABS_PATH>)?", OPAQUE_PART: "<URIC_NO_SLASH><URIC>*",
        NET_PATH: "//(?:(?:<USERINFO>@)?<HOSTPORT>|<REG_NAME>)?(?:<ABS_PATH>)?",
        HIER_PART: "(?:<NET_PATH>|<ABS_PATH>)(?:\\?<QUERY>)?", ABS_URI: "<SCHEME>:(?:<HIER_PART>|<OPAQUE_PART>)",
        REL_URI: "(?:<NET_PATH>|<ABS_PATH>|<REL_PATH>)(?:\\?<QUERY>)?",
        URI_REF: "(?:<ABS_URI>|<REL_URI>)?(?:#<FRAGMENT>)?",
        X_AUTHORITY: "//(?:(?:(?:(<USERINFO>)@)?(<HOST>)(?::(<PORT>))?)?|(<REG_NAME>))",
        X_ABS_URI: "(<SCHEME>):(?:(<OPAQUE_PART>)|(?:<X_AUTHORITY>|(?!//))(<ABS_PATH>)?(?:\\?(<QUERY>))?)" \
                   "(?:\\#(<FRAGMENT>))?",
        X_REL_URI: "(?:<X_AUTHORITY>|(<REL_SEGMENT>))?(<ABS_PATH>)?(?:\\?(<QUERY>))?(?:\\#(<FRAGMENT>))?"
      }.each { |name, rule| rules[name] ||= rule.gsub(/<(\w+)>/) { rules[Regexp.last_match(1).to_sym] } }
      rules
    end
  end

  RFC2396_PARSER = RFC2396_Parser.new.freeze
  RFC2396_PARSER.pattern.each { |name, rule| PATTERN.const_set(name, rule) unless PATTERN.const_defined?(name, false) }
end
