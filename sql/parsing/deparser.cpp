#include "sql/parsing/deparser.h"

#include <pg_query.h>

#include <cstdint>

namespace sluice::pg {

std::optional<std::string> sql_of(const Node& expression) {
  constexpr std::string_view kSelect = "SELECT ";
  PgQuery__ResTarget target = PG_QUERY__RES_TARGET__INIT;
  target.val = const_cast<Node*>(&expression);
  Node item = PG_QUERY__NODE__INIT;
  item.node_case = PG_QUERY__NODE__NODE_RES_TARGET;
  item.res_target = &target;
  Node* items[] = {&item};
  PgQuery__SelectStmt select = PG_QUERY__SELECT_STMT__INIT;
  select.n_target_list = 1;
  select.target_list = items;
  select.op = PG_QUERY__SET_OPERATION__SETOP_NONE;
  select.limit_option = PG_QUERY__LIMIT_OPTION__LIMIT_OPTION_DEFAULT;
  Node query = PG_QUERY__NODE__INIT;
  query.node_case = PG_QUERY__NODE__NODE_SELECT_STMT;
  query.select_stmt = &select;
  PgQuery__RawStmt statement = PG_QUERY__RAW_STMT__INIT;
  statement.stmt = &query;
  PgQuery__RawStmt* statements[] = {&statement};
  PgQuery__ParseResult tree = PG_QUERY__PARSE_RESULT__INIT;
  tree.version = PG_VERSION_NUM;
  tree.n_stmts = 1;
  tree.stmts = statements;

  std::string packed(protobuf_c_message_get_packed_size(&tree.base), '\0');
  protobuf_c_message_pack(&tree.base, reinterpret_cast<std::uint8_t*>(packed.data()));
  const PgQueryDeparseResult result = pg_query_deparse_protobuf({packed.size(), packed.data()});
  const std::string text = result.error == nullptr ? result.query : "";
  pg_query_free_deparse_result(result);
  if (!text.starts_with(kSelect)) return std::nullopt;
  return text.substr(kSelect.size());
}

}  // namespace sluice::pg
