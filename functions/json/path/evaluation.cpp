#include "functions/json/path/evaluation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <span>
#include <utility>

#include "core/cancellation.h"
#include "core/numeric/numeric.h"
#include "core/scalar_text.h"
#include "functions/json/path/moments.h"
#include "functions/json/path/object_ids.h"
#include "functions/kernel/charged_list.h"
#include "functions/text/regex/search.h"

namespace sluice::jsonpath {
namespace {

using Steps = std::span<const Step>;

enum class Truth : std::uint8_t { False, Unknown, True };
Truth truth_of(bool value) { return value ? Truth::True : Truth::False; }

// An error that a predicate turns into Unknown, which is too common to throw.
struct Failure {
  std::string_view code;
  std::string_view message;
};

constexpr Failure kNoMember{"2203A", "JSON object does not contain the key"};
constexpr Failure kNotAnObject{"2203A", "jsonpath member accessor can only be applied to an object"};
constexpr Failure kNoMembers{"2203C", "jsonpath wildcard member accessor can only be applied to an object"};
constexpr Failure kNotAnArray{"22039", "jsonpath array accessor can only be applied to an array"};
constexpr Failure kBadSubscript{"22033", "jsonpath array subscript is not a single integer"};
constexpr Failure kOutOfBounds{"22033", "jsonpath array subscript is out of bounds"};
constexpr Failure kNotOneNumber{"22038", "operand of jsonpath operator is not a single numeric value"};
constexpr Failure kNotSigned{"2203B", "operand of unary jsonpath operator is not a numeric value"};
constexpr Failure kNotNumeric{"22036", "jsonpath item method can only be applied to a numeric value"};
constexpr Failure kNoPairs{"2203C", "jsonpath item method .keyvalue() can only be applied to an object"};
constexpr Failure kNotAString{"22031", "jsonpath item method .datetime() can only be applied to a string"};
constexpr Failure kDivisionByZero{"22012", "division by zero"};
constexpr Failure kOverflow{"22003", "value overflows numeric format"};

// A date or time is a string, as it is given out, that also knows what it means.
struct Item : Jsonb {
  Item(Jsonb value, const Moment* meaning = nullptr) : Jsonb(value), moment(meaning) {}  // NOLINT(*-explicit-*)
  Jsonb json() const { return Jsonb(bytes()); }
  bool is_string() const { return kind() == JsonKind::String && moment == nullptr; }

  const Moment* moment;
};

// Where the items at the end of a chain go.
struct Sink {
  Wanted wanted = Wanted::All;
  ChargedList<Item, 2> items{};
  const Failure* failure = nullptr;

  bool fail(const Failure& reason) {
    failure = &reason;
    return false;
  }
};

enum class Arrays : bool { Kept, Unwrapped };

struct Focus {
  Item current;             // @
  std::int64_t last_index;  // last
  bool forgiving;           // of what is not there
};

regex::Options regex_options(std::string_view flags) {
  const auto has = [&](char flag) { return flags.find(flag) != std::string_view::npos; };
  if (has('q')) return {.ignore_case = has('i'), .literal = true};
  return {.ignore_case = has('i'), .dot_stops_at_newline = !has('s'), .anchors_at_newlines = has('m')};
}

Truth satisfies(Operation operation, int order) {
  switch (operation) {
    case Operation::Equal: return truth_of(order == 0);
    case Operation::NotEqual: return truth_of(order != 0);
    case Operation::Less: return truth_of(order < 0);
    case Operation::LessOrEqual: return truth_of(order <= 0);
    case Operation::Greater: return truth_of(order > 0);
    default: return truth_of(order >= 0);
  }
}

// Goes depth first. Its functions return whether to go on.
class Evaluator {
 public:
  Evaluator(bool lax, const Input& input) : lax_(lax), input_(input), arena_(input.arena) {}

