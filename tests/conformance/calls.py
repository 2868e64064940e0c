"""Makes SQL expressions that call a function of a capability file on the columns of the table of samples."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import psycopg

from conformance.capability_files import FunctionRow, Rule, type_names

UNITS = ["year", "isoyear", "quarter", "MONTH", "week", "day", "dow", "isodow", "doy", "hour", "minute", "second", "epoch"]
PATTERNS = ["a%", "_", "a", " ", "%É%", "a\\%", "a\\\\_", "%ς", "^[a-z]$", "^\\w+$", "É|b"]
# Arguments that a rule wants constant, or for which hardly any sample is valid.
CONSTANTS = {
    "text": [*UNITS, *PATTERNS, "YYYY", "YYYY-MM", "YYYY-MM-DD", "DD.MM.YYYY HH24:MI:SS", "YYYYMMDD", "FM9,990.00", "hex",
             "Asia/Kolkata", "UTC"],
    "int4": ["0", "1", "2", "5", "-1"],
    "numeric": ["1", "100", "10000.0"],
    "float8": ["0.5", "1", "2.5"],
    "interval": ["90 minutes"],
}
CONSTANT_ARGUMENTS = {
    "date_trunc": [0, 2], "date_part": [0], "extract": [0], "timezone": [0], "encode": [1], "decode": [1],
    "repeat": [1], "lpad": [1], "rpad": [1], "nth_value": [1], "round": [1], "trunc": [1], "ntile": [0],
    "percentile_cont": [0], "percentile_disc": [0], "date_bin": [0], "lag": [1], "lead": [1],
    "~": [1], "!~": [1], "~*": [1], "!~*": [1], "make_interval": [0, 1, 2, 3, 4], "make_timestamp": [0, 1, 2, 3, 4],
    "regexp_replace": [3, 4, 5], "regexp_instr": [2, 3, 4, 5, 6], "regexp_substr": [2, 3, 4, 5],
}
POLYMORPHIC = {
    "any": "{}", "anyelement": "{}", "anynonarray": "{}", "anycompatible": "{}",
    "anyarray": "{}[]", "anycompatiblearray": "{}[]",
}
ELEMENT_TYPES = ["int4", "text", "numeric", "float8", "date", "timestamp"]
TYPMODS = {"numeric": ["", "(30,1)", "(32,6)"], "varchar": ["", "(1)"]}
# What is syntax in SQL, and a function in Sluice.
SYNTAX = {
    "greatest": ("GREATEST({0}, {1})", [("anyelement", "anyelement")]),
    "least": ("LEAST({0}, {1})", [("anyelement", "anyelement")]),
    "array_construct": ("ARRAY[{0}, {1}]", [("anyelement", "anyelement")]),
    "array_subscript": ("({0})[{1}]{rest}", [("anyarray", "int4"), ("anyarray", "int4", "int4")]),
}

OVERLOADS = """
SELECT prokind::text, coalesce(aggkind::text, ''), provariadic <> 0,
       ARRAY(SELECT format_type(t, NULL) FROM unnest(proargtypes) t)
