#include "gateway/writes/seen_keys.h"

#include <algorithm>
#include <utility>

#include "core/compare.h"

namespace sluice {

SeenKeys::SeenKeys(const std::vector<std::vector<std::size_t>>& keys, std::shared_ptr<MemoryAccount> memory)
    : places_(keys), memory_(std::move(memory)), keys_(keys.size()) {}

void SeenKeys::look_at(const Batch& rows) {
  const MemoryScope scope(memory_);
  charge_.set(bytes_);
  rows_ = rows;
  for (std::size_t key = 0; key < keys_.size(); ++key) {
    keys_[key].hashes.assign(rows.rows, 0);
    for (const std::size_t place : places_[key]) mix_hashes(rows.columns[place], keys_[key].hashes);
  }
}

// Empty when one is NULL.
std::vector<Value> SeenKeys::values_of(std::size_t key, std::size_t row) const {
  std::vector<Value> values;
  for (const std::size_t place : places_[key]) {
    if (rows_.columns[place].is_null(row)) return {};
    values.push_back(rows_.columns[place].value(row));
  }
  return values;
}

bool SeenKeys::has(std::size_t row) const {
  const auto equal = [](const Value& left, const Value& right) { return compare(left, right) == 0; };
  for (std::size_t key = 0; key < keys_.size(); ++key) {
    for (auto [entry, end] = keys_[key].seen.equal_range(keys_[key].hashes[row]); entry != end; ++entry) {
      const std::vector<Value> values = values_of(key, row);
      if (std::equal(values.begin(), values.end(), entry->second.begin(), entry->second.end(), equal)) return true;
    }
  }
  return false;
}

void SeenKeys::add(std::size_t row) {
  constexpr std::size_t kEntryBytes = 64;
  for (std::size_t key = 0; key < keys_.size(); ++key) {
    std::vector<Value> values = values_of(key, row);
    if (values.empty()) continue;
    for (const Value& value : values)
      bytes_ += sizeof value + (value.type().physical() == Physical::Bytes ? value.as<std::string_view>().size() : 0);
    bytes_ += kEntryBytes;
    keys_[key].seen.emplace(keys_[key].hashes[row], std::move(values));
  }
}

}  // namespace sluice
