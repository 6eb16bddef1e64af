# frozen_string_literal: true

module URI
  # Resolving a reference against a base, as section 5 of RFC 3986 describes, and the reverse.
  class Generic
    def merge(other)
      reference = to_uri(other)
      return reference if reference.absolute?
      raise BadURIError, "both URI are relative" if relative?

      dup.tap { _1.follow(reference) }
    end
    alias + merge

    def merge!(other)
      merged = merge(other)
      return if merged == self
      raise ArgumentError, "expected #{self.class} object" unless merged.instance_of?(self.class)

      merged.instance_variables.each { instance_variable_set(_1, merged.instance_variable_get(_1)) }
      self
    end

    # The shortest reference that leads from a base to this URI.
    def route_from(other)
      base = to_uri(other)
      [self, base].each { raise BadURIError, "relative URI: #{_1}" if _1.relative? }
      return dup if scheme != base.scheme

      if [userinfo, host.to_s.downcase, port] != [base.userinfo, base.host.to_s.downcase, base.port]
        return dup unless userinfo || host

        return Generic.new(nil, userinfo, host, (port if port != default_port), nil, path, opaque, query, fragment)
      end
      return opaque == base.opaque ? reference_to("", nil) : dup if opaque || base.opaque
      return reference_to("", (query if query != base.query)) if path == base.path && (query || !base.query)

      relative = path_from(base.path)
      reference_to(relative == "./" && query ? "" : relative, query)
    end
    alias - route_from

    def route_to(other) = to_uri(other).route_from(self)

    protected

    def follow(reference)
      if reference.host
        set_authority(*reference.authority)
        @port ||= default_port
        set_path(reference.path)
      elsif !reference.path.empty? && @path
        folder = reference.path.start_with?("/") ? "" : without_dot_segments(@path)[%r{\A.*/}m] || "/"
        @path = without_dot_segments(folder + reference.path)
      end
      self.query = reference.query if reference.query || reference.host || !reference.path.empty?
      self.fragment = reference.fragment if reference.fragment
    end

    private

    def to_uri(other) = other.is_a?(String) ? parser.parse(other) : Kernel.URI(other)
    def reference_to(path, query) = Generic.new(nil, nil, nil, nil, nil, path, nil, query, fragment, parser)

    def without_dot_segments(path)
      segments = path.delete_prefix("/").split("/", -1)
      segments << "" if %w[. ..].include?(segments.last)
      kept = segments.each_with_object([]) do |segment, stack|
        stack.pop if segment == ".."
        stack << segment unless %w[. ..].include?(segment)
      end
      "#{"/" if path.start_with?("/")}#{kept.join("/")}"
    end

    def path_from(base)
      return path if path.match?(%r{(?:\A|/)\.\.?(?:/|\z)})

      from, to = [base, path].map { _1.scan(%r{[^/]*/}) }
      shared = from.zip(to).take_while { |ours, theirs| ours == theirs }.size
      rest = path.delete_prefix(to.take(shared).join)
      return ("../" * (from.size - shared)) + rest if from.size > shared

      rest.empty? || rest[%r{\A[^/]*}].include?(":") ? "./#{rest}" : rest
    end
  end
end
