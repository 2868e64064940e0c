#include "pushdown/statement.h"

#include <algorithm>
#include <charconv>

#include "algebra/traversal.h"
#include "core/error.h"

namespace sluice::pushdown {
namespace {

// A marker is a kind and a number between two NUL bytes, which no name and no text value can hold.
constexpr char kMarkerEdge = '\0';
constexpr char kHoleMarker = 'h';
constexpr char kParameterMarker = 'p';
// A value may stand in a statement this many times, in its exact form and in those for indexes.
constexpr std::size_t kUsesPerValue = 4;

std::string marker(char kind, std::size_t index) {
  return std::string{kMarkerEdge, kind} + std::to_string(index) + kMarkerEdge;
}

template <class OnText, class OnMarker>
void scan_markers(std::string_view sql, OnText on_text, OnMarker on_marker) {
  for (std::size_t start = sql.find(kMarkerEdge); start != std::string_view::npos; start = sql.find(kMarkerEdge)) {
    on_text(sql.substr(0, start));
    const std::size_t end = sql.find(kMarkerEdge, start + 1);
    std::size_t index = 0;
    std::from_chars(&sql[start + 2], &sql[end], index);
    on_marker(sql[start + 1], index);
    sql.remove_prefix(end + 1);
  }
  on_text(sql);
}

class Surveyor {
 public:
  explicit Surveyor(const std::vector<Hole>& holes) : holes_(holes), extents_(holes.size()) {}

  Extent measure(std::string_view sql) {
    Extent extent;
    std::vector<std::size_t> depths = {0};
    const auto on_text = [&](std::string_view text) {
      extent.bytes += static_cast<double>(text.size());
      for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '(') depths.push_back(depths.back() + weight(text.substr(i + 1)));
        if (text[i] == ')' && depths.size() > 1) depths.pop_back();
        extent.depth = std::max(extent.depth, depths.back());
      }
    };
    scan_markers(sql, on_text, [&](char /*kind*/, std::size_t index) {
      if (!extents_[index]) extents_[index] = measure(holes_[index].sketch);
      extent.bytes += extents_[index]->bytes;
      extent.depth = std::max(extent.depth, depths.back() + extents_[index]->depth);
    });
    return extent;
  }

 private:
  static std::size_t weight(std::string_view inside) {
    if (inside.starts_with("SELECT")) return 3;
    return inside.starts_with("CASE") ? 2 : 1;
  }

  const std::vector<Hole>& holes_;
  std::vector<std::optional<Extent>> extents_;
};

class StatementTranslation final : public Translation {
 public:
  StatementTranslation(const Capabilities& capabilities, Statement statement, Plan fragment)
      : capabilities_(capabilities), statement_(std::move(statement)), fragment_(std::move(fragment)) {}

  SourceQuery render(const RenderArguments& arguments) const override {
    if (!guards_hold(arguments.bindings)) throw_value_not_pushed();
    if (arguments.pages && !statement_.has_page_range) {
      throw SqlError(SqlState::InternalError, "this source query cannot be read in ranges of pages");
    }
    return Renderer(capabilities_, statement_, arguments, Renderer::Purpose::Run).render();
  }

  std::string describe(const Bindings& bindings) const override {
    return Renderer(capabilities_, statement_, {bindings}, Renderer::Purpose::Describe).render().sql;
  }

 private:
  bool guards_hold(const Bindings& bindings) const {
    return std::all_of(statement_.guards.begin(), statement_.guards.end(),
                       [&](const Guard& guard) { return guard(bindings); });
  }

  const Capabilities& capabilities_;
  Statement statement_;
  Plan fragment_;
};

}  // namespace

std::string Statement::add_hole(Hole hole) {
  holes.push_back(std::move(hole));
  return marker(kHoleMarker, holes.size() - 1);
}

Extent extent_of(std::string_view sql, const std::vector<Hole>& holes) { return Surveyor(holes).measure(sql); }

Value value_of(const Expr& expr, const Bindings& bindings) {
  if (expr->kind == ExprKind::Constant) return expr->value;
  if (expr->kind == ExprKind::Parameter) return bindings.parameters[expr->index];
  return evaluate_once(expr, bindings);
}

