# frozen_string_literal: true

module URI
  # Changing a URI's components. Each `name=` checks its value, and each protected `set_name` does not.
  class Generic
    %w[scheme userinfo user password host port path opaque].each do |name|
      check = :"check_#{name}"
      set = :"set_#{name}"
      forgets = { "host" => :set_userinfo, "port" => :set_userinfo, "user" => :set_password }[name]
      define_method(:"#{name}=") do |value|
        __send__(check, value)
        __send__(set, value)
        # Credentials for one place or person must not pass to another.
        __send__(forgets, nil) if forgets
        value
      end
    end

    def hostname=(name)
      needs_brackets = name && name.include?(":") && !name.start_with?("[")
      self.host = needs_brackets ? "[#{name}]" : name
    end

    def registry=(_registry)
      raise InvalidURIError, "cannot set registry"
    end

    def query=(query)
      raise InvalidURIError, "query conflicts with opaque" if query && @opaque

      bad_escape = query && query.to_str.b.delete("\t\r\n")[/%\H\H/]
      raise InvalidURIError, "invalid percent escape: #{bad_escape}" if bad_escape

      @query = query && escape_loosely(query, /[^!$-&(-;=?-_a-~]/)
    end

    def fragment=(fragment)
      @fragment = fragment && escape_loosely(fragment, /[^!-~]/)
    end

    protected

    def set_scheme(scheme) = @scheme = scheme&.downcase
    def set_user(user) = @user = user
    def set_password(password) = @password = password
    def set_host(host) = @host = host
    def set_path(path) = @path = path
    def set_opaque(opaque) = @opaque = opaque
    def set_port(port) = @port = port.is_a?(String) ? (port.to_i unless port.empty?) : port

    def set_userinfo(userinfo, password = nil)
      @user, @password = password ? [userinfo, password] : split_userinfo(userinfo)
    end

    def set_authority(user, password, host, port = nil)
      @user, @password, @host, @port = user, password, host, port
    end

    private

    def split_userinfo(userinfo) = userinfo.is_a?(String) ? userinfo.split(":", 2) : userinfo

    def escape_loosely(text, unsafe)
      text = text.to_str
      text = text.encode(Encoding::UTF_8) unless text.encoding.ascii_compatible?
      text.b.delete("\t\r\n").gsub(unsafe) { format("%%%02X", _1.ord) }.force_encoding(Encoding::US_ASCII)
    end

    def check_against(rule, value, expected)
      return true if value.nil? || parser.regexp[rule].match?(value)

      raise InvalidComponentError, "bad component(expected #{expected} component): #{value}"
    end

    def check_hierarchical(value, name)
      raise InvalidURIError, "cannot set #{name} with opaque" if value && @opaque
    end

    def check_scheme(scheme) = check_against(:SCHEME, scheme, "scheme")

    def check_userinfo(userinfo)
      user, password = split_userinfo(userinfo)
      check_user(user)
      check_password(password, user)
    end

    def check_user(user)
      check_hierarchical(user, "user")
      check_against(:USERINFO, user, "userinfo component or user")
    end

    def check_password(password, user = @user)
      return unless password

      check_hierarchical(password, "password")
      raise InvalidURIError, "password component depends user component" unless user
      raise InvalidComponentError, "bad password component" unless parser.regexp[:USERINFO].match?(password)
    end

    def check_host(host)
      check_hierarchical(host, "host")
      check_against(:HOST, host, "host")
    end

    def check_port(port)
      check_hierarchical(port, "port")
      port.is_a?(Integer) || check_against(:PORT, port, "port")
    end

    def check_path(path)
      raise InvalidURIError, "path conflicts with opaque" if path && @opaque
      return if path.nil? || path == "" || parser.regexp[:ABS_PATH].match?(path)
      return check_against(:ABS_PATH, path, "absolute path") if @scheme && @scheme != "ftp"

      check_against(:REL_PATH, path, "relative path")
    end

    def check_opaque(opaque)
      if opaque && (@host || @port || @user || @path)
        raise InvalidURIError, "cannot set opaque with host, port, userinfo or path"
      end

      check_against(:OPAQUE, opaque, "opaque")
    end
  end
end
