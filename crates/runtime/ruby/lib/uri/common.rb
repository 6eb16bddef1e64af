# frozen_string_literal: true

# Uniform Resource Identifiers: parsing them, and the table of schemes.
module URI
  VERSION = "1.1.1"

  class Error < StandardError; end
  class InvalidURIError < Error; end
  class InvalidComponentError < Error; end
  class BadURIError < Error; end

  # What `build` methods share.
  module Util
    # The components for a class, from an array in its order or from a hash.
    def self.make_components_hash(klass, components)
      names = klass.component.drop(1)
      components = names.zip(components).to_h if components.is_a?(Array) && components.size == names.size
      unless components.is_a?(Hash)
        raise ArgumentError, "expected Array of or Hash of components of #{klass} (#{names.join(", ")})"
      end

      components.transform_values(&:dup).merge(scheme: klass.name.to_s.split("::").last.to_s.downcase)
    end
  end

  require "uri/parser"
  require "uri/form"

  autoload :RFC2396_Parser, "uri/rfc2396_parser"
  autoload :RFC2396_PARSER, "uri/rfc2396_parser"
  autoload :RFC2396_REGEXP, "uri/rfc2396_parser"
  autoload :REGEXP, "uri/rfc2396_parser"
  autoload :PATTERN, "uri/rfc2396_parser"
  %i[TBLENCURICOMP_ TBLENCWWWCOMP_ TBLDECWWWCOMP_].each { |name| autoload name, "uri/tables" }

  RFC3986_PARSER = RFC3986_Parser.new.freeze
  DEFAULT_PARSER = RFC3986_PARSER
  PARSER = RFC3986_PARSER
  Parser = RFC3986_Parser

  @schemes = {}

  class << self
    def register_scheme(scheme, klass) = @schemes[scheme.to_s.upcase] = klass
    def scheme_list = @schemes.dup

    def for(scheme, *components, default: Generic)
      @schemes.fetch(scheme.to_s.upcase, default).new(scheme, *components)
    end

    def split(uri) = PARSER.split(uri)
    def parse(uri) = PARSER.parse(uri)
    def join(*uris) = PARSER.join(*uris)
    def extract(text, schemes = nil, &) = RFC2396_PARSER.extract(text, schemes, &)
    def regexp(schemes = nil) = RFC2396_PARSER.make_regexp(schemes)

    def parser=(parser)
      { PARSER: parser, Parser: parser.class }.each do |name, value|
        remove_const(name)
        const_set(name, value)
      end
    end

    # Older programs name the patterns of RFC 2396 as constants.
    def const_missing(name) = RFC2396_PARSER.regexp[name] || super
  end
end

# Adds `URI("...")`.
module Kernel
  def URI(uri)
    return uri if uri.is_a?(URI::Generic)

    URI.parse(String.try_convert(uri) || raise(ArgumentError, "bad argument (expected URI object or URI string)"))
  end
  module_function :URI
end
