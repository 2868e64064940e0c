#pragma once

#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace sluice {

// A connection's prepared statements, by their SQL. The one that was used longest ago makes room.
template <class Statement>
class StatementCache {
 public:
  static bool admits(std::string_view sql) { return sql.size() <= kMaxSqlBytes; }

  Statement* find(std::string_view sql) {
    const auto found = by_sql_.find(sql);
    if (found == by_sql_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->second;
  }

  // `sql` is not in the cache, and make_room() was called.
  Statement& insert(std::string sql, Statement statement) {
    entries_.emplace_front(std::move(sql), std::move(statement));
    by_sql_.emplace(entries_.front().first, entries_.begin());
    return entries_.front().second;
  }

  std::optional<Statement> make_room() {
    return entries_.size() < kCapacity ? std::nullopt : std::optional(remove(std::prev(entries_.end())));
  }
  Statement remove_latest() { return remove(entries_.begin()); }

 private:
  static constexpr std::size_t kCapacity = 100;
  static constexpr std::size_t kMaxSqlBytes = 16384;
  using Entries = std::list<std::pair<std::string, Statement>>;

  Statement remove(typename Entries::iterator entry) {
    Statement removed = std::move(entry->second);
    by_sql_.erase(entry->first);
    entries_.erase(entry);
    return removed;
  }

  Entries entries_;
  std::unordered_map<std::string_view, typename Entries::iterator> by_sql_;
};

}  // namespace sluice
