#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "connectors/files/inference.h"
#include "pushdown/source_query.h"

// A table is a list of pages: a few megabytes of one file each, or a whole file that cannot be entered in the middle.
// A query of the "files" dialect computes and filters on partition columns alone, and only selects the others.
// So SQLite, given one row per page, can tell which pages it needs.

namespace sluice::files {

std::uint64_t count_pages(const DataFile& file);

// The records of a file that start from `first` up to `end`.
struct Piece {
  const DataFile* file;
  std::uint64_t first;
  std::uint64_t end;
  std::vector<Value> constants;  // by column of the query; for one that the file holds, it means nothing
};

// The table that a query reads, if any.
std::optional<std::string> table_of(std::string_view sql);

// The name of a column that the query wants from the files, or none for what it computes.
std::optional<std::string_view> stored_name(const SourceColumn& column, const std::string& table);

std::vector<Piece> select_pieces(const SourceQuery& query, const std::string& table, const FileList& files,
                                 const TableShape& shape);

}  // namespace sluice::files
