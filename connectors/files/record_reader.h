#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/files/input.h"
#include "connectors/files/options.h"

namespace sluice::files {

struct Cell {
  enum class Kind : std::uint8_t {
    Null,
    Untyped,  // text that may spell anything
    String,   // JSON's, which is never a number
    Literal,  // a JSON number, true or false
    Json,     // an array or an object
  };

  std::string_view text;
  Kind kind = Kind::Null;
};

// The records of one file. Its errors name the file and the line.
class RecordReader {
 public:
  static constexpr std::size_t kMaxColumns = 1600;

  RecordReader(const DataFile& file, const Options& options, Cancellation& cancellation)
      : input_(file, options.encoding, cancellation), options_(options) {}
  virtual ~RecordReader() = default;

  // False at the end, or when the next record starts at `end` or later.
  virtual bool next(std::uint64_t end) = 0;
  // Passes the records that start before `offset`.
  virtual void skip_to(std::uint64_t offset) = 0;
  // Whether 1.234 may well be a thousand and more here.
  virtual bool may_have_decimal_commas() const { return false; }

  // More may come with each record, except in a file with a header.
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Cell>& cells() const { return cells_; }  // one per name, valid until the next record
  const Input& input() const { return input_; }
  SqlError error(std::string_view problem, SqlState state = SqlState::BadCopyFormat) const {
    return input_.error(line_, problem, state);
  }

 protected:
  Cell& cell_named(std::string_view name);
  bool has_name(const std::string& name) const { return positions_.contains(name); }
  void clear_cells();
  Cell untyped(std::string_view text) const {
    return {text, text.empty() || text == options_.null ? Cell::Kind::Null : Cell::Kind::Untyped};
  }

  Input input_;
  const Options& options_;
  std::uint64_t line_ = 1;  // on which the record starts
  std::vector<Cell> cells_;
  Arena scratch_;  // for the cells of one record

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::size_t, std::less<>> positions_;
  std::size_t expected_ = 0;  // the position of the name that is likely to come next
};

// The arguments must outlive the reader.
std::unique_ptr<RecordReader> open_records(const DataFile& file, const Options& options, Cancellation& cancellation);
std::unique_ptr<RecordReader> open_delimited(const DataFile& file, const Options& options, Cancellation& cancellation);
std::unique_ptr<RecordReader> open_json(const DataFile& file, const Options& options, Cancellation& cancellation);
std::unique_ptr<RecordReader> open_xml(const DataFile& file, const Options& options, Cancellation& cancellation);

// The start of the first line of `text`, in quotes, for a message.
std::string excerpt(std::string_view text);

inline constexpr std::string_view kEncodingHint =
    "the text has a zero byte, or is not UTF-8; name its encoding, as in encoding=windows-1252";

}  // namespace sluice::files
