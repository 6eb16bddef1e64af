# frozen_string_literal: true

Primitive.install_library("fcntl")

Fcntl::VERSION = "1.3.0"
