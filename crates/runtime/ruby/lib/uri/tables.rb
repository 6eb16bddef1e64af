# frozen_string_literal: true

# Tables of percent-encoding, which libraries use with `gsub`.
module URI
  TBLENCURICOMP_ = (0..255).to_h { |byte| [-byte.chr, -format("%%%02X", byte)] }.freeze
  TBLENCWWWCOMP_ = TBLENCURICOMP_.merge(" " => "+").freeze
  digits = [*"0".."9", *"a".."f", *"A".."F"]
  TBLDECWWWCOMP_ = digits.product(digits).to_h { |pair| ["%#{pair.join}", -pair.join.hex.chr] }.merge("+" => " ").freeze
end
