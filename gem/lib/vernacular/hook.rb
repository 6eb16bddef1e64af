# frozen_string_literal: true

require "vernacular/rewriter"

module Vernacular
  # The load hook for CRuby. It compiles what the executable has rewritten, or loads what that has cached.
  module Hook
    ISEQ = RubyVM::InstructionSequence
    # What a binary depends on, beside its source, its paths and the compile options.
    BUILD = [RUBY_VERSION, RUBY_REVISION, RUBY_PLATFORM, RUBY_DESCRIPTION.include?("+PRISM")].join(" ")
    WARNING_LEVELS = { nil => 0, false => 1, true => 2 }.freeze
    COMPILE_HAS_COVERAGE = RUBY_VERSION.to_i >= 4
    private_constant :ISEQ, :BUILD, :WARNING_LEVELS, :COMPILE_HAS_COVERAGE

    # Bootsnap's hook never calls `super`, so ours goes back in front of any that is prepended later.
    module StayInFront
      def prepend(*)
        super.tap { Hook.step_in_front }
      end
    end

    # error_highlight finds its place by parsing the file on disk, which is not the code that ran.
    module QuietHighlight
      def spot(subject, **options)
        place = options[:backtrace_location] || (subject.backtrace_locations&.first if subject.is_a?(Exception))
        super unless place && Hook.changed?(place.path)
      end
    end
    private_constant :StayInFront, :QuietHighlight

    @changed = {}

    class << self
      # Is called with `$!` after the `at_exit` handlers that were added since the hook was installed.
      attr_writer :last_handler

      # Starts rewriting project files as they load.
      def install
        return if @installed

        @installed = rewriter
        at_exit { @last_handler&.call($!) }
        ISEQ.singleton_class.extend(StayInFront)
        step_in_front
      end

      def step_in_front
        hook = Module.new do
          def load_iseq(path) = Hook.load(path) || (super if defined?(super))
        end
        Module.instance_method(:prepend).bind_call(ISEQ.singleton_class, hook)
      end

      # Has each project file's source go through a callable first.
      def preprocess(callable)
        @preprocessor = callable
        install
      end

      # Runs one bundled modifier.
      def apply(name, source) = rewriter.call("apply", name, source)[1]

      def clear = rewriter.call("clear")

      # Whether the code that was loaded from a path differs from the file.
      def changed?(path) = @changed[path]

      # The compiled code of a project file, or nil to leave the file to Ruby.
      def load(path)
        quiet_highlighting
        real = near(path) or return
        text, edited = preprocessed(real)
        rewriter.session do |server|
          # A binary has no coverage, and can't even be made once coverage is set up.
          options = measuring? ? "" : options_for(path, real)
          kind, bytes, changed = server.call(text ? "load text" : "load", real, options, text || "")
          next if kind == "foreign"

          @changed[path] = edited || !changed.empty?
          next ISEQ.load_from_binary(bytes) if kind == "binary"
          next @changed[path] ? measured(server, bytes, path, real) : nil if options.empty?

          compile(server, bytes, path, real).tap { |code| store(server, code) }
        end
      end

      # The compiled code of an entry script and the length of its `DATA`, unless Ruby can run the file as it is.
      def entry(path)
        real = (path != "-e" && path != "-" && near(path)) or return
        text, edited = preprocessed(real)
        rewriter.session do |server|
          kind, source, changed = server.call(text ? "load text" : "load", real, "", text || "")
          next if kind == "foreign" || (changed.empty? && !edited)

          @changed[path] = true
          $VERBOSE = true if source.match?(/\A#![^\n]*ruby[^\n]* -w\b/)
          [compile(server, source, path, real), Integer(server.call("data length")[1], exception: false)]
        end
      end

      # Fills the cache with the files at some real paths.
      def warm(paths)
        @rewriter = Rewriter.new(paths.uniq { |path| File.dirname(path) })
        paths.each { |path| load(path.force_encoding(Encoding::UTF_8)) }
      end

      private

      # The project is that of the entry script, and of the file that asked for the hook, such as config/boot.rb.
      def rewriter
        @rewriter ||= begin
          files = caller_locations.select { |place| place.label&.start_with?("<") }.filter_map(&:absolute_path)
          asker = files.find { |path| !path.start_with?(__dir__) }
          Rewriter.new([$PROGRAM_NAME, *asker])
        end
      end

      def near(path)
        # A name that is not valid in its encoding comes back as binary, which `require_relative` cannot join to others.
        real = File.realpath(path).force_encoding(path.encoding)
      rescue SystemCallError
        nil
      else
        real if rewriter.near?(real) && File.file?(real)
      end

      # A project file's source after the modifiers that were added from Ruby, and whether they changed it.
      def preprocessed(real)
        return unless @preprocessor && rewriter.call("owns", real)[0] == "yes"

        # A modifier may load files of its own, and can't be asked about them.
        return if Thread.current[:vernacular_preprocessing]

        begin
          Thread.current[:vernacular_preprocessing] = true
          written = File.binread(real)
          text = @preprocessor.call(written.dup.force_encoding(Encoding::UTF_8)).b
          [text, text != written]
        ensure
          Thread.current[:vernacular_preprocessing] = nil
        end
      end

      def options_for(path, real)
        [WARNING_LEVELS[$VERBOSE], BUILD, ISEQ.compile_option.inspect, path.b, real.b].join("\0")
      end

      def compile(server, source, path, real)
        ISEQ.compile(source.force_encoding(Encoding::UTF_8), path, real, 1)
      rescue SyntaxError
        # Ruby's message would quote code that nobody wrote.
        explain(server) if @changed[path]
        raise
      end

      def explain(server)
        server.call("explain")
      rescue SyntaxError => e
        raise e, cause: nil
      end

      def store(server, code)
        binary = code.to_binary
      rescue RuntimeError, NotImplementedError
        # Some code has no binary form, and is compiled each time.
      else
        server.call("store", binary)
      end

      def measuring? = defined?(::Coverage.peek_result)

      # Before Ruby 4.0, `compile` counts no lines. An `eval` does, if coverage was set up with `eval: true`.
      def measured(server, source, path, real)
        code = compile(server, source, path, real)
        return code if COMPILE_HAS_COVERAGE || !measuring_evals?(path)

        # In an `eval`, a `return` at the top level raises.
        ISEQ.compile(<<~RUBY, path, real, 1, coverage_enabled: false)
          begin
            eval(#{source.b.dump}.b.force_encoding(Encoding::UTF_8), binding, __FILE__, 1)
          rescue LocalJumpError
            raise unless $!.reason == :return && $!.backtrace_locations[0].label.start_with?("<")
          end
        RUBY
      end

      def measuring_evals?(path)
        if @measuring_evals.nil?
          TOPLEVEL_BINDING.eval("", path, 1)
          @measuring_evals = ::Coverage.peek_result.key?(path)
        end
        @measuring_evals
      rescue RuntimeError
        # Coverage is loaded, but not set up yet.
        false
      end

      def quiet_highlighting
        return if @quiet || !defined?(::ErrorHighlight)

        @quiet = ::ErrorHighlight.singleton_class.prepend(QuietHighlight)
      end
    end
  end
end
