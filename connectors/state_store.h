#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;

namespace sluice {

// What outlives the process: one SQLite file in the state folder, which holds lists of records. Thread-safe.
class StateStore {
 public:
  // Makes the folder if need be. With an empty one, nothing is kept. Throws when the file cannot be used.
  explicit StateStore(const std::string& folder);

  bool keeps_anything() const { return database_ != nullptr; }
  std::vector<std::string> load(std::string_view source, std::string_view kind);
  // Replaces the list, wholly or not at all.
  void save(std::string_view source, std::string_view kind, std::span<const std::string> records);

 private:
  void check(int status) const;
  void run(const char* sql) const;

  std::string path_;
  std::mutex mutex_;
  std::shared_ptr<sqlite3> database_;
};

}  // namespace sluice
