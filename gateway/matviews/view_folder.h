#pragma once

#include <memory>
#include <set>
#include <string>

#include "gateway/matviews/row_file.h"

namespace sluice {

// Where the rows of materialised views lie: a private folder within the state folder, with one file for each view.
// Without a state folder the files have no names, and go with the process.
class ViewFolder {
 public:
  explicit ViewFolder(const std::string& state);  // deletes what a crash left half written

  std::shared_ptr<const RowFile> load(Oid view) const;  // null when there is none; throws for one that is unreadable
  std::unique_ptr<RowFileWriter> start_writing(const Table& view) const;
  void keep(RowFileWriter& finished, Oid view) const;
  void remove(Oid view) const;
  void remove_all_but(const std::set<Oid>& views) const;

 private:
  std::string path_of(Oid view) const;
  void remove_files(const std::set<std::string>& kept, std::string_view prefix) const;

  std::string folder_;  // empty without a state folder
};

}  // namespace sluice
