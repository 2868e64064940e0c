#include "gateway/matviews/view_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>

#include "core/error.h"

namespace sluice {

namespace fs = std::filesystem;

ViewFolder::ViewFolder(const std::string& state) : folder_(state.empty() ? "" : state + "/matviews") {
  remove_files({}, OpenFile::kUniquePrefix);
}

std::string ViewFolder::path_of(Oid view) const { return fmt::format("{}/view-{}.rows", folder_, view); }

std::shared_ptr<const RowFile> ViewFolder::load(Oid view) const {
  if (std::error_code ignored; folder_.empty() || !fs::exists(path_of(view), ignored)) return nullptr;
  return std::make_shared<const RowFile>(OpenFile(path_of(view), O_RDONLY, "the file of a materialized view"));
}

std::unique_ptr<RowFileWriter> ViewFolder::start_writing(const Table& view) const {
  if (folder_.empty()) return std::make_unique<RowFileWriter>(fs::temp_directory_path(), view);
  mkdir(folder_.c_str(), S_IRWXU);  // a failure shows when the file is made
  return std::make_unique<RowFileWriter>(folder_, view);
}

void ViewFolder::keep(RowFileWriter& finished, Oid view) const {
  if (!folder_.empty()) finished.put_in_place(path_of(view));
}

void ViewFolder::remove(Oid view) const {
  if (std::error_code failure; !folder_.empty() && !fs::remove(path_of(view), failure) && failure) {
    throw SqlError(SqlState::IoError, "could not delete the file of a materialized view: {}", failure.message());
  }
}

void ViewFolder::remove_all_but(const std::set<Oid>& views) const {
  std::set<std::string> kept;
  for (const Oid view : views) kept.insert(path_of(view));
  remove_files(kept, "view-");
}

void ViewFolder::remove_files(const std::set<std::string>& kept, std::string_view prefix) const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (entry.path().filename().string().starts_with(prefix) && !kept.contains(entry.path())) {
      fs::remove(entry.path(), ignored);
    }
  }
}

}  // namespace sluice
