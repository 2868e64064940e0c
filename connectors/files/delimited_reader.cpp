
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <utility>

#include "connectors/files/delimited_syntax.h"
#include "connectors/files/record_reader.h"
#include "core/scalar_text.h"
#include "core/text/ascii.h"

namespace sluice::files {
namespace {

bool is_blank(const RawField& field) { return trim_spaces(field.text).empty(); }

// A number other than a year, or a date.
bool looks_like_data(const RawField& field) {
  const std::string_view text = trim_spaces(field.text);
  const bool is_year = text.size() == 4 && (text.starts_with("19") || text.starts_with("20"));
  std::string unused;
  return !is_year &&
         (respell_number(text, DecimalMark::Point, unused) || respell_number(text, DecimalMark::Comma, unused) ||
          respell_moment(text, DayPlace::First, unused) || respell_moment(text, DayPlace::Second, unused));
}

// A spreadsheet's row of sums, which would count everything twice.
bool looks_like_totals(const std::vector<RawField>& fields) {
  constexpr std::array kLabels = {"total", "totals", "subtotal", "grand total", "sum"};
  std::string_view label = fields[0].text;
  if (label.empty() || label[0] < 'A') return false;
  if (label.back() == ':') label.remove_suffix(1);
  return std::any_of(kLabels.begin(), kLabels.end(),
                     [&](const char* known) { return equals_ignoring_case(label, known); }) &&
         std::any_of(fields.begin(), fields.end(), is_blank);
}

// Each of its values is a word, and stands above a number or a date.
bool looks_like_units(const std::vector<RawField>& fields, const std::vector<RawField>& below,
                      const std::optional<std::string>& null) {
  bool has_unit = false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (is_blank(fields[i]) || fields[i].text == null) continue;
    const bool starts_as_number = absl::ascii_isdigit(trim_spaces(fields[i].text).front());
    if (starts_as_number || looks_like_data(fields[i]) || i >= below.size() || !looks_like_data(below[i])) return false;
    has_unit = true;
  }
  return has_unit;
}

class DelimitedReader final : public RecordReader {
 public:
  DelimitedReader(const DataFile& file, const Options& options, Cancellation& cancellation)
      : RecordReader(file, options, cancellation) {
    const bool is_whole = !input_.extend();
    const Layout layout = find_layout(input_.window(), is_whole, options);
    dialect_ = layout.dialect;
    pass(layout.title_bytes, true);
    const RecordExtent first = find_next();
    if (first.bytes == 0) return;
    split(first);
    const auto starts_with_space = [](const RawField& field) { return field.quoted || field.text.starts_with(' '); };
    const bool has_bare_field =
        std::any_of(fields_.begin() + 1, fields_.end(), [](const RawField& field) { return !field.quoted; });
    space_after_delimiter_ = has_bare_field && std::all_of(fields_.begin() + 1, fields_.end(), starts_with_space);
    if (options.header == false) {
      while (names().size() < fields_.size()) add_name({});
      return;
    }
    read_header();
    pass(first.bytes + 1, true);
    may_meet_units_ = names().size() > 1;
  }

  bool next(std::uint64_t end) override {
    while (input_.offset() < end) {
      const RecordExtent record = find_next();
      if (input_.window().empty()) break;
      split(record);
      pass(record.bytes + 1, record.has_quotes);
      if (std::all_of(fields_.begin(), fields_.end(), is_blank) && !(record.has_quotes && cells_.size() == 1)) continue;
      if (is_left_out()) continue;
      fill_cells();
      return true;
    }
    return false;
  }

  void skip_to(std::uint64_t offset) override {
    while (input_.offset() < offset) {
      const RecordExtent record = find_next();
      if (input_.window().empty()) break;
      pass(record.bytes + 1, record.has_quotes);
      may_meet_units_ = false;
    }
  }

  bool may_have_decimal_commas() const override { return dialect_.delimiter == ';'; }

