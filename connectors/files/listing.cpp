#include "connectors/files/listing.h"

#include <sys/stat.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/text/ascii.h"
#include "core/text/characters.h"
#include "core/text/utf8.h"

namespace sluice::files {
namespace {

namespace fs = std::filesystem;

constexpr std::pair<std::string_view, Format> kExtensions[] = {
    {".csv", Format::Delimited}, {".tsv", Format::Delimited}, {".json", Format::Json},
    {".jsonl", Format::Json},    {".ndjson", Format::Json},   {".xml", Format::Xml},
};

std::string extension_of(const fs::path& path) { return ascii_lower(path.extension().string()); }
fs::path without_gz(const fs::path& path) { return extension_of(path) == ".gz" ? path.stem() : path.filename(); }

// Such as .git, Spark's _SUCCESS and Excel's lock files.
bool is_ignored(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name.starts_with('_') || name.starts_with("~$") || !is_valid_utf8(name);
}

std::optional<std::string> partition_value(std::string_view text) {
  if (text.empty() || text == "__HIVE_DEFAULT_PARTITION__") return std::nullopt;
  std::string value;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool escaped = text[i] == '%' && i + 2 < text.size() &&
                         std::min(hex_digit_value(text[i + 1]), hex_digit_value(text[i + 2])) >= 0;
    value += escaped ? static_cast<char>(hex_digit_value(text[i + 1]) * 16 + hex_digit_value(text[i + 2])) : text[i];
    if (escaped) i += 2;
  }
  return is_valid_utf8(value) ? value : std::string(text);
}

class Lister {
 public:
  Lister(fs::path folder, Cancellation& cancellation) : folder_(std::move(folder)), cancellation_(cancellation) {}

  void add(const fs::directory_entry& entry, FileList& files) const {
    cancellation_.check();
    if (entry.is_symlink() || !entry.is_directory()) {
      if (std::optional<DataFile> file = describe(entry)) files.push_back(std::move(*file));
      return;
    }
    for (const fs::directory_entry& child : fs::directory_iterator(entry)) {
      if (!is_ignored(child)) add(child, files);
    }
  }

 private:
  std::optional<DataFile> describe(const fs::directory_entry& entry) const {
    const std::string extension = extension_of(without_gz(entry));
    const auto* known = std::find_if(std::begin(kExtensions), std::end(kExtensions),
                                     [&](const auto& pair) { return pair.first == extension; });
    std::error_code broken_link;
    const fs::path target = entry.is_symlink() ? fs::canonical(entry, broken_link) : entry.path();
    struct stat status {};
    if (known == std::end(kExtensions) || broken_link || *target.lexically_relative(folder_).begin() == ".." ||
        lstat(target.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
      return std::nullopt;
    }
    const fs::path name = entry.path().lexically_relative(folder_);
    DataFile file{target,
                  name,
                  known->second,
                  extension_of(entry) == ".gz",
                  status.st_ino,
                  static_cast<std::uint64_t>(status.st_size),
                  status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
                  {}};
    for (const fs::path& step : name.parent_path()) {
      const std::string& text = step.native();
      const std::size_t equals = text.find('=');
      if (equals != 0 && equals != std::string::npos)
        file.partition[text.substr(0, equals)] = partition_value(text.substr(equals + 1));
    }
    return file;
  }

  fs::path folder_;
  Cancellation& cancellation_;
};

}  // namespace

std::map<std::string, FileList> list_tables(const fs::path& root, Cancellation& cancellation, const std::string* only) {
  const bool is_folder = fs::is_directory(root);
  const Lister lister(is_folder ? root : root.parent_path(), cancellation);
  std::vector<fs::directory_entry> entries;
  if (!is_folder) entries.emplace_back(root);
  if (is_folder)
    std::copy_if(fs::directory_iterator(root), {}, std::back_inserter(entries),
                 [](const auto& entry) { return !is_ignored(entry); });
  // Folders first, then files by name: that is who keeps a name that several would have.
  std::sort(entries.begin(), entries.end(), [](const auto& left, const auto& right) {
    return std::pair(!left.is_directory(), left.path()) < std::pair(!right.is_directory(), right.path());
  });
  std::map<std::string, FileList> tables;
  for (const fs::directory_entry& entry : entries) {
    const std::string full_name = entry.path().filename();
    const bool is_partition = entry.is_directory() && full_name.find('=') != std::string::npos;
    std::string name = entry.is_directory() ? full_name : without_gz(entry).stem().string();
    if (is_partition) name = root.filename();
    if (only != nullptr && !only->starts_with(name)) continue;
    if (!is_partition && tables.contains(name)) name = full_name;
    lister.add(entry, tables[name]);
    if (tables[name].empty()) tables.erase(name);
  }
  for (auto& table : tables) {
    std::sort(table.second.begin(), table.second.end(),
              [](const DataFile& left, const DataFile& right) { return left.name < right.name; });
  }
  return tables;
}

}  // namespace sluice::files