  bool run(Steps steps, const Item& item, const Focus& focus, Sink& sink) {
    if (steps.empty()) {
      sink.items.push_back(item);
      return sink.wanted == Wanted::All || !lax_;
    }
    const JsonNesting level;
    check_cancelled(input_.context.cancellation);
    const Operation operation = steps[0].operation;
    const bool unwraps = operation == Operation::Member || operation == Operation::AnyMember ||
                         operation == Operation::Filter || (operation >= Operation::Abs && !is_predicate(operation));
    if (!unwraps) return apply(steps, item, focus, sink);
    return for_unwrapped(item, [&](const Item& element) { return apply(steps, element, focus, sink); });
  }

 private:
  template <class Visit>
  static bool for_children(const Item& container, Visit visit) {
    for (std::size_t i = 0; i < container.size(); ++i) {
      if (!visit(container.kind() == JsonKind::Object ? container.value_at(i) : container.child(i))) return false;
    }
    return true;
  }

  template <class Visit>
  bool for_unwrapped(const Item& item, Visit visit) const {
    return lax_ && item.kind() == JsonKind::Array ? for_children(item, visit) : visit(item);
  }

  bool apply(Steps steps, const Item& item, const Focus& focus, Sink& sink) {
    const Step& step = steps[0];
    const auto next = [&](const Item& value) { return run(steps.subspan(1), value, focus, sink); };
    const auto missing = [&](const Failure& reason) { return focus.forgiving || sink.fail(reason); };
    const bool is_array = item.kind() == JsonKind::Array;
    const bool is_object = item.kind() == JsonKind::Object;
    switch (step.operation) {
      case Operation::Root: return next(input_.document);
      case Operation::Current: return next(focus.current);
      case Operation::Last: return next(number(NumericValue::small(focus.last_index)));
      case Operation::Variable: return next(variable(step.text));
      case Operation::Literal: return next(Jsonb(arena_.store(step.text)));
      case Operation::Plus:
      case Operation::Minus: return apply_sign(steps, item, focus, sink);
      case Operation::Member: {
        const std::optional<Jsonb> value = is_object ? item.member(step.text) : std::nullopt;
        return value ? next(*value) : missing(is_object ? kNoMember : kNotAnObject);
      }
      case Operation::AnyMember: return is_object ? for_children(item, next) : missing(kNoMembers);
      case Operation::AnyElement:
        if (is_array) return for_children(item, next);
        return lax_ ? next(item) : missing(kNotAnArray);
      case Operation::Subscripts: return is_array || lax_ ? subscript(steps, item, focus, sink) : missing(kNotAnArray);
      case Operation::Descendants: return descend(steps, item, 0, {focus.current, focus.last_index, true}, sink);
      case Operation::Filter:
        return test(step.operands[0][0], item, {item, focus.last_index, focus.forgiving}) != Truth::True || next(item);
      case Operation::Type:
        return next(string(item.moment != nullptr ? type_name(item.moment->type) : name_of(item.kind())));
      case Operation::DateTime: {
        const Moment* moment = to_moment(step, item, sink);
        return moment != nullptr && next({string(text_of(*moment)), moment});
      }
      case Operation::KeyValue: return is_object ? for_pairs(item.json(), next) : sink.fail(kNoPairs);
      case Operation::Size:
        if (!is_array && !lax_) return missing(kNotAnArray);
        return next(number(NumericValue::small(is_array ? static_cast<std::int64_t>(item.size()) : 1)));
      default: break;
    }
    const std::optional<Jsonb> value = compute(step, item, focus, sink);
    return value && next(*value);
  }

  std::optional<Jsonb> compute(const Step& step, const Item& item, const Focus& focus, Sink& sink) {
    if (is_predicate(step.operation)) {
      const Truth truth = test(step, item, focus);
      return truth == Truth::Unknown ? Jsonb::null() : Jsonb::of(truth == Truth::True);
    }
    if (step.operation <= Operation::Modulo) return calculate(step, item, focus, sink);
    const std::optional<Jsonb> value = step.operation == Operation::Double ? to_double(item) : round(step, item);
    if (!value) sink.fail(kNotNumeric);
    return value;
  }

  Jsonb number(NumericValue value) {
    builder_.add_number(numeric_to_text(value));
    return Jsonb(builder_.finish(arena_));
  }

