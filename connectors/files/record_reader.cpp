#include "connectors/files/record_reader.h"

#include <algorithm>

#include "core/text/utf8.h"

namespace sluice::files {

Cell& RecordReader::cell_named(std::string_view name) {
  if (const auto found = positions_.find(name); found != positions_.end()) return cells_[found->second];
  if (!is_valid_utf8(name)) throw error(kEncodingHint, SqlState::CharacterNotInRepertoire);
  if (names_.size() == kMaxColumns) {
    throw error(fmt::format("there are more than {} columns", kMaxColumns), SqlState::TooManyColumns);
  }
  positions_.emplace(name, names_.size());
  names_.emplace_back(name);
  return cells_.emplace_back();
}

void RecordReader::clear_cells() {
  std::fill(cells_.begin(), cells_.end(), Cell());
  scratch_ = {};
}

std::unique_ptr<RecordReader> open_records(const DataFile& file, const Options& options, Cancellation& cancellation) {
  if (file.format == Format::Delimited) return open_delimited(file, options, cancellation);
  return (file.format == Format::Json ? open_json : open_xml)(file, options, cancellation);
}

}  // namespace sluice::files