std::optional<Value> known_value(const Expr& expr, const Bindings& bindings) {
  const bool unknown = contains(expr, [&](const Expr& part) {
    return (part->kind == ExprKind::Parameter && part->index >= bindings.parameters.size()) ||
           (part->kind == ExprKind::Column && bindings.outer_row == nullptr);
  });
  if (unknown) return std::nullopt;
  try {
    return value_of(expr, bindings);
  } catch (const SqlError&) {
    return std::nullopt;
  }
}

Renderer::Renderer(const Capabilities& capabilities, const Statement& statement, const RenderArguments& arguments,
                   Purpose purpose)
    : capabilities_(capabilities),
      statement_(statement),
      arguments_(arguments),
      purpose_(purpose),
      writer_(capabilities),
      fillings_(statement.holes.size()) {}

SourceQuery Renderer::render() {
  query_.sql.reserve(2 * statement_.sql.size());
  append(statement_.sql);
  query_.sql.insert(0, prefix_);
  query_.columns = statement_.columns;
  return std::move(query_);
}

void Renderer::append(std::string_view sql) {
  scan_markers(
      sql, [&](std::string_view text) { query_.sql += text; },
      [&](char kind, std::size_t index) { kind == kHoleMarker ? append(filling(index)) : append_parameter(index); });
}

void Renderer::append_parameter(std::size_t index) {
  Binding& binding = bindings_[index];
  const bool numbered = capabilities_.has(Feature::NumberedParameters);
  if (!numbered || binding.number == 0) {
    query_.parameters.push_back(binding.value);
    binding.number = query_.parameters.size();
  }
  query_.sql += numbered ? '$' + std::to_string(binding.number) : "?";
}

const std::string& Renderer::filling(std::size_t index) {
  std::optional<std::string>& filling = fillings_[index];
  if (filling) return *filling;
  const Hole& hole = statement_.holes[index];
  const bool describing = purpose_ == Purpose::Describe;
  if (describing && hole.takes_rows) return hole.sketch;

  std::vector<Value> values;
  values.reserve(hole.values.size());
  for (const Expr& expr : hole.values) {
    std::optional<Value> value =
        describing ? known_value(expr, arguments_.bindings) : value_of(expr, arguments_.bindings);
    if (!value) return hole.sketch;
    values.push_back(std::move(*value));
  }
  filling = hole.write(*this, values);
  return *filling;
}

std::string Renderer::bind(const Value& value) {
  bindings_.push_back({writer_.bound_form(value)});
  return writer_.parameter(value, marker(kParameterMarker, bindings_.size() - 1));
}

std::string Renderer::parameter(const Value& value) {
  const std::size_t limit = capabilities_.limits.parameters;
  const bool has_room = limit == 0 || bindings_.size() * kUsesPerValue < limit;
  const bool bindable =
      !value.is_null() && !capabilities_.has(Feature::LiteralsOnly) && capabilities_.rule_for(value.type())->parameter;
  return bindable && has_room && purpose_ == Purpose::Run ? bind(value) : literal(value);
}

std::string Renderer::literal(const Value& value) {
  const bool writable = value.is_null() || capabilities_.rule_for(value.type())->literal;
  if (!writable && purpose_ == Purpose::Run) return bind(value);
  std::string literal = writer_.literal(value);
  if (literal.find(kMarkerEdge) != std::string::npos) {
    throw SqlError(SqlState::CharacterNotInRepertoire, "invalid byte sequence for encoding \"UTF8\": 0x00");
  }
  return literal;
}

std::string Renderer::value(const Expr& origin, const Value& value) {
  return origin->kind == ExprKind::Constant ? literal(value) : parameter(value);
}

void throw_value_not_pushed() {
  throw StalePlan(StalePlan::Cause::ValueNotPushed,
                  SqlError(SqlState::FeatureNotSupported, "a value has no exact form at its source"));
}

std::shared_ptr<const Translation> make_translation(const Capabilities& capabilities, Statement statement,
                                                    Plan fragment) {
  return std::make_shared<StatementTranslation>(capabilities, std::move(statement), std::move(fragment));
}

}  // namespace sluice::pushdown
