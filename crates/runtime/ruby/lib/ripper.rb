# frozen_string_literal: true

Primitive.install_library("ripper")

# As much of Ripper as test frameworks use to quote a failing expression. Tokens are Ripper's, without the lexer's
# state. In the tree, the leaves, blocks and lists of statements are Ripper's; other nodes have Prism's names, and hold
# their parts in the order of the source.
class Ripper
  class << self
    def lex(source, _path = "-", line = 1, **) = Outline.new(source, line).tokens
    def tokenize(...) = lex(...).map { |token| token[2] }
    def sexp(source, _path = "-", line = 1, **) = Outline.new(source, line).tree

    def new(*) = Primitive.refuse("Ripper's interface of events")
    alias sexp_raw new

    def const_missing(name)
      name.match?(/\A(?:EXPR_|Filter|Lexer|SexpBuilder)|EVENT/) ? Primitive.refuse("Ripper::#{name}") : super
    end
  end

  class Outline
    # The first pattern that matches Prism's name for a token gives Ripper's. The rest are operators.
    EVENTS = {
      kw: /^KEYWORD/, ident: /IDENTIFIER|METHOD_NAME/, const: /CONSTANT/, ivar: /INSTANCE_VAR/, cvar: /CLASS_VAR/,
      gvar: /GLOBAL_VAR/, backref: /REFERENCE/, imaginary: /IMAGINARY/, rational: /RATIONAL/, int: /INTEGER/,
      float: /FLOAT/, CHAR: /CHARACTER/, label_end: /LABEL_END/, label: /LABEL/, comma: /COMMA/, period: /^DOT$/,
      semicolon: /SEMICOLON/, comment: /COMMENT/, ignored_nl: /IGNORED_NEWLINE/, nl: /NEWLINE/, lbrace: /BRACE_LEFT/,
      rbrace: /BRACE_RIGHT/, lbracket: /BRACKET_LEFT(_ARRAY)?$/, rbracket: /BRACKET_RIGHT/, lparen: /PARENTHESIS_LEFT/,
      rparen: /PARENTHESIS_RIGHT/, tlambda: /MINUS_GREATER/, tlambeg: /LAMBDA_BEGIN/, embexpr_beg: /EMBEXPR_BEGIN/,
      embexpr_end: /EMBEXPR_END/, embvar: /EMBVAR/, embdoc_beg: /EMBDOC_BEGIN/, embdoc_end: /EMBDOC_END/,
      embdoc: /EMBDOC/, heredoc_beg: /HEREDOC_START/, heredoc_end: /HEREDOC_END/, regexp_beg: /REGEXP_BEGIN/,
      regexp_end: /REGEXP_END/, backtick: /BACKTICK|XSTRING|LOWER_X/, tstring_beg: /STRING_BEGIN/,
      tstring_content: /STRING_CONTENT/, tstring_end: /STRING_END/, symbeg: /SYMBOL_BEGIN/, qsymbols_beg: /LOWER_I/,
      qwords_beg: /LOWER_W/, symbols_beg: /UPPER_I/, words_beg: /UPPER_W/, words_sep: /WORDS_SEP/, __end__: /^__END__/
    }.freeze
    LEAVES = %i[ident const ivar cvar gvar backref imaginary rational int float CHAR label period
                tstring_content].freeze
    VALUES = %w[self nil true false __FILE__ __LINE__ __ENCODING__].freeze

    def initialize(source, first_line)
      @source = String.try_convert(source) || source.read
      @first_line = first_line
      @line_starts = @source.b.each_line.with_object([0]) { |line, starts| starts << (starts.last + line.bytesize) }
      spans, @root = Primitive.ripper_outline(@source)
      events = Hash.new { |known, kind| known[kind] = EVENTS.find { |_, pattern| pattern.match?(kind) }&.first || :op }
      @spans = spans.filter_map { |kind, start, stop| [events[kind], start, stop] if stop > start }.sort_by { it[1] }
    end

    def tokens
      reached = 0
      @spans.flat_map do |event, start, stop|
        gap = [:sp, reached, start] if start > reached
        reached = stop
        [gap, [event, start, stop]].compact.map { |kind, from, to| [place(from), :"on_#{kind}", text(from, to), nil] }
      end
    end

    def tree
      @leaves = @spans.select { |event, *span|
        LEAVES.include?(event) || (event == :kw && VALUES.include?(text(*span)))
      }
      @root && [:program, parts(@root[3], @source.bytesize).first]
    end

    private

    def text(start, stop) = @source.byteslice(start...stop)

    def place(offset)
      line = @line_starts.bsearch_index { |start| start > offset } - 1
      [line + @first_line, offset - @line_starts[line]]
    end

    def leaves_before(offset)
      count = @leaves.bsearch_index { |leaf| leaf[1] >= offset } || @leaves.size
      @leaves.shift(count).map { |event, start, stop| [:"@#{event}", text(start, stop), place(start)] }
    end

    # Some nodes, with the leaves between them.
    def parts(nodes, stop)
      nodes.sort_by { it[1] }.flat_map { |node| leaves_before(node[1]) << convert(*node) } + leaves_before(stop)
    end

    # A heredoc's text lies after its line, and is not part of whatever comes next.
    def statements(nodes)
      list = nodes.map { |node| leaves_before(node[1]).then { convert(*node) } }
      list.empty? ? [[:void_stmt]] : list
    end

    def convert(kind, start, stop, children)
      case kind
      in :PM_STATEMENTS_NODE then statements(children)
      in :PM_INTEGER_NODE | :PM_FLOAT_NODE | :PM_RATIONAL_NODE then leaves_before(stop).last
      in :PM_BLOCK_NODE
        parameters, body = children.partition { |child| child.first.end_with?("PARAMETERS_NODE") }
        written = parameters.find { |child| child.first == :PM_BLOCK_PARAMETERS_NODE }
        [@source.getbyte(start) == "{".ord ? :brace_block : :do_block, written && convert(*written),
         body.empty? ? statements(body) : convert(*body.first)]
      in :PM_CALL_NODE if children.last&.first == :PM_BLOCK_NODE
        [:method_add_block, convert(kind, start, children.last[1], children[...-1]), convert(*children.last)]
      else [kind[3...-5].downcase.to_sym, *parts(children, stop)]
      end
    end
  end
  private_constant :Outline
end
