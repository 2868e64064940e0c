"""SQL as text: literals, and the statements of a script."""

import re

QUOTED = re.compile(r"""(?s)\b[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(\$\w*\$).*?\1|--[^\n]*|/\*.*?\*/""")


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def outermost(sql: str) -> str:
    """The text with everything in quotes, comments and parentheses blanked out."""
    depth, kept = 0, []
    for character in QUOTED.sub(lambda match: " " * len(match[0]), sql):
        depth += (character == "(") - (character == ")")
        kept.append(character if depth == 0 else " ")
    return "".join(kept)


def split_statements(script: str) -> list[str]:
    ends = [match.start() for match in re.finditer(";", outermost(script))]
    parts = (script[start + 1:end].strip() for start, end in zip([-1, *ends], [*ends, len(script)]))
    return [part for part in parts if part]
