# frozen_string_literal: true

Primitive.install_library("fcntl")
