"""From text to a tree, by way of sqlglot. Nothing is run, and whatever is not named here is refused."""

import math
from itertools import islice
from typing import Any, ClassVar

from sqlglot import Parser, Tokenizer, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from scorecard.expressions.tree import NULL, ExpressionError, Node, Operation
from scorecard.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH, MAX_EXPRESSION_NESTING, MAX_EXPRESSION_SIZE
from scorecard.wording import shown

_BINARY: dict[type, Operation] = {
    exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/",
    exp.EQ: "=", exp.LT: "<", exp.LTE: "<=", exp.And: "and", exp.Or: "or",
}  # fmt: skip
_MIRRORED: dict[type, Operation] = {exp.GT: "<", exp.GTE: "<="}
_OF_SEVERAL: dict[str, Operation] = {"COALESCE": "coalesce", "LEAST": "least", "GREATEST": "greatest"}
_END_FIRST: dict[str, Operation] = {"DAYS_BETWEEN": "days", "DATEDIFF": "days", "MONTHS_BETWEEN": "months"}
_WITH_UNIT = ("DATEDIFF", "DATE_DIFF", "TIMESTAMPDIFF")
_UNITS: dict[str, Operation] = {"day": "days", "days": "days", "month": "months", "months": "months"}
_SYMBOLS = {exp.Mod: "%", exp.DPipe: "||", exp.BitwiseXor: "^", exp.Subquery: "SELECT", exp.Window: "OVER"}
_SUBSET = (
    "An expression may use + - * /, comparisons, AND, OR, NOT, IN, BETWEEN, IS NULL, CASE, COALESCE, NULLIF, LEAST, "
    "GREATEST, ABS and DATEDIFF."
)
_QUOTES = "Text goes in 'single quotes', and a column name with spaces or an SQL word in \"double quotes\"."
_TOO_DEEP = f"it is nested too deeply (over {MAX_EXPRESSION_NESTING} brackets or {MAX_EXPRESSION_DEPTH} operations)."


