#include "core/vector.h"

#include <algorithm>
#include <utility>

namespace sluice {

struct Vector::Storage {
  Buffer values;
  Buffer nulls;
  std::shared_ptr<Arena> arena;
  std::vector<std::shared_ptr<const Arena>> shared_arenas;
};

namespace {

template <class T>
bool gather_slots(const Vector& from, Selection rows, T* to) {
  bool has_gaps = false;
  for (const RowIndex row : rows) {
    has_gaps |= row == kNoRow;
    *to++ = row == kNoRow ? T{} : from.get<T>(row);
  }
  return has_gaps;
}

}  // namespace

Vector::Vector(Type type, std::size_t rows) : type_(type), size_(rows), storage_(std::make_shared<Storage>()) {
  if (rows == 0) return;
  storage_->values.resize(rows * slot_bytes(type));
  values_ = std::memset(storage_->values.data(), 0, storage_->values.size());
}

Vector Vector::constant(const Value& value, std::size_t rows) {
  Vector one(value.type(), 1);
  if (value.is_null()) {
    one.set_null(0);
  } else {
    one.set(0, one.wide() ? copy_into(one.arena(), value.type().physical(), value.datum()) : value.datum());
  }
  return one.repeated(0, rows);
}

std::uint8_t* Vector::add_nulls() {
  storage_->nulls.resize(storage_->values.size() / slot_bytes(type_));
  nulls_ = storage_->nulls.data<std::uint8_t>();
  std::fill_n(nulls_, storage_->nulls.size(), 0);
  return nulls_;
}

Arena& Vector::arena() {
  if (!storage_->arena) storage_->arena = std::make_shared<Arena>();
  return *storage_->arena;
}

void Vector::keep_alive(const Vector& other) {
  if (!other.storage_ || other.storage_ == storage_) return;
  auto& kept = storage_->shared_arenas;
  const auto keep = [&](const std::shared_ptr<const Arena>& arena) {
    if (arena && std::find(kept.begin(), kept.end(), arena) == kept.end()) kept.push_back(arena);
  };
  keep(other.storage_->arena);
  for (const auto& arena : other.storage_->shared_arenas) keep(arena);
}

Vector Vector::retyped(Type type) const {
  Vector same = *this;
  same.type_ = type;
  return same;
}

Vector Vector::slice(std::size_t first, std::size_t count) const {
  Vector part = *this;
  part.size_ = count;
  part.values_ = static_cast<char*>(values_) + (first & row_mask_) * slot_bytes(type_);
  if (nulls_ != nullptr) part.nulls_ += first & row_mask_;
  return part;
}

Vector Vector::repeated(std::size_t row, std::size_t rows) const {
  Vector same = slice(row, rows);
  same.row_mask_ = 0;
  if (!is_null(row)) same.nulls_ = nullptr;
  return same;
}

Vector Vector::gather(Selection rows) const {
  Vector result(type_, 0);
  if (rows.empty()) return result;
  result.size_ = rows.size();
  result.storage_->values.resize(rows.size() * slot_bytes(type_));
  result.values_ = result.storage_->values.data();
  const bool has_gaps = wide() ? gather_slots(*this, rows, result.values<Datum>())
                               : gather_slots(*this, rows, result.values<std::int64_t>());
  if (has_gaps || may_have_nulls()) {
    std::uint8_t* nulls = result.add_nulls();
    for (const RowIndex row : rows) *nulls++ = row == kNoRow || is_null(row) ? 1 : 0;
  }
  result.keep_alive(*this);
  return result;
}

Vector Vector::flattened() const { return is_constant() ? gather(std::vector<RowIndex>(size_, 0)) : *this; }

std::size_t Vector::footprint() const {
  if (!storage_) return 0;
  std::size_t bytes = storage_->values.size() + storage_->nulls.size();
  if (storage_->arena) bytes += storage_->arena->size();
  for (const auto& arena : storage_->shared_arenas) bytes += arena->size();
  return bytes;
}

VectorBuilder::VectorBuilder(Type type, std::size_t expected_rows) : vector_(type, 0) { reserve(expected_rows); }

void VectorBuilder::reserve(std::size_t rows) {
  if (rows <= capacity_) return;
  rows = std::max({rows, capacity_ * 2, std::size_t{4}});
  Vector::Storage& storage = *vector_.storage_;
  storage.values.resize(rows * slot_bytes(type()));
  vector_.values_ = storage.values.data();
  if (vector_.may_have_nulls()) {
    storage.nulls.resize(rows);
    vector_.nulls_ = storage.nulls.data<std::uint8_t>();
    std::fill(vector_.nulls_ + capacity_, vector_.nulls_ + rows, 0);
  }
  capacity_ = rows;
}

void VectorBuilder::append_null() {
  append_stored({});
  vector_.set_null(size() - 1);
}

void VectorBuilder::append_all(const Vector& from) {
  reserve(size() + from.size());
  if (vector_.wide() || from.may_have_nulls() || from.is_constant()) {
    for (std::size_t row = 0; row < from.size(); ++row) append_row(from, row);
    return;
  }
  std::copy_n(from.values<std::int64_t>(), from.size(), vector_.values<std::int64_t>() + size());
  vector_.size_ += from.size();
}

void VectorBuilder::append_rows(const Vector& from, Selection rows) {
  reserve(size() + rows.size());
  for (const RowIndex row : rows) append_row(from, row);
}

Vector VectorBuilder::finish() {
  capacity_ = 0;
  return std::exchange(vector_, Vector(type(), 0));
}

Batch Batch::slice(std::size_t first, std::size_t count) const {
  Batch part{{}, count};
  part.columns.reserve(columns.size());
  for (const Vector& column : columns) part.columns.push_back(column.slice(first, count));
  return part;
}

Batch Batch::gather(Selection selection) const {
  Batch part{{}, selection.size()};
  part.columns.reserve(columns.size());
  for (const Vector& column : columns) part.columns.push_back(column.gather(selection));
  return part;
}

std::size_t Batch::footprint() const {
  std::size_t bytes = 0;
  for (const Vector& column : columns) bytes += column.footprint();
  return bytes;
}

}  // namespace sluice
