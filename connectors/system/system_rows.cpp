#include "connectors/system/system_rows.h"

#include <utility>

#include "core/codec.h"
#include "core/error.h"

namespace sluice {

void Cell::append_to(VectorBuilder& column) const {
  const Type type = column.type();
  if (const auto* integer = std::get_if<std::int64_t>(&value_)) {
    if (type.physical() == Physical::Int) return column.append(Datum::of(*integer));
    return Cell(std::to_string(*integer)).append_to(column);
  }
  if (const auto* real = std::get_if<double>(&value_)) {
    if (is_float(type))
      return column.append(Datum::of(type.is(TypeId::Float4) ? double{static_cast<float>(*real)} : *real));
    return Cell(fmt::format("{}", *real)).append_to(column);
  }
  if (const auto* text = std::get_if<std::string_view>(&value_)) {
    if (is_string(type) || type.is(TypeId::NodeTree)) return column.append(Datum::of(*text));
    return column.append(codec_for(type).read_text(*text, type, {}, column.arena()));
  }
  if (const auto* letter = std::get_if<char>(&value_)) return column.append(Datum::of(std::string_view(letter, 1)));
  if (const auto* value = std::get_if<const Value*>(&value_)) return column.append(**value);
  column.append_null();
}

SystemRows::SystemRows(const Table& table, const std::vector<Value>& defaults)
    : table_(table), defaults_(defaults), all_default_(table.columns.size()) {
  for (const TableColumn& column : table.columns) builders_.emplace_back(column.type);
}

void SystemRows::add(std::initializer_list<NamedCell> cells) {
  if (rows_ == kBatchRows) flush();
  ++rows_;
  set(cells);
}

void SystemRows::set(std::initializer_list<NamedCell> cells) {
  for (const NamedCell& given : cells) {
    const std::size_t column = position_of(given.column);
    fill_up(column, rows_ - 1);
    given.cell.append_to(builders_[column]);
  }
}

std::vector<Batch> SystemRows::finish() {
  if (rows_ > 0) flush();
  return std::move(batches_);
}

// Every row names its columns with the same literals, so their addresses are remembered.
std::size_t SystemRows::position_of(std::string_view column) {
  for (const auto& [literal, position] : positions_) {
    if (literal == column.data()) return position;
  }
  const std::optional<int> position = table_.position_of(column);
  if (!position) throw SqlError(SqlState::InternalError, "{} has no column {}", table_.name, column);
  return positions_.emplace_back(column.data(), *position).second;
}

void SystemRows::fill_up(std::size_t column, std::size_t rows) {
  while (builders_[column].size() < rows) builders_[column].append(defaults_[column]);
}

void SystemRows::flush() {
  Batch batch{.columns = {}, .rows = rows_};
  for (std::size_t column = 0; column < builders_.size(); ++column) {
    if (builders_[column].size() > 0) {
      fill_up(column, rows_);
      batch.columns.push_back(builders_[column].finish());
      continue;
    }
    Vector& shared = all_default_[column];
    if (shared.size() != rows_) shared = Vector::constant(defaults_[column], rows_).flattened();
    batch.columns.push_back(shared);
  }
  batches_.push_back(std::move(batch));
  rows_ = 0;
}

}  // namespace sluice
