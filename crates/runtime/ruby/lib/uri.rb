# frozen_string_literal: true

require "uri/common"
require "uri/generic"
require "uri/schemes"
require "uri/mailto"
