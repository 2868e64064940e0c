#pragma once

#include <map>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/name_resolver.h"
#include "connectors/state_store.h"

namespace sluice {

// The columns of materialised views, in the state file. Their rows can then be read after a restart even if a source
// has meanwhile lost what they came from.
class KeptColumns {
 public:
  explicit KeptColumns(StateStore& store) : store_(store), records_(store.load("", kKind)) {}

  // None when they are not known.
  std::vector<TableColumn> of(const Table& view, const NameResolver& names) const;
  void keep(const Catalog& catalog);  // a failure is made up for by the next call

 private:
  static constexpr std::string_view kKind = "view_columns";

  StateStore& store_;
  std::vector<std::string> records_;
};

}  // namespace sluice
