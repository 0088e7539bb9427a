# Ruby loads this into each of a test job's processes. RSpec and Minitest then write each test's result to the job's
# report, as project/results/test_report/own_reports.hpp describes it.
# It requires nothing, not even json: that would activate a gem before Bundler has chosen its version.
module SandboxMcp
  VARIABLE = 'SANDBOX_TESTS_REPORT'.freeze
  # CTest, Cargo and Meson set these for their tests, which they count themselves.
  OUTER_RUNNERS = %w[CTEST_INTERACTIVE_DEBUG_MODE CARGO_MANIFEST_DIR MESON_TEST_ITERATION].freeze
  # The server reads only the first 4,096 bytes of a line.
  MAX_FIELD_LENGTH = 300
  LIBRARY = %r{\A<|/gems/|/lib/ruby/|/rubygems-integration/|/\.sandbox-mcp-}.freeze

  class << self
    # The one whose results count. Tests may make others.
    attr_accessor :reporter, :tests_left

    def install
      @path = ENV.fetch(VARIABLE, nil)
      return if !@path || OUTER_RUNNERS.any? { |name| ENV.key?(name) }

      # It stays open, since tests may replace the whole file system.
      @file = File.open(@path, 'ab', 0o600)
      @pid = Process.pid
      TracePoint.trace(:class) { |point| extend_runner(point.self) }
      at_exit { note_crash($!) }
    rescue SystemCallError
      nil # The server then goes by the output alone.
    end

    # A run that is left by `exit` or an exception gets no end. What a test starts is no run of its own.
    def run(runner)
      return yield if @runner || @pid != Process.pid

      start(runner)
      status = yield
      add('end', failed: ![true, 0].include?(status), tests_left: [tests_left, 0].max)
      ENV[VARIABLE] = @path
      @runner = nil
      status
    end

    def claim(candidate)
      self.reporter ||= candidate if @runner
    end

    def add(event, fields = {})
      return if @pid != Process.pid

      pairs = fields.merge(runner: @runner.to_s, event: event).map { |key, value| "\"#{key}\":#{json(value)}" }
      @file.syswrite("{#{pairs.join(',')}}\n")
    rescue IOError, SystemCallError
      nil # The run then has no end, and so does not pass.
    end

    # The place is the innermost one that is the project's.
    def add_failure(event, name, error, is_assertion: false, places: [])
      place = (Array(error.backtrace) + places).map(&:scrub).grep_v(LIBRARY).first
      # Such an error is about another file than the one that was running.
      place = error.message.scrub[/^\S+:\d+/] || place if error.is_a?(SyntaxError)
      file, line = place.to_s.match(/\A(.+?):(\d+)/)&.captures
      message = is_assertion ? error.message : "#{error.class}: #{error.message}"
      add(event, name: name, message: message.scrub.strip, file: file ? File.expand_path(file) : '', line: line.to_i)
    rescue StandardError
      add(event, name: name) # An exception's own methods may be broken too.
    end

    private

    def start(runner)
      ENV.delete(VARIABLE)
      @runner = runner
      @has_run = true
      self.reporter = nil
      self.tests_left = 0
      add('start')
      add('counting')
    end

    def extend_runner(opened)
      case Module.instance_method(:name).bind(opened).call
      when 'RSpec::Core::Runner' then opened.prepend(RSpecRunner)
      when 'RSpec::Core::Reporter' then opened.prepend(RSpecReporter)
      when 'Minitest::CompositeReporter'
        opened.prepend(MinitestReporter)
        ::Minitest.singleton_class.prepend(MinitestRunner)
      end
    end

    def note_crash(error)
      return if !error || error.is_a?(SystemExit) || @has_run
      return add('crashed', name: $PROGRAM_NAME) unless defined?(::Minitest::Test)

      # Minitest runs when Ruby exits, but not after a file has failed to load.
      run('minitest') { add_failure('broken', 'loading the tests', error) }
    end

    def json(value)
      return value.to_s unless value.is_a?(String)

      text = value.dup.force_encoding('UTF-8').scrub[0, MAX_FIELD_LENGTH]
      "\"#{text.gsub(/\e\[[\d;]*m/, '').tr("\x00-\x1f", ' ').gsub(/["\\]/) { |sign| "\\#{sign}" }}\""
    end
  end

  module RSpecRunner
    def run(*)
      configuration.backtrace_exclusion_patterns << /#{Regexp.escape(__FILE__)}/
      SandboxMcp.run('rspec') { super }
    end
  end

  module RSpecReporter
    def notify(event, notification)
      if event == :start
        SandboxMcp.tests_left = notification.count if equal?(SandboxMcp.claim(self))
      elsif equal?(SandboxMcp.reporter) && %i[example_passed example_pending example_failed].include?(event)
        sandbox_mcp_add(event, notification.example)
      end
      super
    end

    def notify_non_example_exception(error, context)
      name = context[/.*/].sub(/ - Did you mean.*/, '')
      SandboxMcp.add_failure('broken', name, error) if [nil, self].include?(SandboxMcp.reporter)
      super
    end

    private

    def sandbox_mcp_add(event, example)
      SandboxMcp.tests_left -= 1
      # A dry run calls every example a pass.
      return SandboxMcp.add('skipped') if event == :example_pending || ::RSpec.configuration.dry_run?
      return SandboxMcp.add('passed') if event == :example_passed

      error = example.execution_result.exception
      SandboxMcp.add_failure('failed', example.full_description, error,
                             is_assertion: error.class.to_s.start_with?('RSpec::'), places: [example.location])
    end
  end

  module MinitestRunner
    def run(*)
      # After `exit 0` in a test file, Minitest runs the tests that had loaded by then.
      stop = $! if $!.is_a?(SystemExit) && $!.backtrace.to_a.grep_v(/\A<internal:/).first.to_s !~ LIBRARY
      SandboxMcp.run('minitest') do
        SandboxMcp.add_failure('broken', 'loading the tests', stop) if stop
        super
      end
    end
  end

  module MinitestReporter
    def start(*)
      SandboxMcp.claim(self)
      super
    end

    # Minitest reports an interrupted run as if it were whole, but one of its tests has no result.
    def prerecord(*)
      SandboxMcp.tests_left += 1 if equal?(SandboxMcp.reporter)
      super
    end

    def record(result)
      sandbox_mcp_add(result) if equal?(SandboxMcp.reporter)
      super
    end

    private

    def sandbox_mcp_add(result)
      SandboxMcp.tests_left -= 1
      return SandboxMcp.add(result.skipped? ? 'skipped' : 'passed') if result.skipped? || result.passed?

      failure = result.failure
      is_assertion = !failure.is_a?(::Minitest::UnexpectedError)
      error = failure.respond_to?(:error) ? failure.error : failure.exception
      name = "#{result.respond_to?(:klass) ? result.klass : result.class}##{result.name}"
      SandboxMcp.add_failure('failed', name, error, is_assertion: is_assertion)
    end
  end
end

SandboxMcp.install
