# frozen_string_literal: true

require "uri/generic"

module URI
  # `mailto:address?header=value`, as RFC 6068 describes it.
  class MailTo < Generic
    COMPONENT = %i[scheme to headers].freeze

    label = "[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
    field = "(?:[!$'-.0-;@-Z_a-z~]|%\\h\\h)*"
    # An address, as the HTML standard defines a valid one.
    EMAIL_REGEXP = %r{\A[a-zA-Z0-9.!\#$%&'*+/=?^_`\{|\}~-]+@#{label}(?:\.#{label})*\z}
    HEADER_REGEXP = /\A#{field}=#{field}(?:&#{field}=#{field})*\z/

    def self.build(components)
      parts = Util.make_components_hash(self, components)
      pair = ->(name, *values) { values.empty? ? name.to_s : "#{name}=#{values.join}" }
      headers = parts[:headers].is_a?(String) ? parts[:headers] : parts[:headers].to_a.map { pair.call(*_1) }.join("&")
      super(parts.merge(opaque: "#{Array(parts[:to]).join(",")}#{"?" unless headers.empty?}#{headers}"))
    end

    attr_reader :to, :headers

    def initialize(*components)
      super
      @opaque ||= "?#{@query}" if @query
      raise InvalidComponentError, "missing opaque part for mailto URL" unless @opaque

      to, headers = @opaque.split("?", 2)
      unless to.to_s.match?(/\A(?:[^@,;]+@[^@,;]+(?:[,;]|\z))*\z/)
        raise InvalidComponentError, "unrecognised opaque part for mailtoURL: #{@opaque}"
      end

      is_checked = components[10]
      is_checked ? self.to = to.to_s : @to = to.to_s
      is_checked ? self.headers = headers : @headers = split_headers(headers)
    end

    def to=(addresses)
      invalid = addresses.to_s.split(/[,;]/).find do |address|
        !parser.regexp[:QUERY].match?(address) || !EMAIL_REGEXP.match?(URI.decode_uri_component(address))
      end
      raise InvalidComponentError, "an address in 'to' is invalid #{invalid.dump}" if invalid

      @to = addresses
    end

    def headers=(headers)
      unless headers.to_s.empty? || HEADER_REGEXP.match?(headers)
        raise InvalidComponentError, "bad component(expected opaque component): #{headers}"
      end

      @headers = split_headers(headers)
    end

    def to_s
      query = "?#{@headers.map { _1.join("=") }.join("&")}" if @headers.any?
      "#{@scheme}:#{@to}#{query}#{"##{@fragment}" if @fragment}"
    end

    # The message that this describes.
    def to_mailtext
      fields = @headers.map { |name, value| [name.capitalize, URI.decode_www_form_component(value.to_s)] }
      to = [URI.decode_www_form_component(@to), *fields.filter_map { |name, value| value if name == "To" }]
      lines = fields.filter_map { |name, value| "#{name}: #{value}\n" unless %w[To Body].include?(name) }
      "To: #{to.join(", ")}\n#{lines.join}\n#{fields.to_h["Body"]}\n"
    end
    alias to_rfc822text to_mailtext

    private

    def split_headers(headers) = headers.to_s.split("&").map { _1.split("=", 2) }
  end

  register_scheme("mailto", MailTo)
end
