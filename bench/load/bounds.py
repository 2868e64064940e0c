"""A figure beside its bound."""

MEGABYTE = 1 << 20


def within(what: str, figure: float, bound: float) -> bool:
    print(f"{'ok    ' if figure <= bound else 'MISSED'} {what}: {figure:.4g} (at most {bound:g})", flush=True)
    return figure <= bound