  Jsonb string(std::string_view text) {
    builder_.add_string(text);
    return Jsonb(builder_.finish(arena_));
  }

  template <class T>
  const T* kept(const T& value) {
    return std::construct_at(static_cast<T*>(arena_.allocate_aligned(sizeof value)), value);
  }

  const Moment* to_moment(const Step& step, const Item& item, Sink& sink) {
    if (!item.is_string()) {
      sink.fail(kNotAString);
      return nullptr;
    }
    const MomentOrError found = step.operands.empty()
                                    ? read_moment(item.scalar())
                                    : read_moment(item.scalar(), Jsonb(step.operands[0][0].text).scalar());
    if (const auto* error = std::get_if<SqlError>(&found)) {
      sink.fail(*kept(Failure{arena_.store(code_of(error->state())), arena_.store(error->what())}));
      return nullptr;
    }
    return kept(std::get<Moment>(found));
  }

  template <class Visit>
  bool for_pairs(Jsonb object, Visit visit) {
    if (!ids_) ids_.emplace(input_.document, input_.variables);
    const Jsonb id = number(NumericValue::small(ids_->id_of(object)));
    for (std::size_t i = 0; i < object.size(); ++i) {
      builder_.open(JsonKind::Object);
      builder_.add_member("key", object.child(2 * i));
      builder_.add_member("value", object.value_at(i));
      builder_.add_member("id", id);
      builder_.close();
      const Jsonb pair(builder_.finish(arena_));
      ids_->add_document(pair);
      if (!visit(pair)) return false;
    }
    return true;
  }

  Jsonb variable(const std::string& name) const {
    if (const auto value = input_.variables ? input_.variables->member(name) : std::nullopt) return *value;
    throw SqlError(SqlState::UndefinedObject, "could not find jsonpath variable {}", quoted(name));
  }

  // An operand's items. In lax mode, arrays stand for their elements.
  Sink operand(const Chain& chain, const Item& item, const Focus& focus, Arrays arrays = Arrays::Unwrapped) {
    Sink found;
    run(chain, item, focus, found);
    const auto is_array = [](Item value) { return value.kind() == JsonKind::Array; };
    if (arrays == Arrays::Kept || std::none_of(found.items.begin(), found.items.end(), is_array)) return found;
    const auto wrapped = std::move(found.items);
    found.items = {};
    for (const Item value : wrapped) {
      for_unwrapped(value, [&](const Item& element) { return run({}, element, focus, found); });
    }
    return found;
  }

  std::optional<NumericValue> only_number(const Sink& found, const Failure& otherwise, Sink& sink) {
    if (found.failure == nullptr && found.items.size() == 1 && found.items[0].kind() == JsonKind::Number) {
      return found.items[0].number(arena_);
    }
    sink.fail(found.failure != nullptr ? *found.failure : otherwise);
    return std::nullopt;
  }

  std::optional<Jsonb> calculate(const Step& step, const Item& item, const Focus& focus, Sink& sink) {
    const Sink lefts = operand(step.operands[0], item, focus);
    const Sink rights =
        lefts.failure != nullptr ? Sink{.failure = lefts.failure} : operand(step.operands[1], item, focus);
    const std::optional<NumericValue> right = only_number(rights, kNotOneNumber, sink);
    const std::optional<NumericValue> left = right ? only_number(lefts, kNotOneNumber, sink) : std::nullopt;
    if (!left || !right) return std::nullopt;
    constexpr std::array kOperators = {numeric_add, numeric_subtract, numeric_multiply, numeric_divide, numeric_modulo};
    try {
      const auto index = static_cast<std::size_t>(step.operation) - static_cast<std::size_t>(Operation::Add);
      return number(kOperators[index](*left, *right, arena_));
    } catch (const SqlError& error) {
      if (error.state() != SqlState::DivisionByZero && error.state() != SqlState::NumericOutOfRange) throw;
      sink.fail(error.state() == SqlState::DivisionByZero ? kDivisionByZero : kOverflow);
      return std::nullopt;
    }
  }

