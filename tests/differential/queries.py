"""Random queries that have exactly one right answer."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .controls import join_hint, settings_hint
from .expressions import HOLE, KINDS, TIGHT_KINDS, Expressions, Scope, accepted_for, is_column
from .forms import FALLIBLE, MIXABLE, SCALARS, SETS
from .schema import Table
from .tree import Node, listed, sql
from .values import KINDS_WITHOUT_EXTREMES, SQL_TYPES

JOINS = ["JOIN"] * 5 + ["LEFT JOIN"] * 4 + ["RIGHT JOIN", "FULL JOIN", "CROSS JOIN"]
SET_OPERATIONS = ["UNION ALL"] * 3 + ["UNION", "UNION", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL"]
JOIN_KINDS = ["int"] * 8 + ["text"] * 4 + ["numeric", "float", "date", "timestamp", "uuid", "enum", "words", "jsonb"]
UNCONDITIONAL = "unconditional"  # the kind of a query in which every row reaches the one thing that can fail

Outputs = dict[str, str]  # the kind of each column, by name


@dataclass(frozen=True)
class Relation:
    node: Node
    outputs: Outputs


@dataclass(frozen=True)
class View:
    name: str
    outputs: Outputs
    creation: str


@dataclass(frozen=True)
class FromItem:
    node: Node
    columns: Sequence[Node]
    key: Sequence[Node] | None = None

    @property
    def aliases(self) -> list[str]:
        return list(dict.fromkeys(str(column).partition(".")[0] for column in self.columns))


class QueryMaker:
    """Makes one query."""

    def __init__(self, rng: random.Random, tables: Sequence[Table], views: Sequence[View] = ()) -> None:
        self.rng = rng
        self.views = views
        # Plain joins with sums on top are what the planner has the most ways to run.
        self.is_report = rng.random() < 0.4
        self.make = Expressions(rng, self.subquery, deepest=rng.choice([0, 1]) if self.is_report else 3)
        self.chance = self.make.chance
        # Queries that stay within one source are the ones that get pushed whole.
        home = rng.choice(tables).source
        self.tables = [table for table in tables if table.source == home] if self.chance(0.3) else tables
        self.fuel = rng.choice([0, 0, 1, 1, 2, 2, 3, 5])  # how many more queries may be nested
        self.shared: list[tuple[str, Outputs]] = []

    def may_nest(self, probability: float = 1) -> bool:
        if self.fuel == 0 or not self.chance(probability):
            return False
        self.fuel -= 1
        return True

    def statement(self) -> Node:
        definitions = []
        while self.may_nest(0.15):
            definitions.append(self.recursive_definition() if self.chance(0.25) else self.definition())
        is_ordered = self.chance(0.4)
        body = self.query((), None, tight=is_ordered)
        prefix = sql("WITH RECURSIVE ", listed(definitions), " ", label="with") if definitions else ""
        order = self.make.optional(self.total_order(body.outputs), self.limit(0.5)) if is_ordered else ""
        return sql(settings_hint(self.make) if self.chance(0.15) else "", prefix, body.node, order)

    def formula(self) -> Node:
        """Shows one expression's value for each row, from where only a source that computes it saves any work."""
        table = self.base_table()
        scope = Scope(table.columns, allows_subqueries=False)
        kind = self.make.kind_in(scope, KINDS)
        return self.showing(self.make.any(kind, scope, self.rng.choice([1, 1, 2, 3])), kind, table)

    def fallible_formula(self) -> Node:
        table = self.base_table()
        scope = Scope(table.columns, allows_subqueries=False)
        kind = self.make.kind_in(scope, list(FALLIBLE))
        value = self.make.fill(f"({self.rng.choice(FALLIBLE[kind])})", None, scope, 0)
        return sql(self.showing(value, kind, table), kind=UNCONDITIONAL)

    def mistyped_formula(self) -> Node:
        """One of the forms with operands of any kinds, which PostgreSQL mostly finds no function or operator for."""
        table = self.base_table()
        scope = Scope(table.columns, allows_subqueries=False)
        form = self.rng.choice(self.rng.choice(list(SCALARS.values())))
        holes = [hole for hole in HOLE.findall(form) if hole[1:-1] in SQL_TYPES]
        for hole in self.rng.sample(holes, min(len(holes), self.rng.randint(1, 2))):
            form = form.replace(hole, f"{{{self.make.kind_in(scope, list(SQL_TYPES))}}}", 1)
        return sql("SELECT ", self.make.fill(form, None, scope, 0), " FROM ", table.node, kind=UNCONDITIONAL)

    def totals(self) -> Node:
        """Several totals of one table, as a dashboard's scalar subqueries."""
        self.tables = [self.rng.choice(self.tables)]
        self.fuel = 0

        def total() -> Node:
            table = self.base_table()
            rows = Scope(table.columns)
            value = self.item(self.rng.choice(["int", "int", "text", "date"]), Scope([], [], [], grouped=rows), must_aggregate=True)
            return self.make.optional("(SELECT ", value, " FROM ", table.node, self.where(rows), " GROUP BY ())")

        return sql("SELECT ", listed(total() for _ in range(self.rng.randint(2, 4))))

    def pivot(self) -> Node:
        """Aggregates of one table's values under conditions on any of the joined ones."""
        source = self.joined((), self.rng.choice([2, 2, 3]))
        rows = Scope(source.columns, allows_subqueries=False)
        alias = self.rng.choice(source.aliases)
        own = Scope([column for column in source.columns if str(column).startswith(f"{alias}.")], allows_subqueries=False)

        def cell() -> Node:
            function = self.rng.choice(["sum", "sum", "count", "min", "avg"])
            condition = self.make.any("bool", rows, 1)
            value = self.make.leaf("int", own) if self.chance(0.7) else sql("1")
            if self.chance(0.3):
                return self.make.optional(f"{function}(", value, ") FILTER (WHERE ", condition, ")")
            otherwise = self.rng.choice(["", " ELSE 0", " ELSE 0.0", " ELSE 2"])
            return self.make.optional(f"{function}(CASE WHEN ", condition, " THEN ", value, f"{otherwise} END)::float8")

        cells = listed(cell() for _ in range(self.rng.randint(1, 3)))
        return sql("SELECT ", self.make.leaf("int", rows), "::bigint, ", cells, " FROM ", source.node, " GROUP BY 1")

    def showing(self, value: Node, kind: str, table: FromItem) -> Node:
        row = str(table.columns[0])
        if kind == "bool":
            return sql(f"SELECT {row} FROM ", table.node, " WHERE ", value)
        if kind == "json":
            return sql(f"SELECT {row}, ", value, " FROM ", table.node)
        if self.chance(0.5) and (kind not in TIGHT_KINDS or kind not in KINDS_WITHOUT_EXTREMES):
            return sql(f"SELECT {row}, max(", value, ") FROM ", table.node, " GROUP BY 1")
        keys = "" if kind in TIGHT_KINDS else f", {row}"
        return sql("SELECT ", value, ", count(*) FROM ", table.node, f" GROUP BY 1{keys}")

    def definition(self) -> Node:
        name, body = self.make.fresh("w"), self.nested(())
        self.shared.append((name, body.outputs))
        how = self.rng.choice(["", "", "MATERIALIZED ", "NOT MATERIALIZED "])
        return sql(f"{name} AS {how}(", body.node, ")", label=name)

    def recursive_definition(self) -> Node:
        name, seed, step = self.make.fresh("w"), self.base_table(), self.base_table()
        self.shared.append((name, {"node": "int", "hops": "int"}))
        start, link = (self.make.leaf("int", Scope(item.columns)) for item in (seed, step))
        return sql(
            *(f"{name} (node, hops) AS (SELECT CAST(", start, " AS bigint), 0 FROM ", seed.node),
            self.rng.choice([" UNION", " UNION ALL"]),
            *(" SELECT CAST(", link, f" AS bigint), hops + 1 FROM {name} JOIN "),
            *(step.node, " ON node = ", step.columns[0], " WHERE hops < ", self.make.literal("count"), ")"),
            label=name,
        )

    def total_order(self, outputs: Outputs, first: Sequence[str] = ()) -> Node:
        rest = [name for name in self.rng.sample(list(outputs), len(outputs)) if name not in first]
        return sql(" ORDER BY ", listed(self.make.sort_key(name, label=name) for name in [*first, *rest]))

    def limit(self, probability: float) -> Node | str:
        if not self.chance(probability):
            return ""
        offset = self.make.optional(" OFFSET ", self.make.literal("count")) if self.chance(0.3) else ""
        if self.chance(0.1):
            return self.make.optional(offset, " FETCH FIRST ", self.make.literal("positive"), " ROWS WITH TIES")
        return self.make.optional(" LIMIT ", self.make.literal(self.rng.choice(["count", "positive"])), offset)

    def nested(self, outer: Sequence[Node], outputs: Outputs | None = None) -> Relation:
        """A query to put in brackets. Any `outputs` are of tight kinds."""
        if not self.chance(0.2):
            return self.query(outer, outputs, tight=False)
        body = self.query(outer, outputs, tight=True)
        order = self.make.optional(self.total_order(body.outputs), self.limit(0.9))
        return Relation(sql(body.node, order), body.outputs)

    def new_outputs(self, kinds: Sequence[str]) -> Outputs:
        return {self.make.fresh("c"): kind for kind in kinds}

    def query(self, outer: Sequence[Node], outputs: Outputs | None, tight: bool) -> Relation:
        if not self.may_nest(0.15):
            return self.select(outer, outputs, tight)
        # The branches could give one decimal different scales.
        mixable = [kind for kind in TIGHT_KINDS if kind != "decimal"]
        outputs = outputs or self.new_outputs(self.rng.choices(mixable, k=self.rng.randint(1, 3)))
        if "decimal" in outputs.values():
            return self.select(outer, outputs, tight)
        role = self.make.fresh("branch")
        left, right = (sql("(", self.nested(outer, outputs).node, ")", kind=role) for _ in range(2))
        return Relation(sql(left, f" {self.rng.choice(SET_OPERATIONS)} ", right, kind=role), outputs)

    def select(self, outer: Sequence[Node], outputs: Outputs | None, tight: bool, one_row: bool = False) -> Relation:
        widths = [1, 2, 2, 2, 3, 3, 4, 5] if self.is_report else [1, 1, 1, 2, 2, 2, 3, 4]
        source = self.joined(outer, self.rng.choice([1, 1, 1, 2] if outer else widths))
        scope = Scope(source.columns, outer, source.key)
        clauses = [sql(" FROM ", source.node), self.where(scope)]
        if one_row or self.chance(0.55 if self.is_report else 0.3):
            scope, grouping = self.grouping(scope, 0 if one_row else self.rng.choice([0, 1, 1, 1, 2, 2, 3]))
            clauses += grouping
        is_distinct = not one_row and self.chance(0.12)
        scope = replace(scope, allows_windows=self.chance(0.12))
        kinds = TIGHT_KINDS if tight or is_distinct else KINDS
        like = scope.grouped or scope
        outputs = outputs or self.new_outputs([self.make.kind_in(like, kinds) for _ in range(self.rng.randint(1, 5))])
        items = [sql(self.item(kind, scope, one_row), f" AS {name}", label=name) for name, kind in outputs.items()]
        if is_distinct and self.chance(0.3):
            first = next(iter(outputs))
            order = self.total_order(outputs, [first])
            body = sql(f"SELECT DISTINCT ON ({first}) ", listed(items), *clauses, order)
            return Relation(sql("SELECT * FROM (", body, f") {self.make.fresh('r')}"), outputs)
        distinct = self.make.optional("DISTINCT ") if is_distinct else ""
        hint = join_hint(self.make, source.aliases) if len(source.aliases) > 1 and self.chance(0.2) else ""
        return Relation(sql("SELECT ", hint, distinct, listed(items), *clauses), outputs)

    def item(self, kind: str, scope: Scope, must_aggregate: bool) -> Node:
        aggregate = self.make.aggregate(kind, scope.grouped) if must_aggregate and scope.grouped else None
        if aggregate and kind in MIXABLE and self.chance(0.3):
            return sql("coalesce(", aggregate, ", ", self.make.literal(kind), ")", kind=kind)
        return aggregate or self.make.any(kind, scope, self.rng.choice([0, 0, 0, 1, 1, 2, 3]))

    def where(self, scope: Scope) -> Node:
        count = self.rng.choice([0, 0, 0, 1, 1, 1, 2])
        terms = [self.make.any("bool", scope, self.rng.randint(1, 3)) for _ in range(count)]
        if scope.outer and self.chance(0.8):
            terms.append(self.link(scope.columns, scope.outer))
        if self.fuel > 0 and self.chance(0.25):
            terms.append(self.subquery("bool", scope) or self.make.predicate(scope, 0))
        return self.make.optional(" WHERE ", self.conjunction(terms)) if terms else sql()

    def conjunction(self, terms: Sequence[Node]) -> Node:
        return listed(map(self.make.optional, terms), " AND ")

    def grouping(self, rows: Scope, key_count: int) -> tuple[Scope, list[Node]]:
        local = Scope(rows.columns, allows_subqueries=False)
        tight = [column for column in rows.columns if column.kind in TIGHT_KINDS]
        keys = [
            self.rng.choice(tight)
            if tight and self.chance(0.75)
            else self.make.any(self.make.kind_in(local, TIGHT_KINDS), local, 1)
            for _ in range(key_count)
        ]
        groups = Scope(keys, rows.outer, keys, grouped=rows)
        items = listed(map(self.make.optional, keys))
        # PostgreSQL 15 does not always turn a constant key to NULL in the sets that lack it.
        if keys and all(map(is_column, keys)) and self.chance(0.25):
            form = self.rng.choice(["ROLLUP (", "CUBE (", "GROUPING SETS ((), ", "GROUPING SETS ("])
            items = sql(form, items, ")")
            groups = replace(groups, columns=[*keys, sql("GROUPING(", listed(keys), ")", kind="int")], key=None)
        clauses = [sql(" GROUP BY ", items)] if keys else [self.make.optional(" GROUP BY ()")] * self.chance(0.05)
        if self.chance(0.3):
            clauses.append(self.make.optional(" HAVING ", self.make.any("bool", groups, 1)))
        return groups, clauses

    def link(self, left: Sequence[Node], right: Sequence[Node], equality: bool = False) -> Node:
        """Compares something of one side with something of the other."""
        on_left, on_right = ({column.kind for column in side} for side in (left, right))
        shared = [kind for kind in JOIN_KINDS if on_left & {*accepted_for(kind)} and on_right & {*accepted_for(kind)}]
        kind = self.rng.choice(shared or ["int"])
        first, second = (
            self.make.any(kind, Scope(side, allows_subqueries=False), int(self.chance(0.1))) for side in (left, right)
        )
        operator = "=" if equality or self.chance(0.85) else self.rng.choice(["<", ">=", "<>", "IS NOT DISTINCT FROM"])
        return sql("(", first, f" {operator} ", second, ")", kind="bool")

    def joined(self, outer: Sequence[Node], count: int) -> FromItem:
        if count == 1:
            return self.from_item(outer)
        right_count = 2 if count > 2 and self.chance(0.25) else 1
        left = self.joined(outer, count - right_count)
        join = "JOIN" if self.is_report and self.chance(0.5) else self.rng.choice(JOINS)
        if join not in ("RIGHT JOIN", "FULL JOIN") and right_count == 1 and self.may_nest(0.15):
            right, condition = self.lateral([*left.columns, *outer]), sql("true")
        else:
            right = self.joined(outer, right_count)
            terms = [self.link(left.columns, right.columns, equality=join == "FULL JOIN")]
            if self.chance(0.15):
                terms.append(self.link(left.columns, right.columns))
            if self.chance(0.3):
                # Sluice refuses a subquery that reads both sides of a FULL JOIN.
                both = Scope([*left.columns, *right.columns], outer, allows_subqueries=join != "FULL JOIN")
                terms.append(self.make.any("bool", both, self.rng.randint(1, 2)))
            condition = self.conjunction(terms)
        on = "" if join == "CROSS JOIN" else sql(" ON ", condition)
        node = sql("(", left.node, f" {join} ", right.node, on, ")", kind="from")
        key = [*left.key, *right.key] if left.key and right.key else None
        return FromItem(node, [*left.columns, *right.columns], key)

    def from_item(self, outer: Sequence[Node]) -> FromItem:
        if self.shared and self.chance(0.5):
            name, outputs = self.rng.choice(self.shared)
            return self.aliased(name, outputs)
        if self.views and self.chance(0.25):
            view = self.rng.choice(self.views)
            return self.aliased(view.name, view.outputs)
        if self.may_nest(0.25):
            body = self.nested(outer if self.chance(0.3) else ())
            return self.aliased(sql("(", body.node, ")"), body.outputs)
        if self.chance(0.03):
            rows = [self.make.optional(self.make.fill("({=int}, {text})", None, Scope(), 0)) for _ in range(3)]
            return self.aliased(sql("(VALUES ", listed(rows), ")"), {"column1": "int", "column2": "text"})
        return self.merged_tables() if self.chance(0.05) else self.base_table()

    def merged_tables(self) -> FromItem:
        """Two tables joined with USING, whose merged column comes from either side."""
        left, right = self.base_table(), self.base_table()
        name, kind = self.rng.choice([("id", "int"), ("i1", "int"), ("s2", "text")])
        join = self.rng.choice([join for join in JOINS if join != "CROSS JOIN"])
        alias = self.make.fresh("r")
        node = sql("(", left.node, f" {join} ", right.node, f" USING ({name}) AS {alias})", kind="from")
        return FromItem(node, [*[sql(f"{alias}.{name}", kind=kind)] * 4, *left.columns, *right.columns])

    def lateral(self, outer: Sequence[Node]) -> FromItem:
        if self.chance(0.8):
            body = self.nested(outer)
            return self.aliased(sql("LATERAL (", body.node, ")"), body.outputs)
        scope = Scope(outer, allows_subqueries=False)
        kind = self.make.kind_in(scope, list(SETS))
        call = self.make.fill(self.rng.choice(SETS[kind]), None, scope, 0)
        return self.aliased(call, {"element": kind}, " (element)")

    def base_table(self) -> FromItem:
        table = self.rng.choice(self.tables)
        hint = self.hint("MAKEDEP", "MAKEDEP(JOIN)", "MAKEDEP(MAX:2)", "MAKEIND", "MAKENOTDEP")
        name = sql(hint, table.qualified_name)
        item = self.aliased(name, {column.name: column.type.kind for column in table.columns})
        return replace(item, key=[sql(item.columns[0].parts[0])])

    def hint(self, *hints: str) -> Node | str:
        return self.make.optional(f"/*+ {self.rng.choice(hints)} */ ") if self.chance(0.08) else ""

    def aliased(self, relation: Node | str, outputs: Outputs, names: str = "") -> FromItem:
        alias = self.make.fresh("r")
        columns = [sql(f"{alias}.{name}", kind=kind) for name, kind in outputs.items()]
        return FromItem(sql(relation, f" {alias}{names}", kind="from"), columns)

    def subquery(self, kind: str, scope: Scope) -> Node | None:
        if not self.may_nest():
            return None
        outer = scope.visible_in_subqueries() if self.chance(0.75) else []
        if kind == "bool":
            return self.subquery_test(replace(scope, allows_subqueries=False), outer)
        tight_kind = next((each for each in accepted_for(kind) if each in TIGHT_KINDS), None)
        if tight_kind is None:
            return None
        outputs = self.new_outputs([tight_kind])
        if self.chance(0.3):
            body = sql(self.query(outer, outputs, tight=True).node, self.total_order(outputs), " LIMIT 1")
        else:
            body = self.select(outer, outputs, tight=True, one_row=True).node
        return sql("(", body, ")", kind=kind)

    def subquery_test(self, scope: Scope, outer: Sequence[Node]) -> Node:
        if self.chance(0.4):
            return sql(self.rng.choice(["(EXISTS (", "(NOT EXISTS ("]), self.nested(outer).node, "))", kind="bool")
        width = self.rng.choice([1, 1, 1, 2])
        outputs = self.new_outputs([self.make.kind_in(scope, TIGHT_KINDS) for _ in range(width)])
        operands = listed(
            sql(self.make.any(kind, scope, self.rng.choice([0, 0, 1])), label=name) for name, kind in outputs.items()
        )
        test = self.rng.choice(["IN", "IN", "IN", "NOT IN", "NOT IN", "< ANY", ">= ALL", "<> ANY", "= ALL"])
        hint = self.hint("NO_UNNEST", "MJ", "DJ")
        return sql("((", operands, f") {test} ", hint, "(", self.nested(outer, outputs).node, "))", kind="bool")


def random_query(rng: random.Random, tables: Sequence[Table], views: Sequence[View] = ()) -> Node:
    maker = QueryMaker(rng, tables, views)
    kinds = [maker.statement, maker.totals, maker.pivot, maker.formula, maker.fallible_formula, maker.mistyped_formula]
    return rng.choices(kinds, weights=[64, 3, 3, 24, 3, 3])[0]()
