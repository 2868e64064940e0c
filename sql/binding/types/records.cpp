#include "sql/binding/types/records.h"

#include <algorithm>
#include <utility>

#include "core/codec.h"
#include "functions/registry.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/overloads.h"

namespace sluice::binding {

Expr internal_call(std::string_view name, std::vector<Expr> arguments, Type type) {
  const std::span<const Function* const> functions = functions_named(name);
  if (functions.empty()) throw unsupported(name);
  return call(*functions.front(), std::move(arguments), type);
}

bool is_call_of(const Expr& expr, std::string_view name) {
  return expr->kind == ExprKind::Call && expr->function->name == name;
}

Expr empty_array(Type type) { return constant(value_from_text("{}", type)); }

Expr record_from(const std::vector<Target>& fields) {
  std::vector<Field> layout;
  std::vector<Expr> values;
  for (const Target& field : fields) {
    layout.push_back({field.name, field.value.type()});
    values.push_back(field.value.expr);
  }
  return internal_call("row_construct", std::move(values), record_of(std::move(layout)));
}

std::vector<Target> fields_of(const Operand& record) {
  const bool constructed = is_call_of(record.expr, "row_construct");
  std::vector<Target> fields;
  for (const Field& field : record.type().detail->fields) {
    const std::size_t index = fields.size();
    const Expr value =
        constructed
            ? record.expr->arguments[index]
            : internal_call("record_field", {record.expr, int4_constant(static_cast<std::int64_t>(index))}, field.type);
    fields.push_back({field.name, {value, record.offset}});
  }
  return fields;
}

void refuse_call_as_field(std::string_view name, Type subject, int offset) {
  constexpr std::string_view kOnlyInPostgresql[] = {"hash_record", "pg_column_compression", "pg_column_size",
                                                    "record_out", "record_send"};
  std::vector<Signature> signatures;
  for (const Function* function : functions_named(name)) {
    if (!function->has(Internal) && function->parameters.size() == 1) signatures.push_back({function->parameters[0]});
  }
  const std::optional<Type> type = builtin_type(name);
  const bool is_cast = type && is_string(*type) && !subject.is(TypeId::Record);
  if (is_cast || std::ranges::count(kOnlyInPostgresql, name) != 0 ||
      !best_overloads(Signature{subject}, signatures).empty())
    throw unsupported(fmt::format("the notation t.{0} for {0}(t)", name)).at(offset);
}

Operand convert_record(Binding& binding, const Operand& operand, Type type) {
  if (operand.type().detail == nullptr) return operand.with(null_constant(type));  // only NULL has no fields
  const std::vector<Field>& from = operand.type().detail->fields;
  const std::vector<Field>& to = type.detail->fields;
  if (from.size() != to.size()) {
    throw SqlError(SqlState::DatatypeMismatch, "cannot compare record types with different numbers of columns");
  }
  const auto same_type = [](const Field& left, const Field& right) { return left.type.same_base(right.type); };
  if (std::equal(from.begin(), from.end(), to.begin(), same_type) && find_cast(operand.type(), type)) {
    return operand.with(cast(operand.expr, type));
  }
  if (type.is_array) throw unsupported("converting between arrays of different record types").at(operand.offset);

  std::vector<Expr> values;
  for (const Target& field : fields_of(operand)) {
    const Type wanted = to[values.size()].type;
    if (field.value.expr->kind == ExprKind::Constant && field.value.expr->value.is_null()) {
      values.push_back(null_constant(wanted));
      continue;
    }
    // Narrowing a field would change how the records compare.
    if (!can_coerce(field.value.type(), wanted)) {
      throw SqlError(SqlState::DatatypeMismatch, "cannot compare dissimilar column types {} and {} at record column {}",
                     type_name(wanted), type_name(field.value.type()), values.size() + 1);
    }
    values.push_back(coerce(binding, field.value, wanted).expr);
  }
  const Expr row = internal_call("row_construct", std::move(values), type);
  if (is_call_of(operand.expr, "row_construct")) return operand.with(row);
  return operand.with(case_when({is_null(operand.expr), null_constant(type), row}, type));
}

}  // namespace sluice::binding
