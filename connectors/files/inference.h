#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/files/record_reader.h"

namespace sluice::files {

struct FileColumn {
  std::string name;
  Type type;
  Conventions conventions;
  bool is_partition = false;
  double width = 0;
  std::optional<double> distinct = std::nullopt;
};

// What a sample of a table's files shows.
struct TableShape {
  std::vector<FileColumn> columns;
  double rows = 0;      // an estimate, unless the sample was everything
  std::string problem;  // what cut the sample short; a scan meets it too

  const FileColumn* find(std::string_view name) const;
};

TableShape infer_shape(const FileList& files, const Options& options, Cancellation& cancellation);

}  // namespace sluice::files
