# frozen_string_literal: true

Primitive.install_library("monitor")

# Makes any object a monitor.
module MonitorMixin
  # Something that the owner of a monitor can wait for.
  class ConditionVariable
    def initialize(monitor)
      @monitor = monitor
      @cond = Thread::ConditionVariable.new
    end

    def wait(timeout = nil) = as_owner { @monitor.wait_for_cond(@cond, timeout) }
    def signal = as_owner { @cond.signal }
    def broadcast = as_owner { @cond.broadcast }

    def wait_while
      wait while yield
    end

    def wait_until = wait_while { !yield }

    private

    def as_owner
      @monitor.mon_check_owner
      yield
    end
  end

  def self.extend_object(object)
    super.tap { object.__send__(:mon_initialize) }
  end

  def mon_enter = @mon_data.enter
  def mon_exit = @mon_data.exit
  def mon_locked? = @mon_data.mon_locked?
  def mon_owned? = @mon_data.mon_owned?
  def new_cond = ConditionVariable.new(@mon_data)

  def mon_try_enter = @mon_data.try_enter
  alias try_mon_enter mon_try_enter

  def mon_synchronize(&) = @mon_data.synchronize(&)
  alias synchronize mon_synchronize

  private

  def initialize(...)
    super
    @mon_initialized_by_new = true
    mon_initialize
  end

  # A copy has its original's variables, and may ask for a monitor of its own.
  def mon_initialize
    if @mon_data.nil? || @mon_data_owner_object_id != __id__
      @mon_data = ::Monitor.new
      @mon_data_owner_object_id = __id__
    elsif !@mon_initialized_by_new
      raise ThreadError, "already initialized"
    end
  end

  def mon_check_owner = @mon_data.mon_check_owner
end

# A lock that its owner can take again.
class Monitor
  def new_cond = MonitorMixin::ConditionVariable.new(self)
end
