# An escape in a piece of a regexp stands for a byte in that piece's encoding.
pair = /\xC2[\x80-\xBF]/n
p(/#{pair}+/.then { [it.encoding.name, it.match?("\xC2\x80".b)] }) # prints: ["ASCII-8BIT", true]
p [/#{/\xA4\xA2/e}/, /a#{"\\351".b}/, /#{"\\\\x80".b}é/].map { it.encoding.name } # prints: ["EUC-JP", "ASCII-8BIT", "UTF-8"]
/é#{pair}/ # raises: RegexpError
/#{"(".dup}/ # raises: RegexpError
