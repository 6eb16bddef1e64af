# frozen_string_literal: true

Primitive.install_library("escape")

class CGI
  module Escape; end

  # Quick versions of the methods of CGI::Escape, which are left with encodings such as UTF-16.
  module EscapeExt
    def escapeHTML(string)
      text = Primitive.escapable(string) or return super
      Primitive.escape_html(text) || String.new(text)
    end
    alias escape_html escapeHTML
    alias h escapeHTML

    def unescapeHTML(string)
      text = Primitive.escapable(string) or return super
      Primitive.unescape_html(text)
    end
    alias unescape_html unescapeHTML

    def escape(string)
      text = Primitive.escapable(string) or return super
      Primitive.escape_url(text, true)
    end

    def escapeURIComponent(string)
      text = Primitive.escapable(string) or return super
      Primitive.escape_url(text, false)
    end
    alias escape_uri_component escapeURIComponent

    def unescape(string, encoding = nil)
      text = Primitive.escapable(string) or return super
      EscapeExt.labelled(Primitive.unescape_url(text, true), encoding)
    end

    def unescapeURIComponent(string, encoding = nil)
      text = Primitive.escapable(string) or return super
      EscapeExt.labelled(Primitive.unescape_url(text, false), encoding)
    end
    alias unescape_uri_component unescapeURIComponent

    # Gives decoded bytes an encoding, if they are valid in it.
    def self.labelled(text, encoding)
      original = text.encoding
      text.force_encoding(encoding || Encoding::UTF_8).valid_encoding? ? text : text.force_encoding(original)
    end
  end

  Escape.prepend(EscapeExt)
  extend EscapeExt
end
