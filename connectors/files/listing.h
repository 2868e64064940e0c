#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/cancellation.h"

namespace sluice::files {

enum class Format : std::uint8_t { Delimited, Json, Xml };

struct DataFile {
  std::string path;  // with no links in it
  std::string name;  // within the source's folder, for messages
  Format format;
  bool compressed;
  std::uint64_t inode;
  std::uint64_t size;
  std::int64_t modified;
  std::map<std::string, std::optional<std::string>> partition;  // from key=value folders; nullopt is NULL

  bool operator==(const DataFile&) const = default;
};

using FileList = std::vector<DataFile>;  // in the order of their names

// A table for each file of `root`, and one for all the files under each of its folders. `root` has no links in it, and
// may be a file itself. Links that lead out of it are left out. With `only`, other tables may be missing.
std::map<std::string, FileList> list_tables(const std::filesystem::path& root, Cancellation& cancellation,
                                            const std::string* only = nullptr);

}  // namespace sluice::files
