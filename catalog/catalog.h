#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "catalog/table.h"

namespace sluice {

struct Config;  // catalog/config.h

struct Schema {
  Oid oid = 0;
  std::string name;
  std::shared_ptr<const Source> source;  // null for one that the gateway defines
  std::map<std::string, TablePtr, std::less<>> tables;
  std::vector<Type> types;  // enums and carried types
  // Why its tables are unknown, when the source has never been reached. Looking for a table in it gives this error.
  std::string load_error;
  // False for another database on a source's server: with no search_path set, a bare name is not looked up in it.
  bool searched_by_default = true;
  std::string owner = {};  // empty for a source's
  std::string comment = {};
};

// The schemas of all sources at one moment. Immutable once published.
class Catalog {
 public:
  Catalog(std::uint64_t version, std::vector<std::shared_ptr<const Schema>> schemas,
          std::shared_ptr<const Config> config = nullptr);

  std::uint64_t version() const { return version_; }  // changes with any definition or statistic
  const std::vector<std::shared_ptr<const Schema>>& schemas() const { return schemas_; }
  // The configuration that it was made from, so that a statement sees grants, views and policies of one moment.
  const std::shared_ptr<const Config>& config() const { return config_; }
  const Schema* find_schema(std::string_view name) const;
  TablePtr find_table(Oid oid) const;

 private:
  std::uint64_t version_;
  std::vector<std::shared_ptr<const Schema>> schemas_;
  std::shared_ptr<const Config> config_;
  std::unordered_map<Oid, TablePtr> tables_by_oid_;
};

}  // namespace sluice
