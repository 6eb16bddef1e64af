# A monitor can be entered again by its owner, and waiting gives it up entirely.
require "monitor"

monitor = Monitor.new
p(monitor.synchronize { monitor.synchronize { Thread.new { monitor.try_enter }.value } }) # prints: false
monitor.exit # raises: ThreadError: current fiber not owner

box = [].extend(MonitorMixin)
filled = box.new_cond
taker = Thread.new { box.synchronize { box.synchronize { filled.wait_while { box.empty? } || box.pop } } }
Thread.pass until taker.stop?
box.synchronize { box.push(:gift) && filled.signal }
p [taker.value, box.mon_locked?] # prints: [:gift, false]
