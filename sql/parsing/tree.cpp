#include "sql/parsing/tree.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace sluice::pg {
namespace {

template <class T>
const T& member(const ProtobufCMessage& message, std::size_t offset) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(&message) + offset);
}

bool same_child(const ProtobufCMessage* left, const ProtobufCMessage* right) {
  return left == nullptr || right == nullptr ? left == right : same_syntax(*left, *right);
}

bool same_field(const ProtobufCMessage& left, const ProtobufCMessage& right, const ProtobufCFieldDescriptor& field) {
  if ((field.flags & PROTOBUF_C_FIELD_FLAG_ONEOF) != 0) {
    const auto chosen = member<std::uint32_t>(left, field.quantifier_offset);
    if (chosen != member<std::uint32_t>(right, field.quantifier_offset)) return false;
    if (chosen != field.id) return true;
  }
  if (field.label == PROTOBUF_C_LABEL_REPEATED) {
    const auto children = [&](const ProtobufCMessage& message) {
      return std::span(member<const ProtobufCMessage* const*>(message, field.offset),
                       member<std::size_t>(message, field.quantifier_offset));
    };
    const auto mine = children(left);
    const auto theirs = children(right);
    return std::ranges::equal(mine, theirs, same_child);
  }
  if (field.type == PROTOBUF_C_TYPE_MESSAGE) {
    return same_child(member<const ProtobufCMessage*>(left, field.offset),
                      member<const ProtobufCMessage*>(right, field.offset));
  }
  if (field.type == PROTOBUF_C_TYPE_STRING) {
    return std::string_view(member<const char*>(left, field.offset)) == member<const char*>(right, field.offset);
  }
  // Every other field of a query's raw tree has 32 bits.
  return member<std::uint32_t>(left, field.offset) == member<std::uint32_t>(right, field.offset) ||
         std::string_view(field.name) == "location";
}

}  // namespace

std::vector<std::string> names_of(Nodes nodes) {
  std::vector<std::string> names;
  for (const Node* node : nodes) {
    names.emplace_back(node->node_case == PG_QUERY__NODE__NODE_STRING ? node->string->sval : "*");
  }
  return names;
}

std::string dotted(std::span<const std::string> names) { return absl::StrJoin(names, "."); }

std::string constant_text(const PgQuery__AConst& constant) {
  switch (constant.val_case) {
    case PG_QUERY__A__CONST__VAL_IVAL: return std::to_string(constant.ival->ival);
    case PG_QUERY__A__CONST__VAL_FVAL: return constant.fval->fval;
    case PG_QUERY__A__CONST__VAL_BOOLVAL: return constant.boolval->boolval != 0 ? "true" : "false";
    case PG_QUERY__A__CONST__VAL_SVAL: return constant.sval->sval;
    case PG_QUERY__A__CONST__VAL_BSVAL: return constant.bsval->bsval;
    default: return {};
  }
}

TableName table_name(const PgQuery__RangeVar& relation) {
  return {relation.catalogname, relation.schemaname, relation.relname, relation.location, relation.inh == 0};
}

const PgQuery__IntoClause* into_clause(const PgQuery__SelectStmt& select) {
  const PgQuery__SelectStmt* first = &select;
  while (first->larg != nullptr) first = first->larg;
  return first->into_clause;
}

bool same_syntax(const ProtobufCMessage& left, const ProtobufCMessage& right) {
  const std::span fields(left.descriptor->fields, left.descriptor->n_fields);
  return left.descriptor == right.descriptor &&
         std::ranges::all_of(fields, [&](const auto& field) { return same_field(left, right, field); });
}

SqlError too_many_dotted_names(std::span<const std::string> names) {
  return {SqlState::SyntaxError, "improper qualified name (too many dotted names): {}", dotted(names)};
}

SqlError in_another_database(std::string_view name) {
  return SqlError(SqlState::FeatureNotSupported, "cross-database references are not implemented: {}", name)
      .with_hint("Each source is a schema: write source.table, or source_schema.table for its other schemas.");
}

}  // namespace sluice::pg
