#include "pushdown/expressions/key_filters.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <limits>

#include "core/array.h"
#include "core/compare.h"
#include "pushdown/expressions/comparisons.h"

namespace sluice::pushdown {
namespace {

struct KeyColumn {
  Operand subject;
  std::optional<Operand> ordered;  // for a range
};

template <class Integer>
bool is_within(std::int64_t value) {
  return value >= std::numeric_limits<Integer>::min() && value <= std::numeric_limits<Integer>::max();
}

bool can_match(Renderer& renderer, const Vector& keys, std::size_t row, Type subject) {
  if (subject.is(TypeId::Int2)) return is_within<std::int16_t>(keys.get<std::int64_t>(row));
  if (subject.is(TypeId::Int4)) return is_within<std::int32_t>(keys.get<std::int64_t>(row));
  return subject.is(TypeId::Int8) || is_string(subject) || renderer.fit(keys.value(row)) == Fit::Held;
}

// In key order, a source reads each page of its index once.
void sort_rows(const Batch& keys, std::vector<RowIndex>& rows) {
  if (keys.columns.size() == 1 && keys.columns[0].type().physical() == Physical::Int) {
    const auto* values = keys.columns[0].values<std::int64_t>();
    const auto precedes = [values](RowIndex left, RowIndex right) { return values[left] < values[right]; };
    if (!std::ranges::is_sorted(rows, precedes)) std::ranges::sort(rows, precedes);
    return;
  }
  std::vector<const Ordering*> orderings;
  for (const Vector& column : keys.columns) orderings.push_back(&ordering_for(column.type()));
  std::ranges::sort(rows, [&](RowIndex left, RowIndex right) {
    for (std::size_t i = 0; i < orderings.size(); ++i) {
      const Vector& column = keys.columns[i];
      const int order = orderings[i]->compare(column.datum(left), column.datum(right), column.type());
      if (order != 0) return order < 0;
    }
    return false;
  });
}

class KeyFilterWriter {
 public:
  KeyFilterWriter(std::uint32_t feed, std::vector<KeyColumn> columns, bool may_hide)
      : feed_(feed), columns_(std::move(columns)), may_hide_(may_hide) {}

  std::string operator()(Renderer& renderer, std::span<const Value> /*values*/) const {
    const auto arguments = renderer.arguments().keys;
    const auto argument =
        std::ranges::find_if(arguments, [&](const KeyArgument& given) { return given.feed == feed_; });
    if (argument == arguments.end() || argument->form == KeyArgument::Form::None) return std::string(kAlwaysTrue);
    if (argument->form == KeyArgument::Form::Range) return range(renderer, argument->keys, columns_.size());

    const Batch keys = usable_keys(renderer, argument->keys);
    if (keys.rows == 0) return std::string(kAlwaysFalse);
    if (std::optional<std::string> equality = lone_key(renderer, keys)) return std::move(*equality);
    const bool has_array_key =
        std::ranges::any_of(keys.columns, [](const Vector& column) { return column.type().is_array; });
    return renderer.capabilities().has(Feature::Arrays) && !has_array_key ? arrays(renderer, keys)
                                                                          : lists(renderer, keys);
  }

  std::string subjects() const {
    std::vector<std::string> forms;
    for (const KeyColumn& column : columns_) forms.push_back(form_in_condition(column.subject));
    return connect(forms, ", ");
  }

 private:
  Batch usable_keys(Renderer& renderer, const Batch& keys) const {
    std::vector<RowIndex> rows;
    rows.reserve(keys.rows);
    for (RowIndex row = 0; row < keys.rows; ++row) {
      bool usable = true;
      for (std::size_t i = 0; usable && i < columns_.size(); ++i) {
        usable = can_match(renderer, keys.columns[i], row, columns_[i].subject.type);
      }
      if (usable) rows.push_back(row);
    }
    sort_rows(keys, rows);
    return keys.gather(rows);
  }

  // A source keeps its plan for an equality with a parameter, while it parses or plans a list anew each time.
  std::optional<std::string> lone_key(Renderer& renderer, const Batch& keys) const {
    const Operand& subject = columns_[0].subject;
    if (keys.rows != 1 || columns_.size() != 1 || !is_integer(subject.type) || !is_integer(keys.columns[0].type()))
      return std::nullopt;
    return compare_with_value(renderer, subject, CompareOp::Equal, keys.columns[0].value(0), nullptr, Use::Condition);
  }

  // From the first row to the last, for the first `count` columns.
  std::string range(Renderer& renderer, const Batch& keys, std::size_t count) const {
    std::vector<std::string> terms;
    for (std::size_t i = 0; i < count; ++i) {
      const std::optional<Operand>& subject = columns_[i].ordered;
      if (!subject) continue;
      const auto add_bound = [&](CompareOp op, std::size_t row) {
        auto bound = compare_with_value(renderer, *subject, op, keys.columns[i].value(row), nullptr, Use::Condition);
        if (bound) terms.push_back(std::move(*bound));
      };
      add_bound(CompareOp::GreaterEqual, 0);
      add_bound(CompareOp::LessEqual, keys.rows - 1);
    }
    return terms.empty() ? std::string(kAlwaysTrue) : connect(terms, " AND ");
  }