class _PlainParser(Parser):
    """A parser that knows no function, so that each keeps the name and the order of arguments that were typed."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {}


def parse(text: str) -> Node:
    """The tree, in which only constants have their types."""
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise ExpressionError(
            f"it is too long: {len(text):,} characters, where the limit is {MAX_EXPRESSION_LENGTH:,}."
        )
    try:
        tokens = Tokenizer().tokenize(text)
        _check_tokens(tokens)
        statements = _PlainParser().parse(tokens, text)
    except ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        raise ExpressionError(f"{shown(text)} can't be read near {shown(near or text)}. {_QUOTES} {_SUBSET}") from None
    except SqlglotError:
        raise ExpressionError(f"{shown(text)} can't be read; a quote may be left open. {_QUOTES}") from None
    except RecursionError:
        raise ExpressionError(_TOO_DEEP) from None
    if not statements or statements[0] is None:
        raise ExpressionError("it is empty.")
    tree = _node(statements[0], 0)
    # BETWEEN, NULLIF and IN repeat a value, so nesting them multiplies the work.
    if next(islice(tree.walk(), MAX_EXPRESSION_SIZE, None), None):
        raise ExpressionError(f"it is too long: over {MAX_EXPRESSION_SIZE:,} operations when written out.")
    return tree


def _check_tokens(tokens: list[Any]) -> None:
    nesting = 0
    for token in tokens:
        if token.token_type in (TokenType.SEMICOLON, TokenType.SELECT, *Tokenizer.COMMANDS):
            raise ExpressionError(f"{token.text.upper()} is not allowed. {_SUBSET} {_QUOTES}")
        if token.comments:  # a--b would quietly be a
            raise ExpressionError("a comment (-- or /*) is not allowed.")
        if token.token_type in (TokenType.L_PAREN, TokenType.CASE):
            nesting += 1
        elif token.token_type in (TokenType.R_PAREN, TokenType.END):
            nesting -= 1
        if nesting > MAX_EXPRESSION_NESTING:
            raise ExpressionError(_TOO_DEEP)


def _node(sql: Any, depth: int) -> Node:
    if depth > MAX_EXPRESSION_DEPTH:
        raise ExpressionError(_TOO_DEEP)

    def nodes(*parts: Any) -> tuple[Node, ...]:
        return tuple(_node(part, depth + 1) for part in parts)

    def unless_negated(node: Node) -> Node:
        return Node("not", (node,)) if sql.args.get("negate") else node

    if type(sql) in _BINARY:
        return Node(_BINARY[type(sql)], nodes(sql.this, sql.expression))
    if type(sql) in _MIRRORED:
        return Node(_MIRRORED[type(sql)], nodes(sql.expression, sql.this))
    match sql:
        case exp.Paren():
            return _node(sql.this, depth)
        case exp.Column() if isinstance(sql.this, exp.Identifier) and not sql.table:
            return Node("column", value=sql.name)
        case exp.Column() | exp.Dot():
            raise ExpressionError(f"{shown(sql.sql())} has a dot. If it is a column, put it in double quotes.")
        case exp.Null():
            return NULL
        case exp.Boolean():
            return Node("constant", value=sql.this, type="condition")
        case exp.Literal():
            return Node("constant", value=sql.this, type="categorical") if sql.is_string else _number(sql.this)
        case exp.Cast() if sql.to.is_type("date") and sql.this.is_string:
            return Node("constant", value=sql.this.this, type="date")
        case exp.Neg():
            (arg,) = nodes(sql.this)
            if arg.op == "constant" and arg.type == "numeric":
                return arg._replace(value=-arg.value)
            return Node("-", (_number("0"), arg))
        case exp.Not():
            return Node("not", nodes(sql.this))
        case exp.NEQ():
            return Node("not", (Node("=", nodes(sql.this, sql.expression)),))
        case exp.Is() if isinstance(sql.expression, exp.Null):
            return unless_negated(Node("is_null", nodes(sql.this)))
        case exp.In() if sql.expressions:
            value, *choices = nodes(sql.this, *sql.expressions)
            return unless_negated(Node("in", tuple(part for choice in choices for part in (value, choice))))
        case exp.Between() if not sql.args.get("symmetric"):
            value, low, high = nodes(sql.this, sql.args["low"], sql.args["high"])
            return unless_negated(Node("and", (Node("<=", (low, value)), Node("<=", (value, high)))))
        case exp.Case() if sql.args.get("ifs"):
            args: list[Node] = []
            subject = nodes(sql.this) if sql.this else ()
            for branch in sql.args["ifs"]:
                when, then = nodes(branch.this, branch.args["true"])
                args += [Node("=", (*subject, when)) if subject else when, then]
            return Node("case", (*args, *nodes(sql.args.get("default") or exp.Null())))
        case exp.Anonymous():
            return _function(sql.name.upper(), sql.expressions, depth + 1)
        case exp.Alias():
            raise ExpressionError(f"{shown(sql.alias)} has no operator before it. {_QUOTES}")
    name = _SYMBOLS.get(type(sql)) or (sql.sql_name() if isinstance(sql, exp.Func) else sql.key.upper())
    raise ExpressionError(f"{name} is not allowed, in {shown(sql.sql())}. {_SUBSET}")


def _number(text: str) -> Node:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ExpressionError(f"{shown(text)} is not a number that can be used.")
    return Node("constant", value=value, type="numeric")


def _function(name: str, parts: list[Any], depth: int) -> Node:
    if name in _WITH_UNIT and len(parts) == 3:
        first, second, third = parts
        if unit := _UNITS.get(first.name.lower()):
            return Node(unit, (_node(second, depth), _node(third, depth)))
        if unit := _UNITS.get(third.name.lower()):
            return Node(unit, (_node(second, depth), _node(first, depth)))
    if name in _END_FIRST and len(parts) == 2:
        return Node(_END_FIRST[name], (_node(parts[1], depth), _node(parts[0], depth)))
    if name in (*_WITH_UNIT, *_END_FIRST):
        raise ExpressionError(f"{name} counts days or months. Write DATEDIFF(day, start, end), or month for day.")
    if name not in (*_OF_SEVERAL, "ABS", "NULLIF"):
        raise ExpressionError(f"{name} is not allowed. {_SUBSET}")
    args = tuple(_node(part, depth) for part in parts)
    if name in _OF_SEVERAL and len(args) >= 2:
        return Node(_OF_SEVERAL[name], args)
    if name == "ABS" and len(args) == 1:
        return Node("abs", args)
    if name == "NULLIF" and len(args) == 2:
        return Node("case", (Node("=", args), NULL, args[0]))
    wanted = {"ABS": "one value", "NULLIF": "two values"}.get(name, "two or more values")
    raise ExpressionError(f"{name} takes {wanted}, not {len(args)}.")