FROM pg_proc LEFT JOIN pg_aggregate ON aggfnoid = pg_proc.oid WHERE proname = %(name)s AND NOT proretset
UNION ALL
SELECT 'f', '', false, ARRAY(SELECT format_type(t, NULL) FROM unnest(ARRAY[oprleft, oprright]) t WHERE t <> 0)
FROM pg_operator WHERE oprname = %(name)s
"""
SHORT_NAMES = {
    "boolean": "bool", "smallint": "int2", "integer": "int4", "bigint": "int8", "real": "float4", "character": "bpchar",
    "double precision": "float8", "timestamp without time zone": "timestamp", "timestamp with time zone": "timestamptz",
    "time without time zone": "time", "integer[]": "int4[]", '"any"': "any",
}


@dataclass(frozen=True)
class Call:
    sql: str
    kind: str  # f, a or w, as in pg_proc
    has_zone: bool


def column(type_name: str, position: int) -> str:
    return f"{type_name.replace('[]', '_array')}_{position % 3}"


class CallMaker:
    def __init__(self, reference: psycopg.Connection[Any], types: set[str]) -> None:
        self._reference = reference
        self._types = types

    def calls(self, row: FunctionRow) -> list[Call]:
        calls = self._casts(row) if row.name == "cast" else self._function_calls(row)
        return list(dict.fromkeys(calls))

    def _casts(self, row: FunctionRow) -> Iterator[Call]:
        for source, result in row.signatures or itertools.product(sorted(self._types), repeat=2):
            if source in self._types and result in self._types:
                for typmod in ["(0)"] if source == result == "timestamptz" else TYPMODS.get(result, [""]):
                    yield Call(f"{column(source, 0)}::{result}{typmod}", "f", "timestamptz" in (source, result))

    def _function_calls(self, row: FunctionRow) -> Iterator[Call]:
        for kind, ordered_set, declared in self._overloads(row):
            for element in ELEMENT_TYPES if set(declared) & set(POLYMORPHIC) else [""]:
                types = [POLYMORPHIC.get(name, name).format(element) for name in declared]
                if set(types) <= self._types:
                    for arguments in (each for rule in row.rules for each in self._arguments(row.name, rule, types)):
                        yield Call(self._spell(row.name, arguments, ordered_set), kind, "timestamptz" in types)

    def _overloads(self, row: FunctionRow) -> Iterator[tuple[str, bool, tuple[str, ...]]]:
        if row.name in SYNTAX:
            yield from (("f", False, types) for types in SYNTAX[row.name][1])
        for kind, aggregate_kind, variadic, names in self._reference.execute(OVERLOADS, {"name": row.name}).fetchall():
            types = tuple(SHORT_NAMES.get(name, name) for name in names)
            if (row.signatures is None or types in row.signatures) and aggregate_kind != "h":
                spread = (*types[:-1], *[types[-1].removesuffix("[]")] * 2) if variadic else types
                yield kind, aggregate_kind == "o", spread

    @staticmethod
    def _arguments(name: str, rule: Rule, types: list[str]) -> Iterator[tuple[str, ...]]:
        if "only" in rule and not {type_name.removesuffix("[]") for type_name in types} <= set(type_names(rule["only"])):
            return
        choices = []
        for position, type_name in enumerate(types):
            pattern = rule.get("when", {}).get(str(position))
            if type_name in CONSTANTS and (pattern or position in CONSTANT_ARGUMENTS.get(name, [])):
                matching = [text for text in CONSTANTS[type_name] if re.fullmatch(pattern or ".*", text)]
                choices.append([f"'{text}'::{type_name}" for text in matching])
            elif name == "factorial":
                choices.append([f"{column(type_name, position)} % 30"])
            elif rule.get("nonzero") == position:
                choices.append([f"nullif({column(type_name, position)}, 0::{type_name})", f"'-7'::{type_name}"])
            else:
                choices.append([column(type_name, position)])
        # Each choice of each argument comes up, though not in every combination.
        for turn in range(max(map(len, choices), default=1) if all(choices) else 0):
            yield tuple(options[turn % len(options)] for options in choices)

    @staticmethod
    def _spell(name: str, arguments: tuple[str, ...], ordered_set: bool) -> str:
        if name in SYNTAX:
            return SYNTAX[name][0].format(*arguments, rest="".join(f"[{more}]" for more in arguments[2:]))
        if not name[0].isalpha():
            return f"({' '.join([*arguments[:-1], name, arguments[-1]])})"
        if ordered_set:
            return f"{name}({', '.join(arguments[:-1])}) WITHIN GROUP (ORDER BY {arguments[-1]})"
        return f"pg_catalog.{name}({', '.join(arguments) or ('*' if name == 'count' else '')})"
