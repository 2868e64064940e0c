#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "connectors/odbc/row_decoder.h"
#include "connectors/sqlite/values.h"
#include "core/json/json_text.h"

namespace sluice {
namespace {

constexpr std::size_t kValuesPerArray = 100;  // an SQLite function takes 127 arguments

// Whether the 15 digits with which JSON prints a float are all that the type keeps, or it holds no floats.
bool needs_no_more_digits(Type type) {
  if (type.is(TypeId::Numeric))
    return type.typmod >= 0 && typmod_precision(type.typmod) <= std::numeric_limits<double>::digits10;
  return is_integer(type) || is_datetime(type) || type.is(TypeId::Bool);
}

// Bytes come in hexadecimal, and a float with all its digits as an array of one string.
std::string element_sql(const std::string& column, Type type) {
  if (type.is(TypeId::Bytea)) return fmt::format("CASE WHEN {0} IS NOT NULL THEN hex({0}) END", column);
  if (type.is(TypeId::Varchar)) return fmt::format("CAST({} AS TEXT)", column);  // JSON refuses a blob
  if (needs_no_more_digits(type)) return column;
  return fmt::format("CASE typeof({0}) WHEN 'real' THEN json_array(quote({0})) ELSE {0} || '' END", column);
}

class ArrayDecoder final : public RowDecoder {
 public:
  explicit ArrayDecoder(const Context& context) : result_(context.result) {
    result_.reset(context.source, context.query);
    for (const SourceColumn& column : context.query.columns) {
      if (result_.columns().size() % kValuesPerArray == 0)
        bindings_.push_back({.c_type = SQL_C_CHAR, .width = 0, .terminator = 1});
      result_.add_column(column.type, column.type);
    }
  }

  void append(RawRows& block) override {
    Arena scratch;
    for (std::size_t row = 0; row < block.rows; ++row) {
      elements_.clear();
      for (std::size_t array = 0; array < bindings_.size(); ++array)
        JsonText(block.take().value_or("[]")).for_each_element([&](JsonText element) { elements_.push_back(element); });
      result_.require_columns(elements_.size());
      result_.append_row([&](std::size_t index, ResultBuilder::Column& column) -> std::size_t {
        if (elements_[index].bytes() == "null") {
          column.values.append_null();
        } else {
          column.values.append_stored(datum_of(elements_[index], column, scratch));
        }
        return 0;  // the block bounds a batch's bytes
      });
    }
  }

 private:
  static Datum datum_of(JsonText element, const ResultBuilder::Column& column, Arena& scratch) {
    const ValueReader& reader = column.reader;
    if (element.bytes().front() == '[') {
      const std::string_view digits = element.element(0).value_or(element).text(scratch);
      // Some versions print an infinity as 9.0e+999, which std::from_chars() does not read.
      if (double real = 0; absl::SimpleAtod({digits.data(), digits.size()}, &real))
        return reader.from_real(real, column.arena());
    }
    const std::string_view text = element.text(scratch);
    if (reader.type().is(TypeId::Bytea))
      return reader.from_string(absl::HexStringToBytes({text.data(), text.size()}), column.arena());
    if (is_datetime(reader.type())) require_iso_date(text, reader.type());
    return reader.from_string(text, column.arena());
  }

  ResultBuilder& result_;
  std::vector<JsonText> elements_;
};

}  // namespace

std::unique_ptr<RowDecoder> decode_arrays(const RowDecoder::Context& context) {
  return std::make_unique<ArrayDecoder>(context);
}

// SQLite keeps the order of a subquery's rows when nothing is joined to them.
std::string array_query(const SourceQuery& query) {
  std::vector<std::string> names;
  std::string arrays;
  for (const SourceColumn& column : query.columns) {
    const char* before = names.size() % kValuesPerArray != 0 ? ", " : "), json_array(";
    if (!names.empty()) arrays += before;
    arrays += element_sql(names.emplace_back(fmt::format("c{}", names.size())), column.type);
  }
  return fmt::format("WITH sluice_rows ({}) AS ({}\n) SELECT json_array({}) FROM sluice_rows", fmt::join(names, ", "),
                     query.sql, arrays);
}

}  // namespace sluice
