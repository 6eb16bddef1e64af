# frozen_string_literal: true

# `wait`, `wait_readable` and `wait_writable` are part of IO itself, and programs still require this.
