"""Random regular expressions give PostgreSQL's matches, groups and errors."""

import os
import random

ATOMS = ["a", "a", "b", "b", "c", "é", ".", "[ab]", "[^a]", r"\w", r"\W", " "]
CONSTRAINTS = ["^", "$", r"\y", r"\m", r"\M", r"\Y", "(?=a)", "(?!b)", "(?<=a)", "(?<!b+)"]
CONSTRAINTS += ["(?=.*c)", "(?![^a]+$)", "(?<=a.*)", "(?=(?:a|é)+(?<!^a*))"]
QUANTIFIERS = ["", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,2}?", "{1,1}", "{2,}"]


def piece(generator, depth):
    draw = generator.random()
    if draw < 0.08:
        return generator.choice(CONSTRAINTS)
    if draw < 0.45 and depth > 0:
        atom = generator.choice(["(", "(", "(?:"]) + alternatives(generator, depth - 1) + ")"
    else:
        atom = generator.choice(ATOMS)
    return atom + generator.choice(QUANTIFIERS)


def alternatives(generator, depth):
    branches = generator.choice([1, 1, 1, 2, 3])
    return "|".join("".join(piece(generator, depth) for _ in range(generator.randint(1, 3))) for _ in range(branches))


def test_random_patterns(federation):
    generator = random.Random(int(os.environ.get("SLUICE_TEST_SEED", "1")))
    differences = []
    for _ in range(400):
        pattern = alternatives(generator, 2) + generator.choice(["", "", "", "", r"\1", r"\1*"])
        if "\\1" in pattern:
            # With a back reference, PostgreSQL can overlook an empty match at the end of the text.
            pattern = f"(?:{pattern})."
        texts = ["".join(generator.choices("aaabbc é", k=generator.randint(0, 8))) for _ in range(10)]
        query = (
            f"SELECT s, s ~ p, regexp_match(s, p), regexp_replace(s, p, '<\\&>', 'g') "
            f"FROM unnest(ARRAY{texts}) s, (VALUES ('{pattern}')) v (p)"
        )
        if difference := federation.difference(query, "default"):
            differences.append(f"{pattern}: {difference}")
    assert not differences, "\n".join(differences)
