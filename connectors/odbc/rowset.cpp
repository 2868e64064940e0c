#include "connectors/odbc/rowset.h"

#include <algorithm>
#include <cstring>

#include "connectors/driver/source_errors.h"
#include "connectors/odbc/wide_text.h"

namespace sluice {
namespace {

constexpr long long kMaxBoundCharacters = 4000;
constexpr std::size_t kScalarTextBytes = 128;
constexpr std::size_t kArrayBytes = std::size_t{1} << 20U;

bool is_fixed(SQLSMALLINT c_type) { return c_type != SQL_C_CHAR && c_type != SQL_C_WCHAR && c_type != SQL_C_BINARY; }

template <class T>
T load(std::string_view bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

// Drivers describe a result less exactly than a table, so this tells only a change of kind or of scale.
bool stored_as(Type given, const OdbcColumn& described, Type wanted) {
  if (is_datetime(wanted))
    return is_datetime(given) ? given.is(TypeId::Date) == wanted.is(TypeId::Date) : is_string(given);
  if (is_float(wanted)) return is_float(given);
  if (is_string(wanted)) return given.physical() == Physical::Bytes;
  if (!is_integer(wanted) && !wanted.is(TypeId::Numeric)) return true;
  if (wanted.is(TypeId::Numeric) && wanted.typmod < 0) return true;
  const int scale = is_integer(wanted) ? 0 : typmod_scale(wanted.typmod);
  return is_integer(given) || given.is(TypeId::Bool) || (given.is(TypeId::Numeric) && described.digits <= scale);
}

}  // namespace

OdbcRowset::OdbcRowset(Context context, SQLHSTMT statement, const SourceQuery& query, ResultBuilder& result)
    : context_(std::move(context)), statement_(statement), query_(query), result_(result) {
  result_.reset(context_.source, query);
  for (const SourceColumn& column : query.columns) {
    const OdbcColumn described = describe(slots_.size());
    const bool is_stored = has_catalog_type(column) && !context_.product.has_sqlite_types;
    if (is_stored && !stored_as(type_of(described, "", context_.product), described, column.type)) {
      throw column_changed(context_.source, column);
    }
    slots_.push_back(slot_for(described, column));
    result_.add_column(column.type, column.type);
  }
  if (std::all_of(slots_.begin(), slots_.end(), [](const Slot& slot) { return slot.width > 0; }))
    bind_arrays(query.expected_rows);
}

std::size_t OdbcRowset::terminator_bytes(SQLSMALLINT c_type) const {
  if (c_type == SQL_C_WCHAR) return context_.wide_bytes;
  return c_type == SQL_C_CHAR ? 1 : 0;
}

OdbcColumn OdbcRowset::describe(std::size_t index) const {
  SQLSMALLINT type = 0;
  SQLULEN size = 0;
  SQLSMALLINT digits = 0;
  SQLSMALLINT ignored = 0;
  SQLCHAR name[512];
  context_.check(SQLDescribeCol(statement_, index + 1, name, sizeof name, &ignored, &type, &size, &digits, &ignored));
  return {type, static_cast<long long>(size), digits};
}

// Whatever is not plainly an integer, a float or bytes comes as text, which loses nothing.
OdbcRowset::Slot OdbcRowset::slot_for(const OdbcColumn& described, const SourceColumn& column) const {
  const Type given = type_of(described, "", context_.product);
  const Type wanted = column.type;
  const bool trusted = !context_.product.has_sqlite_types && !wanted.is(TypeId::Unknown);
  if (context_.product.binds_bigint() && is_integer(given) && is_integer(wanted))
    return {SQL_C_SBIGINT, sizeof(std::int64_t)};
  if (given.is(TypeId::Float4) && wanted.is(TypeId::Float4)) return {SQL_C_FLOAT, sizeof(float)};
  if (is_float(given) && is_float(wanted)) return {SQL_C_DOUBLE, sizeof(double)};
  const bool bounded =
      trusted && !given.is(TypeId::Text) && described.size > 0 && described.size <= kMaxBoundCharacters;
  const auto characters = static_cast<std::size_t>(described.size);
  const bool is_raw = wanted.is(TypeId::Bytea) || (given.is(TypeId::Bytea) && context_.product.is_mysql());
  if (is_raw) return {SQL_C_BINARY, bounded ? characters : 0};
  if (!is_string(given)) return {SQL_C_CHAR, bounded ? kScalarTextBytes + 2 * characters : 0};
  const SQLSMALLINT c_type = context_.wide_bytes > 0 ? SQL_C_WCHAR : SQL_C_CHAR;
  return {c_type, bounded ? 4 * characters + terminator_bytes(c_type) : 0};
}

// A driver may take a smaller array than is asked of it, or none.
void OdbcRowset::bind_arrays(double expected_rows) {
  std::size_t row_bytes = 1;
  for (const Slot& slot : slots_) row_bytes += slot.width + sizeof(SQLLEN);
  const auto wanted =
      static_cast<std::size_t>(std::min(static_cast<double>(context_.fetch_rows), std::max(64.0, expected_rows)));
  const std::size_t rows = std::clamp<std::size_t>(kArrayBytes / row_bytes, 1, wanted);
  statuses_.assign(rows, SQL_ROW_SUCCESS);
  if (SQL_SUCCEEDED(SQLSetStmtAttr(statement_, SQL_ATTR_ROWS_FETCHED_PTR, &fetched_, 0))) {
    SQLSetStmtAttr(statement_, SQL_ATTR_ROW_STATUS_PTR, statuses_.data(), 0);
    SQLSetStmtAttr(statement_, SQL_ATTR_ROW_ARRAY_SIZE, as_attribute(rows), 0);
  }
  SQLUSMALLINT number = 0;
  for (Slot& slot : slots_) {
    slot.values.resize(rows * slot.width);
    slot.lengths.resize(rows);
    context_.check(SQLBindCol(statement_, ++number, slot.c_type, slot.values.data(), static_cast<SQLLEN>(slot.width),
                              slot.lengths.data()));
  }
  bound_ = true;
}

bool OdbcRowset::fetch() {
  const SQLRETURN status = SQLFetch(statement_);
  if (status == SQL_NO_DATA) return false;
  context_.check(status);
  for (std::size_t row = 0; row < fetched_; ++row) {
    if (bound_ && statuses_[row] == SQL_ROW_ERROR) context_.check(SQL_ERROR);
    const std::uint64_t before = bytes_;
    for (std::size_t index = 0; index < slots_.size(); ++index)
      append(index, bound_ ? bound_value(index, row) : whole_value(index));
    result_.end_rows(1, bytes_ - before);
  }
  return true;
}

std::optional<std::string_view> OdbcRowset::bound_value(std::size_t index, std::size_t row) const {
  const Slot& slot = slots_[index];
  if (slot.lengths[row] == SQL_NULL_DATA) return std::nullopt;
  const std::size_t length = is_fixed(slot.c_type) ? slot.width : static_cast<std::size_t>(slot.lengths[row]);
  if (length > slot.width - terminator_bytes(slot.c_type)) {
    throw unreadable_value(
        context_.source, query_.columns[index],
        SqlError(SqlState::StringTooLong, "a value is longer than the ODBC driver said that any would be"));
  }
  return std::string_view(slot.values.data() + row * slot.width, length);
}

std::optional<std::string_view> OdbcRowset::whole_value(std::size_t index) {
  constexpr std::size_t kFirstPieceBytes = 4096;
  const Slot& slot = slots_[index];
  const std::size_t terminator = terminator_bytes(slot.c_type);
  for (std::size_t filled = 0, piece = kFirstPieceBytes;; filled += piece, piece = filled) {
    if (pieces_.size() < filled + piece + terminator) pieces_.resize(filled + piece + terminator);
    SQLLEN left = 0;
    const SQLRETURN status = SQLGetData(statement_, index + 1, slot.c_type, pieces_.data() + filled,
                                        static_cast<SQLLEN>(piece + terminator), &left);
    if (status == SQL_NO_DATA) return std::string_view(pieces_.data(), filled);
    context_.check(status);
    if (left == SQL_NULL_DATA) return std::nullopt;
    if (is_fixed(slot.c_type)) return std::string_view(pieces_.data(), slot.width);
    if (left != SQL_NO_TOTAL && static_cast<std::size_t>(left) <= piece)
      return std::string_view(pieces_.data(), filled + left);
  }
}

void OdbcRowset::append(std::size_t index, std::optional<std::string_view> bytes) {
  ResultBuilder::Column& column = result_.columns()[index];
  const ValueReader& reader = column.reader;
  if (!bytes) return column.values.append_null();
  bytes_ += bytes->size();
  try {
    switch (slots_[index].c_type) {
      case SQL_C_SBIGINT:
        return column.values.append_stored(reader.from_integer(load<std::int64_t>(*bytes), column.arena()));
      case SQL_C_FLOAT: return column.values.append_stored(reader.from_real(load<float>(*bytes), column.arena()));
      case SQL_C_DOUBLE: return column.values.append_stored(reader.from_real(load<double>(*bytes), column.arena()));
      case SQL_C_WCHAR:
        text_.clear();
        append_from_wide(*bytes, context_.wide_bytes, text_);
        bytes = text_;
        break;
      default: break;
    }
    if (is_zero_date(*bytes, reader.type())) return column.values.append_null();
    column.values.append_stored(reader.from_string(*bytes, column.arena()));
  } catch (const SqlError& error) {
    throw result_.unreadable(index, error);
  }
}

}  // namespace sluice
