#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/row_stream.h"
#include "sql/bound_query.h"

namespace sluice {

class CachedQuery;

using ResultColumns = std::shared_ptr<const std::vector<ResultColumn>>;

// What a statement gives.
struct Outcome {
  std::string tag;
  ResultColumns columns = nullptr;  // null when it returns no rows
  std::unique_ptr<RowStream> rows = nullptr;
  bool counts_rows = false;  // the number of rows sent follows the tag
};

ResultColumns columns_of(const std::shared_ptr<const CachedQuery>& query);
ResultColumns named_columns(std::initializer_list<std::string_view> names, Type type = types::Text);
// `cells` holds one row after another.
Outcome text_outcome(std::string tag, ResultColumns columns, std::span<const std::string> cells);

}  // namespace sluice
