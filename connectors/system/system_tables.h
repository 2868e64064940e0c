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
#include "connectors/system/relation_definitions.h"
#include "connectors/system/system_rows.h"

namespace sluice {

class SessionInfo;

// The relations of pg_catalog, information_schema and sys, and the rows that were built for them. One per process.
class SystemTables {
 public:
  // Called for each scan, with the session that reads.
  using LiveRows = std::function<void(SystemRows& rows, SessionInfo& session)>;

  struct Relation {
    TablePtr table;
    char kind;  // relkind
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

  // What `build` gives, kept until a later catalog is seen. `key` is unique among those of one `owner`.
  using Shared = std::shared_ptr<const void>;
  Shared cached(std::uint64_t catalog_version, const Shared& owner, const std::string& key,
                const std::function<Shared()>& build);

 private:
  void add(Schema& schema, const RelationDefinition& definition);

  std::deque<Schema> schemas_;
  std::unordered_map<Oid, Relation> relations_;

  std::mutex mutex_;
  std::uint64_t cached_version_ = 0;
  std::map<std::pair<Shared, std::string>, Shared> cache_;
};

}  // namespace sluice
