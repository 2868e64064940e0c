#include "functions/casts.h"

#include <algorithm>
#include <string>
#include <vector>

#include "core/array.h"
#include "core/array_shape.h"
#include "core/codec.h"
#include "core/error.h"
#include "core/text/identifier.h"
#include "core/text/strings.h"
#include "core/text/utf8.h"
#include "functions/kernel/charged_list.h"
#include "functions/kernel/vectorise.h"
#include "functions/registry.h"

namespace sluice {
namespace {

const Cast* listed_cast(Type from, Type to) {
  static const auto by_source = [] {
    std::vector<std::vector<const Cast*>> index(static_cast<std::size_t>(TypeId::AnyCompatibleArray) + 1);
    for (const Family& family : all_families()) {
      for (const Cast& cast : family.casts) index[static_cast<std::size_t>(cast.from.id)].push_back(&cast);
    }
    return index;
  }();
  for (const Cast* cast : by_source[static_cast<std::size_t>(from.id)]) {
    if (cast->from.same_base(from) && cast->to.same_base(to)) return cast;
  }
  return nullptr;
}

// A cast cuts a string that is too long, where an input function would refuse it.
std::string_view fit_string(std::string_view text, Type to, Arena& arena) {
  if (to.id == TypeId::Name) return clip_to_bytes(text, kMaxNameBytes);
  if (to.typmod < 0) return text;
  const auto length = static_cast<std::size_t>(typmod_length(to.typmod));
  text = first_characters(text, length);
  return to.id == TypeId::Bpchar ? pad_to_length(text, length, arena) : text;
}

std::string_view string_to_string(Scope& scope, std::string_view text) {
  const Type to = scope.call.result_type;
  if (scope.argument_type(0).id == TypeId::Bpchar && to.id != TypeId::Bpchar) text = without_padding(text);
  return fit_string(text, to, scope.arena);
}

std::string_view bool_to_string(Scope& scope, bool value) {
  return fit_string(value ? "true" : "false", scope.call.result_type, scope.arena);
}

// Gives `convert` each value that is not NULL, and the result's arena.
template <class Convert>
Vector convert_rows(const KernelCall& call, Convert convert) {
  Vector result = strict_result(call);
  Arena& arena = result.arena();
  for (std::size_t row = 0; row < call.rows; ++row) {
    if (!result.is_null(row)) result.set(row, convert(call.arguments[0].datum(row), arena));
  }
  return result;
}

Vector print_as_string(const KernelCall& call) {
  const Type from = call.arguments[0].type();
  const Codec::Writer write = codec_for(from).write_text;
  std::string text;
  return convert_rows(call, [&](Datum value, Arena& arena) {
    text.clear();
    write(value, from, call.context, text);
    return Datum::of(fit_string(arena.store(text), call.result_type, arena));
  });
}

Vector apply_typmod(const KernelCall& call) {
  const Type to = call.result_type;
  const Codec& codec = codec_for(to);
  std::string bytes;
  return convert_rows(call, [&](Datum value, Arena& arena) {
    bytes.clear();
    codec.write_binary(value, to.with_typmod(-1), call.context, bytes);
    return codec.read_binary(bytes, to, call.context, arena);
  });
}

// The typmod comes second, so '1'::text::interval day is a second cut to days, and arrays of strings are cut to fit.
Vector parse_string(const KernelCall& call) {
  const bool is_literal = call.arguments[0].type().is(TypeId::Unknown);
  const Type to =
      is_literal && call.result_type.is(TypeId::Interval) ? call.result_type : call.result_type.with_typmod(-1);
  const Codec::Reader read = codec_for(to).read_text;
  const Vector parsed = convert_rows({call.arguments, call.rows, to, call.context}, [&](Datum text, Arena& arena) {
    return read(text.as<std::string_view>(), to, call.context, arena);
  });
  return cast_vector(parsed, call.result_type, call.context);
}

Vector cast_elements(const KernelCall& call) {
  const Type from = *element_type_of(call.arguments[0].type());
  const Type to = call.result_type.element();
  return convert_rows(call, [&](Datum bytes, Arena& arena) {
    const ArrayView array(bytes.as<std::string_view>(), from);
    const Vector converted = cast_vector(array_elements(Value(array_of(from), bytes)), to, call.context);
    ChargedList<Element> elements;
    elements.reserve(converted.size());
    for (std::size_t index = 0; index < converted.size(); ++index) {
      elements.push_back(converted.is_null(index) ? Element() : converted.datum(index));
    }
    return Datum::of(make_array(arena, to, elements, dimensions_of(array)));
  });
}

// Whether the type's text form depends on settings or on the catalog.
Volatility volatility_of_text_form(Type type) {
  const char category = info_of(type.id).category;
  const bool varies = category == 'D' || category == 'T' || type.id == TypeId::Record || is_object_name(type.element());
  return varies ? Stable : Immutable;
}

Cast cast_to_string(Type from, Type to) {
  if (is_string(from) || from.is(TypeId::Unknown)) {
    const bool is_implicit = from.id != TypeId::Name || to.id == TypeId::Text;
    return {from, to, is_implicit ? CastContext::Implicit : CastContext::Assignment, Immutable,
            vectorise<string_to_string>};
  }
  if (from.is(TypeId::Bool) && to.id != TypeId::Name) {
    return {from, to, CastContext::Assignment, Immutable, vectorise<bool_to_string>};
  }
  const bool is_implicit = (from.is(TypeId::Char) || from.is(TypeId::NodeTree)) && to.id == TypeId::Text;
  const bool has_output_setting = is_float(from.element()) || from.id == TypeId::Bytea;
  return {from, to, is_implicit ? CastContext::Implicit : CastContext::Assignment,
          has_output_setting ? Stable : volatility_of_text_form(from), print_as_string};
}

CastContext context_of_parsing(Type from, Type to) {
  if (from.id == TypeId::Unknown) return CastContext::Implicit;
  if (to.is(TypeId::RegClass) && (from.id == TypeId::Text || from.id == TypeId::Varchar)) return CastContext::Implicit;
  return to.is(TypeId::Char) && from.id != TypeId::Name ? CastContext::Assignment : CastContext::Explicit;
}

std::optional<Cast> conversion(Type from, Type to) {
  if (const Cast* listed = listed_cast(from, to))
    return Cast{from, to, listed->context, listed->volatility, listed->kernel};
  if (is_string(to)) return cast_to_string(from, to);
  if (is_string(from) || from.is(TypeId::Unknown)) {
    return Cast{from, to, context_of_parsing(from, to), volatility_of_text_form(to), parse_string};
  }
  if (const std::optional<Type> element = element_type_of(from); element && to.is_array) {
    const std::optional<Cast> each = find_cast(*element, to.element());
    if (!each) return std::nullopt;
    return Cast{from, to, each->context, each->volatility, cast_elements};
  }
  if (from.same_base(to) || is_relabel(from, to)) return Cast{from, to, CastContext::Implicit, Immutable, apply_typmod};
  return std::nullopt;
}

bool is_object_id(Type type) { return type.is(TypeId::Oid) || is_object_name(type); }

bool has_same_fields(Type from, Type to) {
  if (from.detail == nullptr || to.detail == nullptr) return false;
  return std::equal(from.detail->fields.begin(), from.detail->fields.end(), to.detail->fields.begin(),
                    to.detail->fields.end(), [](const Field& left, const Field& right) {
                      return left.type.id == right.type.id && is_relabel(left.type, right.type);
                    });
}

}  // namespace

bool is_relabel(Type from, Type to) {
  if (from.is_array != to.is_array) return false;
  from = from.element();
  to = to.element();
  if (from.same_base(to) && (to.typmod < 0 || to.typmod == from.typmod)) return true;
  if (is_integer(from) && is_integer(to)) return from.id < to.id;
  if (is_object_id(from))
    return to.id == TypeId::Int8 || to.id == TypeId::Oid || (from.id == TypeId::Oid && is_object_id(to));
  switch (to.id) {
    case TypeId::Float8: return from.id == TypeId::Float4;
    case TypeId::Record: return from.id == TypeId::Record && has_same_fields(from, to);
    case TypeId::Numeric:
      return from.id == TypeId::Numeric && from.typmod >= 0 && typmod_scale(from.typmod) == typmod_scale(to.typmod) &&
             typmod_precision(from.typmod) <= typmod_precision(to.typmod);
    case TypeId::Text:
    case TypeId::Varchar:
      if (to.typmod >= 0) return from.id == TypeId::Varchar && from.typmod >= 0 && from.typmod <= to.typmod;
      return (is_string(from) && from.id != TypeId::Bpchar) || from.id == TypeId::Unknown;
    default: return false;
  }
}

std::optional<Cast> find_cast(Type from, Type to) {
  std::optional<Cast> cast = conversion(from, to);
  if (cast && is_relabel(from, to)) cast->kernel = first_argument;
  return cast;
}

Vector cast_vector(const Vector& input, Type to, const EvalContext& context) {
  const std::optional<Cast> cast = find_cast(input.type(), to);
  if (!cast) {
    throw SqlError(SqlState::CannotCoerce, "cannot cast type {} to {}", type_name(input.type()), type_name(to));
  }
  if (!input.is_constant() || input.size() <= 1) return cast->kernel({{&input, 1}, input.size(), to, context});
  return cast_vector(input.slice(0, 1), to, context).repeated(0, input.size());
}

Value cast_value(const Value& input, Type to, const EvalContext& context) {
  return cast_vector(Vector::constant(input, 1), to, context).value(0);
}

}  // namespace sluice
