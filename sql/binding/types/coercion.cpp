#include "sql/binding/types/coercion.h"

#include <algorithm>
#include <string>

#include "core/carried.h"
#include "core/text/ascii.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/types/records.h"
#include "sql/carried_literal.h"
#include "sql/carried_operations.h"
#include "sql/literal_values.h"

namespace sluice::binding {
namespace {

using Origin = Operand::Origin;

// Whether reading the text as a `type` can give another value in the next statement.
bool changes_between_statements(std::string_view text, Type type) {
  if (is_object_name(type.element()) || type.id == TypeId::Record) return true;
  type = bound_type_of(type.element()).value_or(type);
  if (type.id < TypeId::Date || type.id > TypeId::TimestampTz) return false;
  const std::string lower = ascii_lower(text);
  constexpr std::string_view kRelative[] = {"now", "today", "tomorrow", "yesterday"};
  // A timetz without a zone takes today's offset.
  return type.id == TypeId::TimeTz ||
         std::ranges::any_of(kRelative, [&](auto word) { return lower.find(word) != std::string::npos; });
}

Operand convert_constant(Binding& binding, const Operand& operand, Type type) {
  const Value& written = operand.expr->value;
  if (operand.is_unknown() && !written.is_null()) {
    if (type.id == TypeId::Record && type.detail == nullptr) {
      throw SqlError(SqlState::FeatureNotSupported, "input of anonymous composite types is not implemented")
          .at(operand.offset);
    }
    if (changes_between_statements(written.as<std::string_view>(), type)) binding.cacheable = false;
  }
  Operand result = operand;
  try {
    result.expr = constant(converted_value(written, type, binding.context.evaluation));
  } catch (SqlError& error) {
    error.at(operand.literal_offset);
    throw;
  }
  result.origin = operand.origin == Origin::Written ? Origin::ConvertedOnce : Origin::Computed;
  if (type.id == TypeId::Carried && !written.is_null()) result.expr = carried_literal(result.expr);
  return result;
}

bool is_written_number(const Operand& operand) { return operand.origin == Origin::Written && !operand.is_unknown(); }

}  // namespace

char category_of(Type type) {
  if (type.is_array) return 'A';
  if (type.id == TypeId::Enum) return 'E';
  return type.id == TypeId::Carried ? 'U' : info_of(type.id).category;
}

bool is_preferred(Type type) { return !type.is_array && type.detail == nullptr && info_of(type.id).preferred; }

bool can_coerce(Type from, Type to, CastContext context) {
  if (from.is(TypeId::Unknown) || from.same_base(to)) return true;
  if (from.id == TypeId::Record && to.id == TypeId::Record) return from.is_array == to.is_array;
  const std::optional<Cast> found = find_cast(base_of(from), base_of(to));
  return found && found->context <= context;
}

Operand coerce(Binding& binding, const Operand& operand, Type type) {
  const Type from = operand.type();
  if (from.same_base(type)) return operand;
  const Type to = base_of(type).with_collation(is_collatable(type) ? from.collation : Collation::Default);
  if (from.id == TypeId::Record && to.id == TypeId::Record) {
    return to.detail == nullptr ? operand : convert_record(binding, operand, to);
  }
  if (operand.is_unknown() && operand.expr->kind == ExprKind::Parameter) {
    return operand.with(cast(binding.infer_parameter(operand, to), to));
  }
  const bool untyped_constant = operand.is_unknown() && operand.expr->kind == ExprKind::Constant;
  if (untyped_constant || (is_written_number(operand) && category_of(to) == 'N' && can_coerce(from, to))) {
    return convert_constant(binding, operand, to);
  }
  return operand.with(cast(operand.expr, to));
}

const Expr& without_text_cast(const Expr& expr) {
  if (expr->kind != ExprKind::Cast || !expr->type.is(TypeId::Text)) return expr;
  const Expr& inner = expr->arguments.front();
  return inner->type.is(TypeId::Varchar) && inner->type.collation == expr->type.collation ? inner : expr;
}

// f(x) and f(x::text) are one expression, for GROUP BY and DISTINCT.
Operand coerce_argument(Binding& binding, const Operand& operand, Type type) {
  Operand result = coerce(binding, operand, type);
  result.expr = without_text_cast(result.expr);
  return result;
}

Operand cast_explicitly(Binding& binding, const Operand& operand, Type type, int offset) {
  if (!can_coerce(operand.type(), type, CastContext::Explicit)) {
    if (const Function* at_source = find_carried_cast(operand.type(), type)) {
      return operand.with(cast(call(*at_source, {operand.expr}, type.with_typmod(-1)), type));
    }
    if (operand.type().id == TypeId::Carried || type.id == TypeId::Carried) {
      throw unsupported(fmt::format("a cast from {} to {}", type_name(operand.type()), type_name(type))).at(offset);
    }
    throw SqlError(SqlState::CannotCoerce, "cannot cast type {} to {}", type_name(operand.type()), type_name(type))
        .at(offset);
  }
  // An interval's fields decide how its text is read: interval '1' year.
  if (operand.is_unknown() && operand.expr->kind == ExprKind::Constant && type.id == TypeId::Interval) {
    return convert_constant(binding, operand, type);
  }
  const bool in_one_step = type.typmod >= 0 && !operand.is_unknown();
  const Operand converted = in_one_step ? operand : coerce(binding, operand, type);
  if (!in_one_step && converted.type().typmod == type.typmod) return converted;
  const Collation collation = is_collatable(type) ? converted.type().collation : Collation::Default;
  return converted.with(cast(converted.expr, type.with_collation(collation)));
}

Operand coerce_for(Binding& binding, const Operand& operand, Type type, std::string_view construct) {
  if (!can_coerce(operand.type(), type, CastContext::Assignment)) {
    throw SqlError(SqlState::DatatypeMismatch, "argument of {} must be type {}, not type {}", construct,
                   type_name(type), type_name(operand.type()))
        .at(operand.offset);
  }
  return coerce(binding, operand, type);
}

Operand resolve_unknown(Binding& binding, const Operand& operand) {
  return operand.is_unknown() ? coerce(binding, operand, types::Text) : operand;
}

Type common_type(std::span<const Type> types, std::optional<std::size_t>& mismatch) {
  Type chosen = types::Unknown;
  for (std::size_t index = 0; index < types.size(); ++index) {
    const Type next = types[index];
    if (next.is(TypeId::Unknown) || next.same_base(chosen)) continue;
    const bool only_null = chosen.id == TypeId::Record && chosen.detail == nullptr && next.id == TypeId::Record;
    if (chosen.is(TypeId::Unknown) || only_null) {
      chosen = next;
    } else if (category_of(next) != category_of(chosen)) {
      mismatch = index;
      break;
    } else if (!is_preferred(chosen) && can_coerce(chosen, next) && !can_coerce(next, chosen)) {
      chosen = next;
    }
  }
  if (chosen.is(TypeId::Unknown)) return types::Text;
  const bool alike =
      std::ranges::all_of(types, [&](Type type) { return type.same_base(chosen) && type.typmod == chosen.typmod; });
  return base_of(chosen).with_typmod(alike ? chosen.typmod : -1);
}

Type common_type(const Operands& operands, std::string_view construct) {
  std::optional<std::size_t> mismatch;
  const Type type = common_type(types_of(operands), mismatch);
  if (!mismatch) return type;
  const Operand& odd = operands[*mismatch];
  throw SqlError(SqlState::DatatypeMismatch, "{} types {} and {} cannot be matched", construct, type_name(type),
                 type_name(odd.type()))
      .at(odd.offset);
}

Operand coerce_to_common(Binding& binding, const Operand& operand, Type type, std::string_view construct) {
  if (!can_coerce(operand.type(), type)) {
    throw SqlError(SqlState::CannotCoerce, "{} could not convert type {} to {}", construct, type_name(operand.type()),
                   type_name(type))
        .at(operand.offset);
  }
  try {
    return coerce(binding, operand, type);
  } catch (const SqlError& error) {
    // In PostgreSQL each anonymous record has a layout of its own.
    if (type.id != TypeId::Record || error.state() != SqlState::DatatypeMismatch) throw;
    throw unsupported(fmt::format("{} of rows whose fields differ in number or type", construct)).at(operand.offset);
  }
}

Type unify(Binding& binding, Operands& operands, std::string_view construct) {
  const Type type = common_type(operands, construct);
  for (Operand& operand : operands) operand = coerce_to_common(binding, operand, type, construct);
  return share_collation(operands).applied_to(type);
}

}  // namespace sluice::binding
