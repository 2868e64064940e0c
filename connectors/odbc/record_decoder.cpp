#include <algorithm>

#include "connectors/driver/source_errors.h"
#include "connectors/odbc/column_types.h"
#include "connectors/odbc/row_decoder.h"
#include "connectors/postgres/result_text.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

// The fields of (1,,"a ""b""") in turn. PostgreSQL quotes what needs it, and within quotes doubles " and \.
class RecordFields {
 public:
  RecordFields(std::string_view record, std::string& scratch)
      : next_(record.data()), end_(record.data() + record.size()), scratch_(scratch) {}

  // Valid until the next call.
  std::optional<std::string_view> take() {
    if (end_ - next_ < 2) throw SqlError(SqlState::SourceError, "the ODBC driver cut a row short");
    const char* start = ++next_;  // past the bracket or a comma
    if (*start == '"') return take_quoted();
    next_ = std::find(start, end_ - 1, ',');
    return next_ == start ? std::nullopt : std::optional(std::string_view(start, next_));
  }

 private:
  std::string_view take_quoted() {
    scratch_.clear();
    for (const char* start = ++next_;; start = next_++) {
      next_ = std::find_if(next_, end_, [](char byte) { return byte == '"' || byte == '\\'; });
      if (end_ - next_ < 2) throw SqlError(SqlState::SourceError, "the ODBC driver cut a row short");
      const std::string_view run(start, next_++);
      const bool is_doubled = *next_ == next_[-1];
      if (!is_doubled && scratch_.empty()) return run;
      scratch_ += run;
      if (!is_doubled) return scratch_;
    }
  }

  const char* next_;
  const char* end_;
  std::string& scratch_;
};

class RecordDecoder final : public RowDecoder {
 public:
  RecordDecoder(const Context& context, const OdbcHandle& described) : context_(context) {
    bindings_ = {{.c_type = SQL_C_CHAR, .width = 0, .terminator = 1}};
    context.result.reset(context.source, context.query);
    for (const SourceColumn& column : context.query.columns) {
      if (has_catalog_type(column) && !is_stored_as(describe_field(described), column.type, context.product))
        throw column_changed(context.source, column);
      add_postgres_column(column, context.result);
    }
  }

  void append(RawRows& block) override {
    std::vector<ResultBuilder::Column>& columns = context_.result.columns();
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::string_view record = block.take().value_or("");
      check_utf8(record);
      RecordFields fields(record, scratch_);
      for (ResultBuilder::Column& column : columns) {
        const std::optional<std::string_view> text = fields.take();
        try {
          text ? column.values.append_stored(column.reader.from_text(*text, column.arena()))
               : column.values.append_null();
        } catch (const SqlError& error) {
          throw_unreadable_postgres_value(context_.source, context_.query.columns[&column - columns.data()], error);
        }
      }
    }
    context_.result.end_rows(block.rows, block.bytes());
  }

 private:
  // Of the next column. The driver gives a numeric without limits these, which then say nothing.
  OdbcColumn describe_field(const OdbcHandle& described) const {
    constexpr int kStandInPrecision = 28;
    constexpr int kStandInScale = 6;
    OdbcColumn field = describe_column(described, 1 + context_.result.columns().size());
    if (field.size == kStandInPrecision && field.digits == kStandInScale) field.digits = -1;
    return field;
  }

  Context context_;
  std::string scratch_;
};

}  // namespace

std::unique_ptr<RowDecoder> decode_records(const RowDecoder::Context& context, const OdbcHandle& described) {
  return std::make_unique<RecordDecoder>(context, described);
}

// PostgreSQL keeps the order of a subquery's rows.
std::string record_query(std::string_view sql, RecordQuery kind) {
  return fmt::format("SELECT ROW(r.*)::text{} FROM ({}\n) r{}", kind == RecordQuery::RecordsAlone ? "" : ", r.*", sql,
                     kind == RecordQuery::ColumnsWithoutRows ? " LIMIT 0" : "");
}

}  // namespace sluice
