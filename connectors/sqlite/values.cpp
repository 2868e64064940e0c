#include "connectors/sqlite/values.h"

#include <algorithm>

#include "catalog/type_spelling.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

bool begins_with_iso_date(std::string_view text) {
  constexpr std::size_t kDateBytes = 10;
  const auto is_digit = [&](std::size_t position) { return static_cast<unsigned char>(text[position] - '0') <= 9; };
  return text.size() >= kDateBytes && is_digit(0) && is_digit(1) && is_digit(2) && is_digit(3) && text[4] == '-' &&
         is_digit(5) && is_digit(6) && text[7] == '-' && is_digit(8) && is_digit(9);
}

}  // namespace

std::string_view bytes_of(sqlite3_value* value, int kind) {
  const void* data = kind == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
  return {data != nullptr ? static_cast<const char*>(data) : "", static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

// Past the names that PostgreSQL knows, this follows the rules by which SQLite gives a column its affinity.
Type type_of_declaration(std::string_view declared) {
  const std::string name = ascii_lower(declared);
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  const auto spelled = [&](std::string_view base, Type otherwise) {
    return type_from_spelling(std::string(base) + name.substr(std::min(name.find('('), name.size())))
        .value_or(otherwise);
  };
  if (has("interval") || has("point")) return types::Text;
  if (has("int")) return types::Int8;
  if (has("char")) return spelled("varchar", types::Varchar);
  if (has("clob") || has("text")) return types::Text;
  if (has("blob") || has("binary") || name == "bytea") return types::Bytea;
  if (has("real") || has("floa") || has("doub")) return types::Float8;
  if (name.starts_with("decimal") || name.starts_with("numeric")) return spelled("numeric", types::Numeric);
  if (name.starts_with("bool")) return types::Bool;
  if (name.starts_with("datetime") || name.starts_with("timestamp")) return types::Timestamp;
  return name == "date" ? types::Date : types::Text;
}

void require_iso_date(std::string_view text, Type type) {
  if (begins_with_iso_date(text)) return;
  throw SqlError(SqlState::InvalidDatetimeFormat, "invalid input syntax for type {}: {}", type_name(type),
                 quoted(text));
}

Datum read_sqlite_value(sqlite3_value* value, const ValueReader& reader, Arena& arena) {
  const int kind = sqlite3_value_type(value);
  const bool is_moment = is_datetime(reader.type());
  if (kind == SQLITE_INTEGER && !is_moment) return reader.from_integer(sqlite3_value_int64(value), arena);
  if (kind == SQLITE_FLOAT && !is_moment) return reader.from_real(sqlite3_value_double(value), arena);
  const std::string_view bytes = bytes_of(value, kind);
  if (is_moment) require_iso_date(bytes, reader.type());
  return reader.from_string(bytes, arena);
}

}  // namespace sluice
