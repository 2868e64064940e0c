#include "pushdown/rendering/renderer.h"

#include <algorithm>

#include "core/error.h"
#include "pushdown/rendering/markers.h"

namespace sluice::pushdown {
namespace {

// A value may stand in a statement this many times, in its exact form and in those for indexes.
constexpr std::size_t kUsesPerValue = 4;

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
    return std::ranges::all_of(statement_.guards, [&](const Guard& guard) { return guard(bindings); });
  }

  const Capabilities& capabilities_;
  Statement statement_;
  Plan fragment_;
};

}  // namespace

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
