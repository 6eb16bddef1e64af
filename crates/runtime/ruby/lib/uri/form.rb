# frozen_string_literal: true

# Percent-encoding, of form data and of single components.
module URI
  class << self
    def encode_www_form_component(text, encoding = nil) = percent_encode(text, encoding, "+")
    def encode_uri_component(text, encoding = nil) = percent_encode(text, encoding, "%20")
    def decode_www_form_component(text, encoding = Encoding::UTF_8) = strictly_decode(text, encoding, " ")
    def decode_uri_component(text, encoding = Encoding::UTF_8) = strictly_decode(text, encoding, "+")

    def encode_www_form(fields, encoding = nil)
      fields.map do |name, value|
        name = encode_www_form_component(name, encoding)
        values = value.respond_to?(:to_ary) ? value.to_ary : [value]
        values.map { |one| one.nil? ? name : "#{name}=#{encode_www_form_component(one, encoding)}" }.join("&")
      end.join("&")
    end

    def decode_www_form(text, encoding = Encoding::UTF_8, separator: "&", use__charset_: false, isindex: false)
      raise ArgumentError, "the input of URI.decode_www_form must be ASCII only string" unless text.ascii_only?

      fields = text.each_line(separator, chomp: true).with_index.map do |field, index|
        name, equals, value = field.partition("=")
        (isindex && index.zero? && equals.empty? ? [value, name] : [name, value]).map { percent_decode(_1, " ") }
      end
      encoding = get_encoding(fields.assoc("_charset_")&.last) || encoding if use__charset_
      fields.each { |pair| pair.each { _1.force_encoding(encoding).scrub! } }
    end

    # The encoding with a name, if there is one.
    def get_encoding(label)
      Encoding.list.find { |encoding| encoding.names.any? { _1.casecmp?(label.to_s.strip) } }
    end

    private

    def percent_encode(text, encoding, space)
      text = text.to_s
      if encoding && ![encoding, text.encoding].include?(Encoding::BINARY)
        text = text.encode(Encoding::UTF_8, invalid: :replace, undef: :replace)
        text = text.encode(encoding, fallback: ->(character) { "&##{character.ord};" })
      end
      escaped = text.b.gsub(/[^*\-.\w]/) { |byte| byte == " " ? space : format("%%%02X", byte.ord) }
      escaped.force_encoding(Encoding::US_ASCII)
    end

    def percent_decode(text, plus) = text.b.gsub(/\+|%\h\h/) { |code| code == "+" ? plus : code[1, 2].hex.chr }

    def strictly_decode(text, encoding, plus)
      raise ArgumentError, "invalid %-encoding (#{text})" if text.b.match?(/%(?!\h\h)/)

      percent_decode(text, plus).force_encoding(encoding)
    end
  end
end