  bool apply_sign(Steps steps, const Item& item, const Focus& focus, Sink& sink) {
    const Sink found = operand(steps[0].operands[0], item, focus);
    if (found.failure != nullptr) return sink.fail(*found.failure);
    return std::all_of(found.items.begin(), found.items.end(), [&](Item value) {
      if (value.kind() != JsonKind::Number) {
        return (sink.wanted == Wanted::Any && lax_ && steps.size() == 1) || sink.fail(kNotSigned);
      }
      if (steps[0].operation == Operation::Minus) value = number(numeric_negate(value.number(arena_), arena_));
      return run(steps.subspan(1), value, focus, sink);
    });
  }

  std::optional<Jsonb> round(const Step& step, const Item& item) {
    if (item.kind() != JsonKind::Number) return std::nullopt;
    if (step.operation == Operation::Abs) return number(numeric_abs(item.number(arena_), arena_));
    const Rounding direction = step.operation == Operation::Floor ? Rounding::Down : Rounding::Up;
    return number(numeric_round(item.number(arena_), 0, arena_, direction));
  }

  // A number is only checked, and keeps its digits.
  std::optional<Jsonb> to_double(const Item& item) {
    if (item.kind() != JsonKind::Number && !item.is_string()) return std::nullopt;
    double value = 0;
    try {
      value = float_from_text(item.scalar(), TypeId::Float8);
    } catch (const SqlError&) {
      return std::nullopt;
    }
    if (!std::isfinite(value)) return std::nullopt;
    return item.kind() == JsonKind::Number ? item.json() : number(numeric_from_double(value, arena_));
  }

  std::optional<std::int64_t> index_of(const Chain& chain, const Item& item, const Focus& focus, Sink& sink) {
    const std::optional<NumericValue> value =
        only_number(operand(chain, item, focus, Arrays::Kept), kBadSubscript, sink);
    if (!value) return std::nullopt;
    const std::optional<std::int64_t> index = numeric_to_int64(numeric_round(*value, 0, arena_, Rounding::TowardZero));
    if (index && fits_integer(*index, TypeId::Int4)) return index;
    sink.fail(kBadSubscript);
    return std::nullopt;
  }

  bool subscript(Steps steps, const Item& item, Focus focus, Sink& sink) {
    const bool is_array = item.kind() == JsonKind::Array;
    focus.last_index = is_array ? static_cast<std::int64_t>(item.size()) - 1 : 0;
    const std::vector<Chain>& bounds = steps[0].operands;
    for (std::size_t i = 0; i < bounds.size(); i += 2) {
      const std::optional<std::int64_t> from = index_of(bounds[i], item, focus, sink);
      const auto to = !from || bounds[i + 1].empty() ? from : index_of(bounds[i + 1], item, focus, sink);
      if (!from || !to) return false;
      if (!focus.forgiving && (*from < 0 || *from > *to || *to > focus.last_index)) return sink.fail(kOutOfBounds);
      for (std::int64_t index = std::max<std::int64_t>(*from, 0); index <= std::min(*to, focus.last_index); ++index) {
        if (!run(steps.subspan(1), is_array ? Item(item.child(index)) : item, focus, sink)) return false;
      }
    }
    return true;
  }

  bool descend(Steps steps, const Item& item, std::int64_t depth, const Focus& focus, Sink& sink) {
    const JsonNesting level;
    const Step& step = steps[0];
    const bool wants_leaves = step.first_level == kLastLevel && step.last_level == kLastLevel;
    const bool is_wanted = depth >= step.first_level || (wants_leaves && depth > 0 && !is_container(item.kind()));
    if (is_wanted && !run(steps.subspan(1), item, focus, sink)) return false;
    if (!is_container(item.kind()) || depth >= step.last_level) return true;
    return for_children(item, [&](Item child) { return descend(steps, child, depth + 1, focus, sink); });
  }

