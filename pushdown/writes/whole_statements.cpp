#include "pushdown/writes/whole_statements.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "pushdown/expressions/expressions.h"
#include "pushdown/operators/operators.h"
#include "pushdown/writes/row_statements.h"
#include "pushdown/writes/stored_values.h"
#include "pushdown/writes/write_text.h"

namespace sluice::pushdown {
namespace {

using Kind = WriteStatement::Kind;

bool is_length_check(const Expr& expr, Type type) {
  return expr->kind == ExprKind::Call && expr->function->name == info_of(type.id).name && expr->arguments.size() == 3 &&
         expr->arguments[1]->value.identical(Value::integer(type.typmod, types::Int4)) &&
         expr->arguments[2]->value.identical(Value::boolean(false));
}

// The value before it was fitted to the column's length or scale, which the source does by the same rule.
Expr before_fitting(const Expr& value, Type type) {
  const bool is_cast =
      value->kind == ExprKind::Cast && value->type == type && value->arguments.front()->type.same_base(type);
  const Expr& inner = is_cast ? value->arguments.front() : value;
  if (is_length_check(inner, type)) return inner->arguments.front();
  return type.is(TypeId::Numeric) ? inner : value;
}

// Whether the source stores or refuses each value that it may compute for the column as PostgreSQL does.
bool stores_exactly(WriteDialect dialect, const Table& table, int position) {
  const TableColumn& column = table.columns[position];
  if (column.retyped) return false;
  if (dialect == WriteDialect::Postgres) return true;
  if (dialect != WriteDialect::Sqlite) {
    return (is_integer(column.type) && !column.native_type.starts_with("year")) || column.type.is(TypeId::Numeric) ||
           column.native_type == "varchar" || column.native_type == "longtext";
  }
  const auto is_its_key = [&](const Index& index) {
    return index.primary && std::ranges::find(index.columns, position) != index.columns.end();
  };
  return std::ranges::none_of(table.indexes, is_its_key) &&
         (is_integer(column.type) || (column.type.is(TypeId::Text) && has_text_affinity(column)));
}

class WriteTranslator {
 public:
  WriteTranslator(const BoundWrite& write, const TranslationContext& context)
      : write_(write),
        table_(*write.table),
        scope_(context),
        text_(table_),
        bindings_{context.session, context.parameters} {}

  SourceQuery insert(const Plan& rows, const std::vector<ColumnAssignment>& values) {
    const Block block = translate_rows(scope_, rows, Rows::Exact);
    std::vector<std::string> items;
    for (const ColumnAssignment& value : values) items.push_back(value_sql(value));
    return finish(
        absl::StrCat(insert_head(write_), " ", write_select(scope_, block, items, SelectRole::Plain), returning()));
  }

  SourceQuery change(const Plan& rows, const std::vector<ColumnAssignment>& values) {
    const Block block = is_postgres() ? with_subqueries(rows) : filters_alone(rows);
    std::string sql = write_.kind == Kind::Delete ? "DELETE FROM " + block.from
                                                  : absl::StrCat("UPDATE ", block.from, set_clause(values));
    if (!block.where.empty()) absl::StrAppend(&sql, " WHERE ", connect(block.where, " AND "));
    const bool can_return = text_.dialect() != WriteDialect::Mysql &&
                            (text_.dialect() != WriteDialect::Mariadb || write_.kind == Kind::Delete);
    if (write_.returning && !can_return) throw Refusal{"it has no RETURNING for this statement"};
    return finish(sql + returning());
  }

  SourceQuery conflict(const BoundConflict::AtSource& clause) {
    std::vector<std::string> names;
    for (const int column : clause.columns) names.push_back(text_.name_of(column));
    std::string sql = names.empty() ? " ON CONFLICT" : absl::StrCat(" ON CONFLICT (", absl::StrJoin(names, ", "), ")");
    if (!clause.existing) return finish(sql + " DO NOTHING");
    name_columns(*clause.existing->as<Scan>(), "t.");
    name_columns(*clause.excluded->as<Scan>(), "excluded.");
    const auto needs_planner = [](const Expr& expr) { return expr && contains(expr, is_subquery); };
    if (needs_planner(clause.condition) ||
        std::ranges::any_of(clause.assignments, [&](const ColumnAssignment& it) { return needs_planner(it.value); })) {
      refuse("a subquery");
    }
    absl::StrAppend(&sql, " DO UPDATE", set_clause(clause.assignments));
    if (clause.condition)
      absl::StrAppend(&sql, " WHERE ", translate_predicate(scope_, clause.condition, Use::Condition));
    return finish(sql);
  }

 private:
  bool is_postgres() const { return text_.dialect() == WriteDialect::Postgres; }

  SourceQuery finish(std::string sql) {
    scope_.require_size(sql);
    scope_.statement.sql = std::move(sql);
    scope_.statement.columns = text_.query.columns;
    const RenderArguments arguments{bindings_};
    SourceQuery query = Renderer(scope_.capabilities, scope_.statement, arguments, Renderer::Purpose::Run).render();
    query.reusable = !query.parameters.empty() && write_.kind != Kind::Insert;
    return query;
  }

  std::string returning() {
    return write_.returning ? " RETURNING " + text_.result_list("0", "", write_.returning->stored) : "";
  }

