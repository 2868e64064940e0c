#include "connectors/files/record_reader.h"

#include <algorithm>

#include "core/text/utf8.h"

namespace sluice::files {

Cell& RecordReader::cell_named(std::string_view name) {
  // Most records have their names in the order of the last.
  if (expected_ < names_.size() && names_[expected_] == name) return cells_[expected_++];
  if (const auto found = positions_.find(name); found != positions_.end()) {
    expected_ = found->second;
    return cells_[expected_++];
  }
  if (!is_valid_utf8(name)) throw error(kEncodingHint, SqlState::CharacterNotInRepertoire);
  if (names_.size() == kMaxColumns) {
    throw error(fmt::format("there are more than {} columns", kMaxColumns), SqlState::TooManyColumns);
  }
  positions_.emplace(name, names_.size());
  names_.emplace_back(name);
  expected_ = names_.size();
  return cells_.emplace_back();
}

void RecordReader::clear_cells() {
  std::fill(cells_.begin(), cells_.end(), Cell());
  if (scratch_.size() > 0) scratch_ = {};
  expected_ = 0;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMostBytes = 40;
  return quoted(clip_to_bytes(text.substr(0, text.find_first_of("\r\n")), kMostBytes));
}

std::unique_ptr<RecordReader> open_records(const DataFile& file, const Options& options, Cancellation& cancellation) {
  if (file.format == Format::Delimited) return open_delimited(file, options, cancellation);
  return (file.format == Format::Json ? open_json : open_xml)(file, options, cancellation);
}

}  // namespace sluice::files
