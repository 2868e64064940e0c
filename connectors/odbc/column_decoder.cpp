#include <cstring>

#include "connectors/driver/source_errors.h"
#include "connectors/mysql/moments.h"
#include "connectors/odbc/column_types.h"
#include "connectors/odbc/row_decoder.h"
#include "connectors/odbc/wide_text.h"

namespace sluice {
namespace {

constexpr long long kMaxBoundCharacters = 4000;
constexpr std::size_t kScalarTextBytes = 128;
constexpr std::size_t kMaxCharacterBytes = 4;

template <class T>
T load(std::string_view bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

std::optional<Datum> moment_of(const SQL_TIMESTAMP_STRUCT& fields, Type type) {
  constexpr int kNanosPerMicro = 1000;
  const ClockTime clock{fields.hour, fields.minute, fields.second, static_cast<int>(fields.fraction) / kNanosPerMicro};
  return mysql_moment({fields.year, fields.month, fields.day}, micros_from_clock(clock), type);
}

class ColumnDecoder final : public RowDecoder {
 public:
  ColumnDecoder(const Context& context, const OdbcHandle& statement) : context_(context) {
    context.result.reset(context.source, context.query);
    for (const SourceColumn& column : context.query.columns) {
      const OdbcColumn described = describe_column(statement, bindings_.size());
      const bool is_checked = has_catalog_type(column) && !context.product.has_sqlite_types;
      if (is_checked && !is_stored_as(described, column.type, context.product))
        throw column_changed(context.source, column);
      bindings_.push_back(binding_for(described, column.type));
      context.result.add_column(column.type, column.type);
    }
  }

  void append(RawRows& block) override {
    for (std::size_t row = 0; row < block.rows; ++row) {
      context_.result.append_row([&](std::size_t index, ResultBuilder::Column& column) -> std::size_t {
        const RawRows::Cell cell = block.take();
        if (const auto datum = cell ? datum_of(*cell, bindings_[index].c_type, column) : std::nullopt) {
          column.values.append_stored(*datum);
        } else {
          column.values.append_null();
        }
        return 0;  // the block bounds a batch's bytes
      });
    }
  }

 private:
  // Whatever is not plainly an integer, a float or bytes comes as text, which loses nothing.
  OdbcBinding binding_for(const OdbcColumn& described, Type wanted) const {
    const OdbcProduct& product = context_.product;
    const Type given = type_of(described, "", product);
    if (product.binds_bigint() && is_integer(given) && is_integer(wanted)) return {SQL_C_SBIGINT, sizeof(std::int64_t)};
    if (given.is(TypeId::Float4) && wanted.is(TypeId::Float4)) return {SQL_C_FLOAT, sizeof(float)};
    if (is_float(given) && is_float(wanted) && !product.has_sqlite_types) return {SQL_C_DOUBLE, sizeof(double)};
    if (product.keeps_date_fields && is_datetime(given) && is_datetime(wanted) && wanted.typmod < 0)
      return {SQL_C_TYPE_TIMESTAMP, sizeof(SQL_TIMESTAMP_STRUCT)};
    const bool trusted = !product.has_sqlite_types && !wanted.is(TypeId::Unknown) && !given.is(TypeId::Text);
    const bool bounded = trusted && described.size > 0 && described.size <= kMaxBoundCharacters;
    const auto characters = static_cast<std::size_t>(described.size);
    const bool is_raw = wanted.is(TypeId::Bytea) || (given.is(TypeId::Bytea) && product.is_mysql());
    if (is_raw) return {SQL_C_BINARY, bounded ? characters : 0};
    if (!is_string(given) || is_datetime(wanted))
      return {SQL_C_CHAR, bounded ? kScalarTextBytes + 2 * characters : 0, 1};
    const bool is_wide = context_.wide_bytes > 0;
    const std::size_t terminator = is_wide ? context_.wide_bytes : 1;
    const SQLSMALLINT c_type = is_wide ? SQL_C_WCHAR : SQL_C_CHAR;
    return {c_type, bounded ? kMaxCharacterBytes * characters + terminator : 0, terminator};
  }

  // Nullopt for the zero date.
  std::optional<Datum> datum_of(std::string_view bytes, SQLSMALLINT c_type, const ResultBuilder::Column& column) const {
    const ValueReader& reader = column.reader;
    switch (c_type) {
      case SQL_C_SBIGINT: return reader.from_integer(load<std::int64_t>(bytes), column.arena());
      case SQL_C_FLOAT: return reader.from_real(load<float>(bytes), column.arena());
      case SQL_C_DOUBLE: return reader.from_real(load<double>(bytes), column.arena());
      case SQL_C_TYPE_TIMESTAMP: return moment_of(load<SQL_TIMESTAMP_STRUCT>(bytes), reader.type());
      case SQL_C_WCHAR: return reader.from_string(from_wide(bytes, context_.wide_bytes), column.arena());
      default: break;
    }
    if (is_zero_date(bytes, reader.type())) return std::nullopt;
    return reader.from_string(bytes, column.arena());
  }

  Context context_;
};

}  // namespace

std::unique_ptr<RowDecoder> decode_columns(const RowDecoder::Context& context, const OdbcHandle& statement) {
  return std::make_unique<ColumnDecoder>(context, statement);
}

}  // namespace sluice
