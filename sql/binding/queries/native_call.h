#pragma once

#include "sql/binding/queries/queries.h"

// sys.native(source, sql): the rows of a query in a source's own SQL.
namespace sluice::binding {

bool is_native_call(const PgQuery__FuncCall& call);
// The call, if the item is nothing but one.
const PgQuery__FuncCall* lone_native_call(const PgQuery__RangeFunction& item);
FromItem bind_native_call(Scope& scope, const PgQuery__RangeFunction& item, const PgQuery__FuncCall& call);

}  // namespace sluice::binding
