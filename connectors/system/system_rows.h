#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "catalog/table.h"
#include "core/vector.h"

namespace sluice {

// A value for a column of a system table. Text is read by the column's input function unless the column is a string.
class Cell {
 public:
  // NOLINTBEGIN(google-explicit-constructor): rows are written as lists of plain values
  Cell(std::nullopt_t /*null*/) {}
  template <std::integral Integer>
  Cell(Integer value) : value_(static_cast<std::int64_t>(value)) {}
  Cell(char value) : value_(value) {}
  Cell(double value) : value_(value) {}
  Cell(std::string_view value) : value_(value) {}
  Cell(const std::string& value) : value_(std::string_view(value)) {}
  Cell(const char* value) : value_(std::string_view(value)) {}
  Cell(const Value& value) : value_(&value) {}
  template <class T>
  Cell(const std::optional<T>& value) : Cell(value ? Cell(*value) : Cell(std::nullopt)) {}
  // NOLINTEND(google-explicit-constructor)

  void append_to(VectorBuilder& column) const;

 private:
  std::variant<std::monostate, std::int64_t, char, double, std::string_view, const Value*> value_;
};

inline Cell null_if_empty(std::string_view text) { return text.empty() ? Cell(std::nullopt) : Cell(text); }

// Collects the rows of a system table as batches of columns.
class SystemRows {
 public:
  struct NamedCell {
    std::string_view column;  // a literal
    Cell cell;
  };

  // `defaults` has one value per column. Both outlive this object.
  SystemRows(const Table& table, const std::vector<Value>& defaults);

  // Starts a row. A column that is not given takes its default.
  void add(std::initializer_list<NamedCell> cells);
  // Gives more columns of the last row.
  void set(std::initializer_list<NamedCell> cells);

  std::size_t size() const { return batches_.size() * kBatchRows + rows_; }
  std::vector<Batch> finish();

 private:
  std::size_t position_of(std::string_view column);
  void fill_up(std::size_t column, std::size_t rows);
  void flush();

  const Table& table_;
  const std::vector<Value>& defaults_;
  std::vector<VectorBuilder> builders_;
  std::vector<Vector> all_default_;  // by column; shared by the batches in which it is never given
  std::vector<std::pair<const char*, std::size_t>> positions_;
  std::size_t rows_ = 0;
  std::vector<Batch> batches_;
};

}  // namespace sluice
