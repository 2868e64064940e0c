#include "core/column_bytes.h"

#include <cstring>
#include <span>
#include <utility>
#include <vector>

// A column is a byte that says whether NULL flags follow, the flags, and the values. Strings are their lengths and then
// their bytes; numerics are their slots and then the limbs of the long ones.

namespace sluice {
namespace {

void put(std::string& out, const void* data, std::size_t bytes) { out.append(static_cast<const char*>(data), bytes); }

void write_strings(const Vector& column, std::size_t rows, std::string& out) {
  const auto* strings = column.values<std::string_view>();
  std::vector<std::uint32_t> lengths(rows);
  std::size_t total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    lengths[row] = column.is_null(row) ? 0 : static_cast<std::uint32_t>(strings[row].size());
    total += lengths[row];
  }
  put(out, lengths.data(), rows * sizeof(std::uint32_t));
  out.resize(out.size() + total);
  char* place = out.data() + out.size() - total;
  for (std::size_t row = 0; row < rows; ++row) place += strings[row].copy(place, lengths[row]);
}

class ColumnReader {
 public:
  ColumnReader(const char* data, std::size_t rows) : next_(data), rows_(rows) {}

  Vector read(Type type) {
    Vector column(type, rows_);
    if (*take(1) != 0) read_nulls(column);
    if (rows_ == 0) return column;
    if (type.physical() == Physical::Bytes) {
      read_strings(column);
    } else {
      copy(column.values<char>(), rows_ * slot_bytes(type));
      if (type.physical() == Physical::Numeric) read_limbs(column);
    }
    return column;
  }

  const char* position() const { return next_; }

 private:
  const char* take(std::size_t bytes) { return std::exchange(next_, next_ + bytes); }
  void copy(void* to, std::size_t bytes) { std::memcpy(to, take(bytes), bytes); }

  void read_nulls(Vector& column) {
    const char* flags = take(rows_);
    for (std::size_t row = 0; row < rows_; ++row) {
      if (flags[row] != 0) column.set_null(row);
    }
  }

  void read_strings(Vector& column) {
    std::vector<std::uint32_t> lengths(rows_);
    copy(lengths.data(), rows_ * sizeof(std::uint32_t));
    std::size_t total = 0;
    for (const std::uint32_t length : lengths) total += length;
    const char* bytes = column.arena().store({take(total), total}).data();
    auto* strings = column.values<std::string_view>();
    for (const std::uint32_t length : lengths) *strings++ = {std::exchange(bytes, bytes + length), length};
  }

  void read_limbs(Vector& column) {
    for (NumericValue& number : std::span(column.values<NumericValue>(), rows_)) {
      if (number.kind != NumericValue::Kind::Big) continue;
      const std::size_t bytes = number.limb_bytes();
      void* limbs = column.arena().allocate_aligned(bytes);
      copy(limbs, bytes);
      number.limbs = static_cast<const std::uint64_t*>(limbs);
    }
  }

  const char* next_;
  std::size_t rows_;
};

}  // namespace

void write_column(const Vector& column, std::size_t rows, std::string& out) {
  out.push_back(column.may_have_nulls() ? 1 : 0);
  if (column.may_have_nulls()) put(out, column.nulls(), rows);
  if (column.type().physical() == Physical::Bytes) return write_strings(column, rows, out);
  put(out, column.values<char>(), rows * slot_bytes(column.type()));
  if (column.type().physical() != Physical::Numeric) return;
  for (const NumericValue& number : std::span(column.values<NumericValue>(), rows)) {
    if (number.kind == NumericValue::Kind::Big) put(out, number.limbs, number.limb_bytes());
  }
}

Vector read_column(const char*& data, Type type, std::size_t rows) {
  ColumnReader reader(data, rows);
  Vector column = reader.read(type);
  data = reader.position();
  return column;
}

}  // namespace sluice