  Truth test(const Step& step, const Item& item, const Focus& focus) {
    const auto inner = [&](std::size_t index) { return test(step.operands[index][0], item, focus); };
    if (step.operation > Operation::Exists) return test_pairs(step, item, focus);
    if (step.operation == Operation::Exists) {
      Sink found{Wanted::Any};
      run(step.operands[0], item, focus, found);
      return found.failure != nullptr ? Truth::Unknown : truth_of(!found.items.empty());
    }
    const Truth first = inner(0);
    switch (step.operation) {
      case Operation::And: return first == Truth::False ? first : std::min(first, inner(1));
      case Operation::Or: return first == Truth::True ? first : std::max(first, inner(1));
      case Operation::Not: return first == Truth::Unknown ? first : truth_of(first == Truth::False);
      default: return truth_of(first == Truth::Unknown);
    }
  }

  Truth compare(Operation operation, const Item& left, const Item& right) const {
    if (left.moment != nullptr && right.moment != nullptr) {
      const auto order = compare_moments(*left.moment, *right.moment, input_.uses_time_zone, input_.context);
      return order ? satisfies(operation, *order) : Truth::Unknown;
    }
    if (left.kind() != right.kind() || left.moment != right.moment) {
      const bool has_null = left.kind() == JsonKind::Null || right.kind() == JsonKind::Null;
      return has_null ? truth_of(operation == Operation::NotEqual) : Truth::Unknown;
    }
    return is_container(left.kind()) ? Truth::Unknown : satisfies(operation, compare_jsonb(left.json(), right.json()));
  }

  Truth test_pair(const Step& step, const Item& left, const Item& right) const {
    check_cancelled(input_.context.cancellation);
    if (step.operation >= Operation::Equal) return compare(step.operation, left, right);
    if (!left.is_string()) return Truth::Unknown;
    if (step.operation == Operation::LikeRegex) {
      return truth_of(
          regex::Search(step.text, regex_options(step.flags), left.scalar(), input_.context.cancellation).matches());
    }
    return right.is_string() ? truth_of(left.scalar().starts_with(right.scalar())) : Truth::Unknown;
  }

  // One true pair decides in lax mode, and one unknown pair in strict mode.
  Truth test_pairs(const Step& step, const Item& item, const Focus& focus) {
    const Sink lefts = operand(step.operands[0], item, focus);
    if (lefts.failure != nullptr) return Truth::Unknown;
    const Arrays arrays = step.operation == Operation::StartsWith ? Arrays::Kept : Arrays::Unwrapped;
    const bool has_right = step.operation != Operation::LikeRegex;
    Sink rights = has_right ? operand(step.operands[1], item, focus, arrays) : Sink{};
    if (!has_right) rights.items.push_back(Jsonb::null());
    if (rights.failure != nullptr) return Truth::Unknown;
    Truth result = Truth::False;
    for (const Item& left : lefts.items) {
      for (const Item& right : rights.items) {
        const Truth truth = test_pair(step, left, right);
        if (truth == (lax_ ? Truth::True : Truth::Unknown)) return truth;
        result = std::max(result, truth);
      }
    }
    return result;
  }

  bool lax_;
  const Input& input_;
  Arena& arena_;
  JsonbBuilder builder_;
  std::optional<ObjectIds> ids_;
};

}  // namespace

void check_patterns(const Chain& chain) {
  for (const Step& step : chain) {
    if (step.operation == Operation::LikeRegex)
      regex::Search(step.text, regex_options(step.flags), "", nullptr).matches();
    for (const Chain& operand : step.operands) check_patterns(operand);
  }
}

Result evaluate(const Path& path, const Input& input, Wanted wanted) {
  if (input.variables && input.variables->kind() != JsonKind::Object) {
    throw SqlError(SqlState::InvalidParameterValue, "\"vars\" argument is not an object");
  }
  Sink sink{wanted};
  Evaluator evaluator(path.lax, input);
  evaluator.run(path.chain, input.document, {input.document, -1, path.lax}, sink);
  Result result;
  result.items.reserve(sink.items.size());
  for (const Item& item : sink.items) result.items.push_back(item.json());
  if (sink.failure != nullptr)
    result.error = SqlError(SqlState{pack_sql_state(sink.failure->code)}, "{}", sink.failure->message);
  return result;
}

}  // namespace sluice::jsonpath
