# frozen_string_literal: true

require "ripper"

p Ripper.lex("a.b { 1 }").map { it.first(3) }.first(5)
# prints: [[[1, 0], :on_ident, "a"], [[1, 1], :on_period, "."], [[1, 2], :on_ident, "b"], [[1, 3], :on_sp, " "], [[1, 4], :on_lbrace, "{"]]
p Ripper.lex("x = <<A\n text\nA\nif y then :z end # note").map { it[1] }.grep_v(:on_sp).values_at(2, 4, 6, -1)
# prints: [:on_heredoc_beg, :on_tstring_content, :on_kw, :on_comment]
p Ripper.tokenize("f(1, \"a\#{2}\")").join # prints: "f(1, \"a\#{2}\")"
p Ripper.sexp("run { 1 }").dig(1, 0).then { [it[0], it[2]] }
# prints: [:method_add_block, [:brace_block, nil, [[:@int, "1", [1, 6]]]]]
p Ripper.sexp("def") # prints: nil
