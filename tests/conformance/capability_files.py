"""The rules of the built-in capability files, as the gateway reads them."""

import itertools
import json
import re
from dataclasses import dataclass
from typing import Any

from harness.gateway import ROOT

ALIASES = {"int": ["int2", "int4", "int8"], "string": ["text", "varchar"]}
# Entries of "functions" by which the gateway computes on ordinals and units.
STEPS = ("integer_quotient", "units_of", "units_text", "timestamp_of_ordinal", "plus_months", "julian_text")
Rule = dict[str, Any]


@dataclass
class FunctionRow:
    """One name of one entry of "functions"."""

    name: str
    signatures: list[tuple[str, ...]] | None  # None for every overload
    rules: list[Rule]

    def __str__(self) -> str:
        return self.name if self.signatures is None else f"{self.name}({','.join(self.signatures[0])})"


def type_names(alternatives: str) -> list[str]:
    return [name for part in alternatives.split("|") for name in ALIASES.get(part, [part])]


def layers(dialect: str) -> list[dict[str, Any]]:
    """The file, then whatever it extends."""
    file = json.loads((ROOT / f"pushdown/capabilities/{dialect}.json").read_text())
    return [file, *(layers(file["extends"]) if "extends" in file else [])]


def rules_of(entry: Any) -> list[Rule]:
    listed = entry if isinstance(entry, list) else [entry] if entry else []
    return [{"sql": rule} if isinstance(rule, str) else rule for rule in listed]


def function_rows(dialect: str) -> list[FunctionRow]:
    """Without the signatures that a later entry takes over."""
    rows, taken = [], set()
    for key, entry in (item for file in layers(dialect) for item in reversed(file.get("functions", {}).items())):
        names, bracket, parameters = key.removesuffix(")").partition("(")
        signatures = list(itertools.product(*map(type_names, filter(None, parameters.split(","))))) if bracket else [None]
        for name in names.split():
            if own := [signature for signature in signatures if (name, signature) not in taken]:
                rows.append(FunctionRow(name, own if bracket else None, rules_of(entry)))
            taken |= {(name, signature) for signature in signatures}
    return rows[::-1]


def column_rules(dialect: str) -> list[Rule]:
    return [rule for file in layers(dialect) for rule in file.get("columns", [])]


def rule_for_column(dialect: str, facts: dict[str, Any]) -> Rule | None:
    def holds(key: str, wanted: Any) -> bool:
        if key == "type":
            return facts[key] in type_names(wanted)
        return bool(re.fullmatch(wanted, facts[key]) if isinstance(wanted, str) else wanted == facts[key])

    return next((rule for rule in column_rules(dialect) if all(holds(key, rule[key]) for key in facts if key in rule)), None)


def template_pattern(template: str, name: str = "") -> re.Pattern[str]:
    """Matches the SQL that the template gives."""
    pieces = re.split(r"\{\w+\}", template.replace("{name}", name))
    return re.compile(".*?".join(map(re.escape, pieces)), re.DOTALL)