 private:
  RecordExtent find_next() {
    line_ = next_line_;
    RecordExtent record = find_record(input_.window(), dialect_);
    while (record.bytes == input_.window().size() && input_.extend()) record = find_record(input_.window(), dialect_);
    if (record.open_quote) throw error("a quote is never closed");
    if (record.bytes == input_.window().size() && !input_.exhausted()) {
      throw error(fmt::format("a row is longer than {} MB", Input::kMaxRecordBytes >> 20U),
                  SqlState::ProgramLimitExceeded);
    }
    return record;
  }

  void pass(std::size_t bytes, bool may_span_lines) {
    const std::string_view passed = input_.window().substr(0, bytes);
    next_line_ += may_span_lines ? std::count(passed.begin(), passed.end(), dialect_.newline) : 1;
    input_.consume(passed.size());
  }

  void split(RecordExtent record) {
    if (scratch_.size() > 0) scratch_ = {};
    if (split_record(input_.window().substr(0, record.bytes), dialect_.delimiter, scratch_, fields_)) return;
    throw error("text follows a closing quote; a quote inside quotes is written twice");
  }

  void add_name(std::string_view given) {
    const std::string stem = given.empty() ? fmt::format("column_{}", names().size() + 1) : std::string(given);
    std::string name = stem;
    for (int copy = 2; has_name(name); ++copy) name = fmt::format("{}_{}", stem, copy);
    cell_named(name);
  }

  void read_header() {
    const auto data = std::find_if(fields_.begin(), fields_.end(), looks_like_data);
    if (!options_.header && data != fields_.end()) {
      throw error(
          fmt::format("{} does not look like a column's name; say header=no or header=yes", quoted(data->text)));
    }
    while (!fields_.empty() && is_blank(fields_.back())) fields_.pop_back();
    for (const RawField& field : fields_) add_name(trim_spaces(field.text));
  }

  // As data, a row of units below the header would make text of its columns of numbers.
  bool is_row_of_units() {
    const std::string_view rest = input_.window();
    std::vector<RawField> below;
    return split_record(rest.substr(0, find_record(rest, dialect_).bytes), dialect_.delimiter, scratch_, below) &&
           looks_like_units(fields_, below, options_.null);
  }

  // Whether to leave out a row that may not be data. `keeps` is what the option of that name says.
  bool skips(std::optional<bool> keeps, std::string_view option, std::string_view doubt) const {
    if (!keeps) throw error(fmt::format("{0}; say {1}=skip or {1}=keep", doubt, option));
    return !*keeps;
  }

  bool is_left_out() {
    const bool is_first = std::exchange(may_meet_units_, false);
    if (looks_like_totals(fields_)) return skips(options_.keeps_totals, "totals", "this looks like a row of totals");
    if (repeats_header())
      return skips(options_.keeps_repeated_headers, "repeated_headers", "this row repeats the header");
    return is_first && is_row_of_units() && skips(options_.keeps_units, "units", "this looks like a row of units");
  }

  // As where files were joined end to end.
  bool repeats_header() const {
    return names().size() > 1 && std::ranges::equal(names(), fields_, {}, {}, &RawField::text);
  }

  void fill_cells() {
    // Spreadsheets add empty fields at the end.
    if (fields_.size() < cells_.size() || !std::all_of(fields_.begin() + std::ssize(cells_), fields_.end(), is_blank)) {
      const std::string found =
          fields_.size() == 1 ? "only " + excerpt(fields_[0].text) : fmt::format("{} fields", fields_.size());
      throw error(fmt::format("the row has {}, and the first row {} fields", found, cells_.size()));
    }
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      std::string_view text = fields_[i].text;
      if (space_after_delimiter_ && !fields_[i].quoted && text.starts_with(' ')) text.remove_prefix(1);
      cells_[i] = fields_[i].quoted ? Cell{text, Cell::Kind::Untyped} : untyped(text);
    }
  }

  Dialect dialect_;
  bool space_after_delimiter_ = false;
  bool may_meet_units_ = false;
  std::uint64_t next_line_ = 1;
  std::vector<RawField> fields_;
};

}  // namespace

std::unique_ptr<RecordReader> open_delimited(const DataFile& file, const Options& options, Cancellation& cancellation) {
  return std::make_unique<DelimitedReader>(file, options, cancellation);
}

}  // namespace sluice::files
