#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sql/binding/binding.h"

namespace sluice::binding {

// A call of the function that stands for a piece of syntax.
Expr internal_call(std::string_view name, std::vector<Expr> arguments, Type type);
bool is_call_of(const Expr& expr, std::string_view name);

Expr empty_array(Type type);

inline bool has_fields(Type type) { return type.is(TypeId::Record) && type.detail != nullptr; }

Expr record_from(const std::vector<Target>& fields);
// The fields of a record for which has_fields() holds.
std::vector<Target> fields_of(const Operand& record);

// A record, or an array of records, as another record type with as many fields.
Operand convert_record(Binding& binding, const Operand& operand, Type type);

// PostgreSQL reads t.f as f(t) when t has no such field. Throws 0A000 if there is such a function.
void refuse_call_as_field(std::string_view name, Type subject, int offset);

}  // namespace sluice::binding
