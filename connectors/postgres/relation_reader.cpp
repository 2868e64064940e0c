#include "connectors/postgres/relation_reader.h"

#include "core/array.h"
#include "core/codec.h"
#include "core/text/identifier.h"

namespace sluice {
namespace {

constexpr std::string_view kRelations = R"(
  relations AS (
    SELECT c.oid, n.nspname, c.relname, c.relkind, c.relhassubclass, c.reltuples, c.relpages, c.relnatts,
      c.relhasrules OR c.relrowsecurity AS rewritten
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'v', 'm', 'p', 'f') AND n.nspname IN (SELECT name FROM schemas)
      AND has_any_column_privilege(c.oid, 'SELECT')))";

constexpr std::size_t kNameColumns = 2;

}  // namespace

RelationReader::RelationReader(CatalogReader& reader, const std::vector<std::string>& schemas) : reader_(reader) {
  VectorBuilder names(types::Name);
  for (const std::string& schema : schemas) names.append(Datum::of(std::string_view(schema)));
  // Not a parameter, since ODBC has none that are arrays.
  start_ = fmt::format("WITH schemas (name) AS (SELECT unnest({}::name[])), {} SELECT r.nspname, r.relname, ",
                       quote_literal(to_text(array_value(names.finish()))), kRelations);
}

void RelationReader::read(std::string_view rest, std::size_t columns, const CatalogReader::Visitor& visit) {
  reader_.read(start_ + std::string(rest), kNameColumns + columns, visit);
}

void RelationReader::try_read(std::string_view rest, std::size_t columns, const CatalogReader::Visitor& visit) {
  reader_.try_read(start_ + std::string(rest), kNameColumns + columns, visit);
}

std::string column_names_sql(std::string_view relation, std::string_view numbers) {
  return fmt::format(R"(ARRAY(SELECT a.attname FROM unnest({}) WITH ORDINALITY u (number, place)
                              JOIN pg_attribute a ON a.attrelid = {} AND a.attnum = u.number ORDER BY u.place))",
                     numbers, relation);
}

std::vector<std::string> elements_of(const std::optional<std::string>& array) {
  if (!array) return {};
  const Vector elements = array_elements(value_from_text(*array, array_of(types::Text)));
  std::vector<std::string> texts;
  texts.reserve(elements.size());
  for (std::size_t row = 0; row < elements.size(); ++row) texts.emplace_back(elements.get<std::string_view>(row));
  return texts;
}

}  // namespace sluice
