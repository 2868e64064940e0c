#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/user.h"
#include "connectors/system/system_rows.h"

namespace sluice {

class SessionInfo;

// The relations of pg_catalog, information_schema and sys, and the rows that were built for them. One per process.
class SystemTables {
 public:
  // Called for each scan, with the session that reads.
  using LiveRows = std::function<void(SystemRows& rows, SessionInfo& session)>;
  using Rows = std::shared_ptr<const std::vector<Batch>>;

  struct Relation {
    TablePtr table;
    std::vector<Value> defaults;
    LiveRows live_rows;
  };

  SystemTables();

  // These two are called before any session starts.
  // Adds a view to sys. `columns` is like "name text, rows int8, schemas text[]", by pg_type.typname.
  void define(std::string_view name, std::string_view columns, LiveRows rows);
  // Supplies the rows of a relation of pg_catalog, such as pg_stat_activity.
  void provide(std::string_view name, LiveRows rows);

  // The rest is thread-safe.
  const std::deque<Schema>& schemas() const { return schemas_; }
  const Schema* find_schema(std::string_view name) const;
  const Relation* find(Oid oid) const;

  // What `build` gives, kept for as long as the catalog's version and `owner` stay the same.
  Rows cached(std::uint64_t catalog_version, const std::shared_ptr<const void>& owner, const std::string& key,
              const std::function<std::vector<Batch>()>& build);

 private:
  struct CacheEntry {
    std::shared_ptr<const void> owner;
    Rows rows;
  };

  void add(Schema& schema, Oid oid, std::string_view name, bool is_view, std::string_view columns);

  std::deque<Schema> schemas_;
  std::unordered_map<Oid, Relation> relations_;

  std::mutex mutex_;
  std::uint64_t cached_version_ = 0;
  std::map<std::string, CacheEntry> cache_;
};

}  // namespace sluice
