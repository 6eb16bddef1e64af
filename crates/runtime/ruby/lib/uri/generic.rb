# frozen_string_literal: true

require "uri/common"

module URI
  # A URI of any scheme: its components, and how it is shown and compared.
  class Generic
    include URI

    DEFAULT_PORT = nil
    COMPONENT = %i[scheme userinfo host port registry path opaque query fragment].freeze
    USE_REGISTRY = false

    class << self
      def default_port = self::DEFAULT_PORT
      def component = self::COMPONENT
      def use_registry = self::USE_REGISTRY

      def build(components)
        components = COMPONENT.zip(components).to_h if components.is_a?(Array) && components.size == COMPONENT.size
        unless components.is_a?(Hash)
          raise ArgumentError, "expected Array of or Hash of components of #{self} (#{component.join(", ")})"
        end

        new(*components.values_at(*COMPONENT), nil, true)
      end

      # Like `build`, but escapes the components if that is what makes them valid.
      def build2(components)
        build(components)
      rescue InvalidComponentError
        escape = ->(part) { part.is_a?(String) ? RFC2396_PARSER.escape(part) : part }
        build(components.is_a?(Hash) ? components.transform_values(&escape) : components.map(&escape))
      end
    end

    attr_reader :scheme, :user, :password, :host, :port, :path, :query, :opaque, :fragment

    def initialize(scheme, userinfo, host, port, registry, path, opaque, query, fragment, parser = nil, check = false)
      # YAML shows them in this order.
      @scheme, @user, @password, @host, @port, @path, @query, @opaque, @fragment = nil
      @parser = parser == DEFAULT_PARSER ? nil : parser
      if check
        { scheme:, hostname: host, port:, userinfo:, path:, query:, opaque: }.each { public_send(:"#{_1}=", _2) }
      else
        set_scheme(scheme)
        set_userinfo(userinfo)
        set_host(host)
        set_port(port)
        set_path(path)
        self.query = query
        set_opaque(opaque)
      end
      self.fragment = fragment
      if registry
        raise InvalidURIError, "the scheme #{@scheme} does not accept registry part: #{registry} (or bad hostname?)"
      end

      @path ||= +"" unless @opaque
      @port ||= default_port
    end

    def parser = @parser || DEFAULT_PARSER
    def default_port = self.class.default_port
    def component = self.class.component
    def registry = nil
    def userinfo = @password ? "#{@user}:#{@password}" : @user
    def authority = ([@user, @password, @host, @port] if @user || @host || @port)
    def decoded_user = @user && URI.decode_uri_component(@user)
    def decoded_password = @password && URI.decode_uri_component(@password)
    def hostname = host&.start_with?("[") && host&.end_with?("]") ? host[1...-1] : host
    def hierarchical? = !@path.nil?
    def absolute? = !@scheme.nil?
    alias absolute absolute?
    def relative? = !absolute?

    def select(*names)
      names.map do |name|
        next __send__(name) if component.include?(name)

        raise ArgumentError, "expected of components of #{self.class} (#{component.join(", ")})"
      end
    end

    def normalize = dup.tap(&:normalize!)

    def normalize!
      set_path("/") if path == ""
      set_scheme(scheme)
      set_host(host.downcase) if host&.match?(/[A-Z]/)
      nil
    end

    def to_s
      text = String.new(encoding: Encoding::UTF_8)
      text << @scheme << ":" if @scheme
      @opaque ? text << @opaque : append_hierarchy(text)
      @fragment ? text << "#" << @fragment : text
    end
    alias to_str to_s

    def inspect = "#<#{self.class} #{self}>"
    def ==(other) = other.instance_of?(self.class) && normalize.component_ary == other.normalize.component_ary
    def hash = component_ary.hash

    def eql?(other)
      other.instance_of?(self.class) && parser == other.parser && component_ary.eql?(other.component_ary)
    end

    def coerce(other)
      raise TypeError, "#{other.class} can't be coerced into #{self.class}" unless other.is_a?(String)

      [parser.parse(other), self]
    end

    # The proxy that the environment names for this URI.
    def find_proxy(env = ENV)
      raise BadURIError, "relative URI: #{self}" if relative?

      name = "#{scheme}_proxy"
      # Under CGI, a request's Proxy header arrives as HTTP_PROXY.
      fallback = name == "http_proxy" && env.include?("REQUEST_METHOD") ? "CGI_HTTP_PROXY" : name.upcase
      proxy = env[name] || env[fallback]
      return if proxy.nil? || proxy.empty? || hostname&.match?(/\A(?:localhost|127(?:\.\d+){3}|::1)\z/i)

      URI.parse(proxy) if Generic.use_proxy?(hostname.to_s, nil, port, env["no_proxy"] || env["NO_PROXY"] || "")
    end

    # Whether a host is outside a list such as that of `no_proxy`.
    def self.use_proxy?(hostname, address, port, exceptions)
      exceptions.scan(/([^:,\s]+)(?::(\d+))?/).none? do |domain, only_port|
        next false if only_port && only_port.to_i != port
        next hostname.downcase.end_with?(domain.downcase) if domain.start_with?(".")
        next ".#{hostname}".downcase.end_with?(".#{domain.downcase}") unless domain.match?(%r{\A[\d.]+/\d+\z})

        network, bits = domain.split("/")
        prefix = ->(text) { text.split(".").inject(0) { (_1 << 8) | _2.to_i } >> (32 - bits.to_i) }
        (address || hostname).match?(/\A[\d.]+\z/) && prefix[address || hostname] == prefix[network]
      end
    end

    protected

    def component_ary = component.map { __send__(_1) }

    private

    def append_hierarchy(text)
      text << "//" if @host || @scheme == "file" || @scheme == "postgres"
      text << userinfo << "@" if userinfo
      text << @host if @host
      text << ":" << @port.to_s if @port && @port != default_port
      text << "/" if (@host || @port) && !@path.to_s.empty? && !@path.start_with?("/")
      text << written_path
      text << "?" << @query if @query
    end

    def written_path = @path.to_s
  end
end

require "uri/components"
require "uri/resolution"
