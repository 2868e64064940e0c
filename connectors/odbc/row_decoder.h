#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/driver/result_builder.h"
#include "connectors/odbc/products.h"
#include "connectors/odbc/row_fetcher.h"

namespace sluice {

// Chooses the C types in which a result is fetched, and turns what comes into values.
class RowDecoder {
 public:
  struct Context {
    std::string_view source;
    const OdbcProduct& product;
    std::size_t wide_bytes;  // of a unit of wide text; 0 when text comes as UTF-8
    const SourceQuery& query;
    ResultBuilder& result;
  };

  virtual ~RowDecoder() = default;

  const std::vector<OdbcBinding>& bindings() const { return bindings_; }
  virtual void append(RawRows& block) = 0;

 protected:
  std::vector<OdbcBinding> bindings_;
};

// These begin the context's result. They throw StalePlan unless the statement's columns can be read as the query's.

// For the query as it is, once executed: the driver converts each value.
std::unique_ptr<RowDecoder> decode_columns(const RowDecoder::Context& context, const OdbcHandle& statement);

// psqlODBC takes longer over a value than PostgreSQL does, and spoils dates that it does not expect. So it gets each
// row as one value, the text of a record. `described` is an executed statement that has the query's columns after that
// one.
std::unique_ptr<RowDecoder> decode_records(const RowDecoder::Context& context, const OdbcHandle& described);

enum class RecordQuery : std::uint8_t { RecordsAndColumns, RecordsAlone, ColumnsWithoutRows };
std::string record_query(std::string_view sql, RecordQuery kind);

// SQLite's driver is as slow over each value, and prints floats with too few digits. So it gets each row as a JSON
// array. The query must have just the columns that it lists.
std::unique_ptr<RowDecoder> decode_arrays(const RowDecoder::Context& context);
std::string array_query(const SourceQuery& query);

}  // namespace sluice
