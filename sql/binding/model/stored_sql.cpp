#include "sql/binding/model/stored_sql.h"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "core/object_names.h"
#include "core/time/time_zone.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/queries/queries.h"
#include "sql/binding/types/coercion.h"
#include "sql/parser.h"
#include "sql/parsing/lexer.h"
#include "sql/parsing/nesting.h"

namespace sluice::binding {
namespace {

// Views that each read the one before twice would otherwise double a query at each level.
constexpr std::size_t kMostStoredTexts = 2000;
constexpr std::size_t kDeepestStoredText = 100;

SqlError too_many_views() {
  return SqlError(SqlState::StatementTooComplex, "the query holds too many views and policies")
      .with_detail(fmt::format("The limit is {}, nested at most {} deep.", kMostStoredTexts, kDeepestStoredText));
}

// Stored SQL is bound for each new query, and for each new catalog.
QueryStatement parse_once(const std::string& text) {
  constexpr std::size_t kMostKeptBytes = std::size_t{4} << 20U;
  static std::mutex mutex;
  static std::unordered_map<std::string, QueryStatement> kept;
  static std::size_t kept_bytes = 0;
  {
    const std::lock_guard lock(mutex);
    if (const auto found = kept.find(text); found != kept.end()) return found->second;
  }
  const std::vector<Statement> statements = parse_sql(text);
  const QueryStatement* query = statements.size() == 1 ? statements.front().as<QueryStatement>() : nullptr;
  if (query == nullptr) throw SqlError(SqlState::SyntaxError, "a view's definition must be one query");
  const std::lock_guard lock(mutex);
  if ((kept_bytes += text.size()) > kMostKeptBytes) {
    kept.clear();
    kept_bytes = text.size();
  }
  return kept.emplace(text, *query).first->second;
}

// Whether the text, put in brackets, stays in them.
bool stays_in_brackets(const std::string& bracketed) {
  Lexer lexer(bracketed);
  while (!lexer.next().is("(")) {
  }
  return lexer.skip_brackets().end() == bracketed.size();
}

}  // namespace

QueryStatement stored_query(const std::string& sql) { return parse_once(sql); }

Syntax stored_expression(const std::string& sql) {
  const std::string text = fmt::format("{}{}\n)", kExpressionPrefix, sql);
  if (!stays_in_brackets(text)) throw SqlError(SqlState::SyntaxError, "a policy or mask must be one expression");
  const Syntax query = parse_once(text).syntax;
  return {query, query->select_stmt->target_list[0]->res_target->val};
}

EvalContext with_style(const EvalContext& evaluation, const LiteralStyle& style, const NameResolver& names) {
  EvalContext styled;
  styled.time_zone = style.time_zone.empty() ? nullptr : TimeZone::find(style.time_zone);
  styled.date_order = style.day_first ? DateOrder::Dmy : DateOrder::Mdy;
  styled.transaction_start = evaluation.transaction_start;
  styled.statement_start = evaluation.statement_start;
  styled.cancellation = evaluation.cancellation;
  styled.session = evaluation.session;
  styled.object_names = dynamic_cast<const ObjectNames*>(&names);
  return styled;
}

NestedBinding::NestedBinding(Binding& outer, std::shared_ptr<const NameResolver> names, const std::string& sql,
                             const LiteralStyle& style, const WrittenHints& hints, int offset)
    : outer_(outer),
      offset_(offset),
      names_(std::move(names)),
      evaluation_(with_style(outer.context.evaluation, style, *names_)),
      context_{*names_, evaluation_},
      inner_(context_, {}, hints) {
  if (++outer.outermost().stored_texts > kMostStoredTexts || outer.depth >= kDeepestStoredText) throw too_many_views();
  inner_.nesting = outer.nesting + nesting_of(sql);
  if (inner_.nesting > kMaxNesting) throw too_deeply_nested();
  inner_.continue_from(outer);
}

NestedBinding::~NestedBinding() { inner_.return_to(outer_, offset_); }

Expr bind_row_expression(Binding& binding, const std::string& sql, const Relation& row, const TableColumn* column) {
  const Syntax syntax = stored_expression(sql);
  Scope scope(binding, nullptr);
  scope.visible = add_relation(scope, {row.table->name, row.columns, row.plan, row.table}, nullptr).names;
  scope.clause = Clause::Policy;
  if (column == nullptr) return bind_condition(scope, *syntax, "POLICY");
  const Operand value = bind_expression(scope, *syntax);
  if (!can_coerce(value.type(), column->type, CastContext::Assignment)) {
    throw SqlError(SqlState::DatatypeMismatch, "column {} is of type {} but its mask is of type {}",
                   quoted(column->name), type_name(column->type), type_name(value.type()));
  }
  const Type type = column->type.with_collation(Collation::Default);
  return cast(cast_explicitly(binding, value, type, value.offset).expr, column->type);
}

}  // namespace sluice::binding
