#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/value.h"

namespace sluice {

// Rows per batch that producers aim for. Consumers take any number.
inline constexpr std::size_t kBatchRows = 2048;

using RowIndex = std::uint32_t;
using Selection = std::span<const RowIndex>;
// In a Selection given to gather(), stands for a NULL.
inline constexpr RowIndex kNoRow = ~RowIndex{0};

// The bytes that one value takes in a Vector, without what it points to.
constexpr std::size_t slot_bytes(Type type) {
  return type.physical() > Physical::Float ? sizeof(Datum) : sizeof(std::int64_t);
}

// One column of values. Copies share storage, so a Vector is written only by whoever made it, before handing it on.
// The slot of a NULL holds zero bits or a valid value.
class Vector {
 public:
  Vector() = default;
  Vector(Type type, std::size_t rows);  // zeroed, with no NULLs
  // One stored value that stands for every row. Only function arguments and results may be constant, never a column
  // of a Batch.
  static Vector constant(const Value& value, std::size_t rows);

  Type type() const { return type_; }
  std::size_t size() const { return size_; }
  bool is_constant() const { return row_mask_ == 0; }

  bool may_have_nulls() const { return nulls_ != nullptr; }
  bool is_null(std::size_t row) const { return nulls_ != nullptr && nulls_[row & row_mask_] != 0; }
  template <class T>
  T get(std::size_t row) const {
    return static_cast<const T*>(values_)[row & row_mask_];
  }
  Datum datum(std::size_t row) const { return wide() ? get<Datum>(row) : Datum::of(get<std::int64_t>(row)); }
  Value value(std::size_t row) const { return is_null(row) ? Value::null(type_) : Value(type_, datum(row)); }
  // The raw arrays, which hold one entry when the vector is constant. nulls() is null when there are none.
  template <class T>
  T* values() const {
    return static_cast<T*>(values_);
  }
  const std::uint8_t* nulls() const { return nulls_; }

  // What `datum` points to must be in arena(), in a vector given to keep_alive(), or static.
  void set(std::size_t row, Datum datum) {
    if (wide()) {
      values<Datum>()[row] = datum;
    } else {
      values<std::int64_t>()[row] = datum.as<std::int64_t>();
    }
  }
  void set_null(std::size_t row) { (nulls_ != nullptr ? nulls_ : add_nulls())[row] = 1; }
  Arena& arena();
  void keep_alive(const Vector& other);

  // These share what the values point to with this vector.
  Vector retyped(Type type) const;  // of the same Physical
  Vector slice(std::size_t first, std::size_t count) const;
  Vector gather(Selection rows) const;
  Vector flattened() const;                                  // not constant
  Vector repeated(std::size_t row, std::size_t rows) const;  // constant

  // The bytes that this vector keeps alive.
  std::size_t footprint() const;

 private:
  friend class VectorBuilder;
  struct Storage;

  bool wide() const { return slot_bytes(type_) == sizeof(Datum); }
  std::uint8_t* add_nulls();

  Type type_;
  std::size_t size_ = 0;
  std::size_t row_mask_ = ~std::size_t{0};
  void* values_ = nullptr;
  std::uint8_t* nulls_ = nullptr;
  std::shared_ptr<Storage> storage_;
};

// Makes a Vector whose length is not known beforehand, and that shares nothing with its inputs.
class VectorBuilder {
 public:
  explicit VectorBuilder(Type type, std::size_t expected_rows = 0);

  Type type() const { return vector_.type(); }
  std::size_t size() const { return vector_.size(); }
  Arena& arena() { return vector_.arena(); }

  // What `datum` points to is already in arena().
  void append_stored(Datum datum) {
    if (vector_.size_ == capacity_) reserve(capacity_ + 1);
    vector_.set(vector_.size_++, datum);
  }
  void append(Datum datum) { append_stored(vector_.wide() ? copy_into(arena(), type().physical(), datum) : datum); }
  void append(const Value& value) { value.is_null() ? append_null() : append(value.datum()); }
  void append_null();
  void append_row(const Vector& from, std::size_t row) { from.is_null(row) ? append_null() : append(from.datum(row)); }
  void append_all(const Vector& from);
  void append_rows(const Vector& from, Selection rows);

  // The rows so far; valid until the next append.
  const Vector& view() const { return vector_; }
  // Leaves the builder empty and usable.
  Vector finish();

 private:
  void reserve(std::size_t rows);

  Vector vector_;
  std::size_t capacity_ = 0;
};

// Rows, column by column. There may be rows and no columns.
struct Batch {
  std::vector<Vector> columns;
  std::size_t rows = 0;

  Batch slice(std::size_t first, std::size_t count) const;
  Batch gather(Selection selection) const;
  std::size_t footprint() const;
};

}  // namespace sluice