  // The source hashes keys only when they have the very type of the column.
  Value array_for(const Batch& keys, std::size_t column) const {
    const Type type = columns_[column].subject.type;
    return array_value(is_integer(type) ? keys.columns[column].retyped(type) : keys.columns[column]);
  }

  std::string arrays(Renderer& renderer, const Batch& keys) const {
    const Capabilities& capabilities = renderer.capabilities();
    const Operand& first = columns_[0].subject;
    const bool indexed = first.stored && first.stored->leads_index && first.compared() == first.stored->sql;
    if (columns_.size() == 1 && keys.rows <= capabilities.limits.visible_keys) {
      // Without an index the list has to be hashed, which a plan made for any parameter does not do.
      const Value array = array_for(keys, 0);
      return absl::StrCat("(", subjects(), " = ANY (", indexed ? renderer.parameter(array) : renderer.literal(array),
                          "))");
    }
    // Hidden keys are searched one by one unless the index takes them, which is certain for only one list.
    const auto is_long = [&](const KeyArgument& other) { return other.keys.rows > capabilities.limits.visible_keys; };
    const auto all = renderer.arguments().keys;
    if (columns_.size() == 1 && indexed && may_hide_ && capabilities.syntax.opaque_keys &&
        std::ranges::find_if(all, is_long)->feed == feed_) {
      const Value array = array_for(keys, 0);
      const auto type = [&](std::string_view /*name*/) { return cast_name(array.type().with_typmod(-1)); };
      return absl::StrCat("(", subjects(), " = ANY (",
                          capabilities.syntax.opaque_keys.fill({renderer.parameter(array)}, type), "))");
    }
    std::vector<std::string> parameters;
    for (std::size_t i = 0; i < columns_.size(); ++i) parameters.push_back(renderer.parameter(array_for(keys, i)));
    return absl::StrCat("(", subjects(), " IN (SELECT * FROM unnest(", absl::StrJoin(parameters, ", "), ")))");
  }

  static std::vector<std::string> literals(Renderer& renderer, const Vector& keys) {
    std::vector<std::string> items;
    items.reserve(keys.size());
    for (std::size_t row = 0; row < keys.size(); ++row) {
      items.push_back(is_integer(keys.type()) ? std::to_string(keys.get<std::int64_t>(row))
                                              : renderer.literal(keys.value(row)));
    }
    return items;
  }

  std::string lists(Renderer& renderer, const Batch& keys) const {
    const Capabilities& capabilities = renderer.capabilities();
    std::vector<std::string> terms;
    const ColumnRule* first_rule = columns_[0].subject.rule();
    if (first_rule != nullptr && !first_rule->lookup && first_rule->lower) terms.push_back(range(renderer, keys, 1));
    if (columns_.size() == 1) {
      terms.push_back(
          list_test(capabilities, columns_[0].subject, literals(renderer, keys.columns[0]), Use::Condition));
      return connect(terms, " AND ");
    }
    constexpr std::size_t kLongList = 100;
    if (keys.rows > kLongList) renderer.start_with(capabilities.syntax.before_row_lists);
    std::vector<std::string> rows(keys.rows);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::vector<std::string> items = literals(renderer, keys.columns[i]);
      if (auto lookup = list_lookup(capabilities, columns_[i].subject, items)) terms.push_back(std::move(*lookup));
      for (std::size_t row = 0; row < keys.rows; ++row) {
        absl::StrAppend(&rows[row], i == 0 ? "(" : ", ", items[row], i + 1 == columns_.size() ? ")" : "");
      }
    }
    terms.push_back(
        absl::StrCat("(", subjects(), " IN ", capabilities.syntax.row_list.fill({absl::StrJoin(rows, ", ")}), ")"));
    return connect(terms, " AND ");
  }

  std::uint32_t feed_;
  std::vector<KeyColumn> columns_;
  bool may_hide_;  // no join's order depends on the source's estimate of the keys
};

}  // namespace

std::string translate_key_filter(Scope& scope, const Expr& expr, Use use) {
  const Capabilities& capabilities = scope.capabilities;
  if (use != Use::Condition || capabilities.profile.max_keys_per_query == 0) refuse("a list of keys");
  if (expr->arguments.size() > 1 && !capabilities.syntax.row_list) refuse("a list of keys with several columns");
  std::vector<KeyColumn> columns;
  for (const Expr& argument : expr->arguments) {
    KeyColumn column{translate_equated(scope, argument), std::nullopt};
    if (capabilities.rule_for(argument->type)->ordered && column.subject.searchability() == Searchability::All) {
      column.ordered = ordered_form(capabilities, column.subject);
    }
    columns.push_back(std::move(column));
  }
  const KeyFilterWriter writer(expr->index, std::move(columns), scope.reads_one_table);
  return scope.add_hole({.sketch = absl::StrCat("(", writer.subjects(), " IN (<keys ", expr->index, ">))"),
                         .values = {},
                         .write = writer,
                         .takes_rows = true});
}

}  // namespace sluice::pushdown