  void name_columns(const Scan& scan, const std::string& qualifier) {
    translate_scan(scope_, scan);
    for (std::size_t index = 0; index < scan.columns.size(); ++index) {
      Operand& operand = scope_.columns.at(scan.columns[index].id);
      if (!operand.stored) continue;
      StoredColumn stored = *operand.stored;
      stored.sql = qualifier + text_.name_of(scan.positions[index]);
      operand = column_operand(scope_.capabilities, std::move(stored), operand.nullable);
    }
  }

  const Scan& target_scan(const Plan& plan) const {
    const auto* scan = plan->as<Scan>();
    if (scan != nullptr && scan->item == write_.target_item && scan->table->oid == table_.oid) return *scan;
    if (plan->as<Filter>() == nullptr && plan->as<Project>() == nullptr && !is_subquery_join(plan))
      throw Refusal{"its rows are chosen by more than a condition"};
    return target_scan(plan->input());
  }

  Block with_subqueries(const Plan& rows) {
    target_scan(rows);
    Block block = translate_plan(scope_, rows, Rows::Exact);
    if (block.stage != Block::Stage::Rows || block.is_join || !block.from.starts_with(text_.table_name()))
      throw Refusal{"its rows are chosen by more than a condition"};
    return block;
  }

  // Without an alias, which not every source's DELETE takes.
  Block filters_alone(const Plan& rows) {
    if (const auto* filter = rows->as<Filter>()) {
      scope_.require(Feature::Filter, "WHERE");
      Block block = filters_alone(rows->input());
      add_conditions(scope_, filter->predicate, block.where);
      return block;
    }
    if (rows->as<Scan>() == nullptr) throw Refusal{"its rows are chosen by more than a condition on their columns"};
    scan_ = &target_scan(rows);
    // In a write, MySQL fails on a comparison with a character that the column's character set lacks.
    for (const int column : scan_->positions) {
      const std::string& character_set = table_.columns[column].character_set;
      if (is_mysql_family(text_.dialect()) && !character_set.empty() && character_set != "utf8mb4")
        refuse("a write by " + character_set + " text");
    }
    name_columns(*scan_, "");
    return {text_.table_name()};
  }

  std::string value_sql(const ColumnAssignment& assignment) {
    const TableColumn& column = table_.columns[assignment.column];
    if (!assignment.value) {
      if (column.generated == 's' && !is_postgres()) refuse("setting a generated column");
      return text_.default_of(assignment.column);
    }
    if (scope_.is_value(assignment.value) && !is_postgres()) {
      const Value value = value_of(assignment.value, bindings_);
      check_storable(text_.dialect(), table_, assignment.column, value);
      const Value sent = sent_form(text_.dialect(), column, value);
      const auto write = [sent](Renderer& renderer, std::span<const Value> /*values*/) {
        return renderer.parameter(sent);
      };
      return scope_.add_hole({"?", {}, write});
    }
    if (!stores_exactly(text_.dialect(), table_, assignment.column)) refuse("computing a value for " + column.name);
    const bool is_value = scope_.is_value(assignment.value);
    return translate_operand(scope_, is_value ? assignment.value : before_fitting(assignment.value, column.type)).sql;
  }

  std::string set_clause(const std::vector<ColumnAssignment>& values) {
    std::vector<std::string> settings;
    ColumnSet set_before;
    for (const ColumnAssignment& assignment : values) {
      // MySQL assigns from left to right.
      if (assignment.value && intersects(columns_read(assignment.value), set_before))
        refuse("reading a column after setting it");
      for (std::size_t index = 0; is_mysql_family(text_.dialect()) && index < scan_->columns.size(); ++index) {
        if (scan_->positions[index] == assignment.column) set_before.insert(scan_->columns[index].id);
      }
      settings.push_back(absl::StrCat(text_.name_of(assignment.column), " = ", value_sql(assignment)));
    }
    return " SET " + absl::StrJoin(settings, ", ");
  }

  const BoundWrite& write_;
  const Table& table_;
  Scope scope_;
  WriteText text_;
  Bindings bindings_;
  const Scan* scan_ = nullptr;
};

template <class Translate>
TranslatedWrite attempt(Translate translate) {
  try {
    return {translate()};
  } catch (const Refusal& refusal) {
    return {std::nullopt, refusal.reason};
  } catch (const StalePlan& stale) {
    return {std::nullopt, stale.what()};
  }
}

}  // namespace
}  // namespace sluice::pushdown

namespace sluice {

TranslatedWrite translate_write(const BoundWrite& write, const Plan& rows, const std::vector<ColumnAssignment>& values,
                                const TranslationContext& context) {
  pushdown::WriteTranslator translator(write, context);
  return pushdown::attempt([&] {
    return write.kind == WriteStatement::Kind::Insert ? translator.insert(rows, values)
                                                      : translator.change(rows, values);
  });
}

TranslatedWrite translate_conflict(const BoundWrite& write, const TranslationContext& context) {
  if (!write.conflict || !write.conflict->at_source) return {SourceQuery()};
  const BoundConflict::AtSource& clause = *write.conflict->at_source;
  return pushdown::attempt([&] { return pushdown::WriteTranslator(write, context).conflict(clause); });
}

}  // namespace sluice
