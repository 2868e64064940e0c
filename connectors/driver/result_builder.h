#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "core/codec.h"
#include "core/error.h"
#include "core/vector.h"
#include "pushdown/source_query.h"

namespace sluice {

constexpr bool is_datetime(Type type) {
  return type.is(TypeId::Date) || type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz);
}

// MySQL's way to say NULL.
constexpr bool is_zero_date(std::string_view text, Type type) {
  return is_datetime(type) && text.starts_with("0000-00-00");
}

// Whether the source's type for it must still be the one in the catalog.
inline bool has_catalog_type(const SourceColumn& column) { return !column.origin.empty() && !column.retyped; }

// Turns what a source hands over into values of one type. Throws for a value that the type cannot hold.
class ValueReader {
 public:
  explicit ValueReader(Type type);

  Type type() const { return type_; }
  // From PostgreSQL's text or binary form of the type. The text is valid UTF-8.
  Datum from_text(std::string_view text, Arena& arena) const {
    if (verbatim_) return Datum::of(arena.store(text));
    if (const std::int64_t number = plain_integer(text); number >= 0) return Datum::of(number);
    return codec_->read_text(text, type_, kUtc, arena);
  }
  Datum from_binary(std::string_view bytes, Arena& arena) const {
    return codec_->read_binary(bytes, type_, kUtc, arena);
  }
  // From a string of a source that does not vouch for its encoding. It is the content of a bytea.
  Datum from_string(std::string_view bytes, Arena& arena) const {
    const std::int64_t number = plain_integer(bytes);
    return number >= 0 ? Datum::of(number) : check_and_convert(bytes, arena);
  }
  Datum from_integer(std::int64_t value, Arena& arena) const {
    return value <= greatest_ && value >= least_ ? Datum::of(value) : convert_integer(value, arena);
  }
  Datum from_real(double value, Arena& arena) const;

 private:
  static constexpr EvalContext kUtc{};

  // Most integers are a few digits, which cannot overflow. Negative for any other text, and for other types.
  std::int64_t plain_integer(std::string_view text) const {
    if (greatest_ < 0 || text.empty() || text.size() > std::numeric_limits<std::int64_t>::digits10) return -1;
    std::int64_t number = 0;
    for (const char digit : text) {
      if (digit < '0' || digit > '9') return -1;
      number = number * 10 + (digit - '0');
    }
    return number <= greatest_ ? number : -1;
  }
  Datum check_and_convert(std::string_view bytes, Arena& arena) const;
  Datum convert_integer(std::int64_t value, Arena& arena) const;

  Type type_;
  const Codec* codec_;
  bool verbatim_;
  // Of an integer type. For any other, no number is between them.
  std::int64_t least_ = 0;
  std::int64_t greatest_ = -1;
};

// Collects a result's rows, value by value, into batches.
class ResultBuilder {
 public:
  struct Column {
    ValueReader reader;
    VectorBuilder values;
    bool binary = false;  // for a driver that has two formats
    Arena* storage = nullptr;

    Arena& arena() const { return *storage; }
  };

  // Forgets the last result. Its columns are then added one by one. The arguments must outlive the result.
  void reset(std::string_view source, const SourceQuery& query);
  void require_columns(std::size_t given) const;  // throws StalePlan when the query wants more
  // `read_as` may lack the typmod of `type`, when the source has applied it.
  void add_column(Type type, Type read_as, bool binary = false);

  std::vector<Column>& columns() { return columns_; }
  // `append(index, column)` appends one value, and returns its size at the source. This returns their sum.
  template <class Append>
  std::size_t append_row(Append append) {
    std::size_t bytes = 0;
    std::size_t index = 0;
    try {
      for (Column& column : columns_) {
        bytes += append(index, column);
        ++index;
      }
    } catch (const SqlError& error) {
      throw unreadable(index, error);
    }
    end_rows(1, bytes);
    return bytes;
  }
  // For a driver that appends to the columns itself.
  void end_rows(std::size_t rows, std::size_t bytes) {
    rows_ += rows;
    bytes_ += bytes;
  }
  SqlError unreadable(std::size_t column, const SqlError& cause) const;

  bool empty() const { return rows_ == 0; }
  bool full() const { return rows_ >= kBatchRows || bytes_ >= kBatchBytes; }

  std::optional<Batch> take();       // the rows so far
  std::optional<Batch> take_last();  // and lets go of all memory
  void clear() noexcept;

 private:
  static constexpr std::size_t kBatchBytes = std::size_t{2} << 20U;

  void find_storage(Column& column);

  std::string_view source_;
  const SourceQuery* query_ = nullptr;
  std::vector<Column> columns_;
  Arena unused_;  // stands in for the arena of a column whose values point to nothing
  std::size_t first_rows_ = 0;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace sluice
