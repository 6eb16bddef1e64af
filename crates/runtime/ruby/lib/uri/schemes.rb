# frozen_string_literal: true

require "uri/generic"

module URI
  # What `http` and `ws` have in common.
  module Requestable
    # What goes on the first line of a request.
    def request_uri
      return unless @path

      "#{"/" unless @path.start_with?("/")}#{@path}#{"?#{@query}" if @query}"
    end
  end
  private_constant :Requestable

  # `http://host/path?query#fragment`
  class HTTP < Generic
    include Requestable

    DEFAULT_PORT = 80
    COMPONENT = %i[scheme userinfo host port path query fragment].freeze

    def self.build(components) = super(Util.make_components_hash(self, components))

    def authority = port == default_port ? host : "#{host}:#{port}"
    def origin = "#{scheme}://#{authority}"

    def check_host(host)
      host == "" ? raise(InvalidComponentError, "bad component(expected host component): ") : super
    end
  end

  class HTTPS < HTTP
    DEFAULT_PORT = 443
  end

  # `ws://host/path?query`
  class WS < Generic
    include Requestable

    DEFAULT_PORT = 80
    COMPONENT = %i[scheme userinfo host port path query].freeze

    def self.build(components) = super(Util.make_components_hash(self, components))
  end

  class WSS < WS
    DEFAULT_PORT = 443
  end

  # `file://host/path`
  class File < Generic
    COMPONENT = %i[scheme host path].freeze

    def self.build(components) = super(Util.make_components_hash(self, components))

    def set_host(host) = super(host.nil? || host == "localhost" ? "" : host)
    def set_port(_port) = nil
    def set_userinfo(*) = nil

    %w[userinfo user password].each do |name|
      define_method(:"check_#{name}") { |value, *| raise InvalidURIError, "cannot set #{name} for file URI" if value }
    end
  end

  # `ftp://host/path;type=i`. The path is relative to where the user logs in, unless it starts with `%2F`.
  class FTP < Generic
    DEFAULT_PORT = 21
    COMPONENT = %i[scheme userinfo host port path typecode].freeze
    TYPECODE = %w[a i d].freeze
    TYPECODE_PREFIX = ";type="

    def self.build(components)
      parts = Util.make_components_hash(self, components)
      typecode = "#{TYPECODE_PREFIX}#{parts[:typecode].delete_prefix(TYPECODE_PREFIX)}" if parts[:typecode]
      super(parts.merge(path: "/#{parts[:path].to_s.sub(%r{\A/}, "%2F")}#{typecode}"))
    end

    attr_reader :typecode

    def initialize(scheme, userinfo, host, port, registry, path, opaque, query, fragment, parser = nil, check = false)
      raise InvalidURIError, "an FTP URI needs a path" unless path

      super
      @path, typecode = path.split(TYPECODE_PREFIX, 2)
      @path ||= +""
      check ? self.typecode = typecode : @typecode = typecode
    end

    def typecode=(typecode)
      unless typecode.nil? || TYPECODE.include?(typecode)
        raise InvalidComponentError, "bad typecode(expected #{TYPECODE.join(", ")}): #{typecode}"
      end

      @typecode = typecode
    end

    def path = @path.delete_prefix("/").sub(/\A%2F/, "/")

    protected

    def set_path(path) = super("/#{path.to_s.sub(%r{\A/}, "%2F")}")

    private

    def written_path = @typecode ? "#{@path}#{TYPECODE_PREFIX}#{@typecode}" : @path
  end

  # `ldap://host/dn?attributes?scope?filter?extensions`
  class LDAP < Generic
    DEFAULT_PORT = 389
    COMPONENT = %i[scheme host port dn attributes scope filter extensions].freeze
    SCOPE = [SCOPE_ONE = "one", SCOPE_SUB = "sub", SCOPE_BASE = "base"].freeze

    def self.build(components)
      parts = Util.make_components_hash(self, components)
      query = parts.values_at(*COMPONENT.last(4)).join("?").sub(/\?+\z/, "")
      super(parts.merge(path: "/#{parts[:dn].to_s.delete_prefix("/")}", query: (query unless query.empty?)))
    end

    def initialize(*)
      super
      raise InvalidURIError, "bad LDAP URL" if @fragment || !@path
    end

    def hierarchical? = false
    def dn = @path[1..]

    def dn=(name)
      @path = "/#{name}"
    end

    COMPONENT.last(4).each_with_index do |name, index|
      define_method(name) { @query.to_s.split("?")[index].then { _1 unless _1 == "" } }
      define_method(:"#{name}=") do |value|
        @query = @query.to_s.split("?").tap { _1[index] = value }.join("?").sub(/\?+\z/, "")
      end
    end
  end

  class LDAPS < LDAP
    DEFAULT_PORT = 636
  end

  [HTTP, HTTPS, WS, WSS, File, FTP, LDAP, LDAPS].each { register_scheme(_1.name.delete_prefix("URI::"), _1) }
end
