#pragma once

#include "sql/binding/queries/queries.h"

namespace sluice::binding {

FromItem bind_xml_table(Scope& scope, const PgQuery__RangeTableFunc& node);
Operand bind_xml_expression(Scope& scope, const PgQuery__XmlExpr& node);
Operand bind_xml_serialize(Scope& scope, const PgQuery__XmlSerialize& node);

}  // namespace sluice::binding
