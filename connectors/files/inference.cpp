#include "connectors/files/inference.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/hash.h"
#include "core/json/json_text.h"
#include "core/scalar_text.h"
#include "core/text/ascii.h"

namespace sluice::files {
namespace {

// One way to read a column: the type that holds all its values so far, or Text.
struct Reading {
  TypeId type = TypeId::Unknown;

  bool fits() const { return type != TypeId::Text; }
  void add(std::optional<TypeId> found) {
    // A time with a zone and one without have no common type.
    const bool clashes = type != TypeId::Unknown && (type == TypeId::TimestampTz) != (found == TypeId::TimestampTz);
    if (!found || clashes) {
      type = TypeId::Text;
    } else {
      type = type == TypeId::Unknown ? *found : std::max(type, *found);
    }
  }
};

// Which of two conventions the values allow: 1 or 2 as in their enum, or 0 for both or neither.
template <class Convention>
Convention proven(const std::array<Reading, 2>& readings) {
  if (readings[0].fits() == readings[1].fits()) return Convention::Unknown;
  return static_cast<Convention>(readings[0].fits() ? 1 : 2);
}

// What the columns of a table prove, if they agree.
template <class Convention>
struct Vote {
  std::array<bool, 3> seen{};

  void add(Convention convention) { seen[static_cast<std::size_t>(convention)] = true; }
  Convention result() const {
    return seen[1] == seen[2] ? Convention::Unknown : static_cast<Convention>(seen[1] ? 1 : 2);
  }
};

class Evidence {
 public:
  explicit Evidence(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  Conventions proof() const { return {proven<DecimalMark>(numbers_), proven<DayPlace>(moments_)}; }

  void add(const Cell& cell) {
    if (cell.kind == Cell::Kind::Null) return;
    ++count_;
    bytes_ += static_cast<double>(cell.text.size());
    distinct_.insert(hash_bytes(cell.text));
    const std::string_view text = trim_spaces(cell.text);
    if (text.empty() && cell.kind == Cell::Kind::Untyped) return;
    has_values_ = true;
    has_json_ |= cell.kind == Cell::Kind::Json;
    const bool is_string = cell.kind == Cell::Kind::String;
    const auto spells = [&](const char* word) { return equals_ignoring_case(text, word); };
    is_boolean_ = is_boolean_ && !is_string && (spells("true") || spells("false"));
    add_number(text, cell.kind);
    for (const DayPlace place : {DayPlace::First, DayPlace::Second}) {
      Reading& reading = moments_[static_cast<std::size_t>(place) - 1];
      if (reading.fits()) reading.add(respell_moment(text, place, scratch_));
    }
  }

  // `given` are the options, and `usual` what holds where the column itself shows nothing.
  FileColumn conclude(Conventions given, Conventions usual, double scale) const {
    FileColumn column{
        name_,
        types::Text,
        {choose(given.decimal, proof().decimal, usual.decimal), choose(given.day, proof().day, usual.day)}};
    column.width = bytes_ / std::max(count_, 1.0);
    // Values that seldom repeat in the sample go on being different.
    const auto distinct = static_cast<double>(distinct_.size());
    column.distinct = distinct > count_ / 10 ? distinct * scale : distinct;
    const TypeId number = type_under(numbers_, column.conventions.decimal);
    if (has_json_) {
      column.type = types::Jsonb;
    } else if (has_values_) {
      const TypeId spelled = number != TypeId::Text ? number : type_under(moments_, column.conventions.day);
      column.type = {is_boolean_ ? TypeId::Bool : spelled};
    }
    return column;
  }

 private:
  template <class Convention>
  static Convention choose(Convention given, Convention own, Convention usual) {
    if (given != Convention::Unknown) return given;
    return own != Convention::Unknown ? own : usual;
  }

  template <class Convention>
  static TypeId type_under(const std::array<Reading, 2>& readings, Convention convention) {
    if (convention == Convention::Unknown) return std::max(readings[0].type, readings[1].type);
    return readings[static_cast<std::size_t>(convention) - 1].type;
  }

  void add_number(std::string_view text, Cell::Kind kind) {
    for (const DecimalMark mark : {DecimalMark::Point, DecimalMark::Comma}) {
      Reading& reading = numbers_[static_cast<std::size_t>(mark) - 1];
      if (!reading.fits()) continue;
      if (kind == Cell::Kind::Literal && is_json_number(text)) {
        reading.add(respell_number(text, DecimalMark::Point, scratch_).value_or(TypeId::Numeric));
      } else {
        const bool may_be_number = kind == Cell::Kind::Untyped && !looks_like_code(text);
        reading.add(may_be_number ? respell_number(text, mark, scratch_) : std::nullopt);
      }
    }
  }

  std::string name_;
  std::array<Reading, 2> numbers_;  // by DecimalMark
  std::array<Reading, 2> moments_;  // by DayPlace
  bool has_values_ = false;
  bool has_json_ = false;
  bool is_boolean_ = true;
  double count_ = 0;
  double bytes_ = 0;
  absl::flat_hash_set<std::uint64_t> distinct_;
  std::string scratch_;
};

// Only the plain spellings count, so that a value compares the same as text in a filter.
Type partition_type(const FileList& files, const std::string& key) {
  Reading number;
  Reading date;
  std::string plain;
  for (const DataFile& file : files) {
    const auto found = file.partition.find(key);
    if (found == file.partition.end() || !found->second) continue;
    const std::string& text = *found->second;
    const bool is_number = respell_number(text, DecimalMark::Point, plain) == TypeId::Int8 && plain == text;
    number.add(is_number && !looks_like_code(text) ? TypeId::Int8 : TypeId::Text);
    date.add(respell_moment(text, DayPlace::First, plain) == TypeId::Date && plain == text ? TypeId::Date
                                                                                           : TypeId::Text);
  }
  if (number.type == TypeId::Int8) return types::Int8;
  return date.type == TypeId::Date ? types::Date : types::Text;
}

class Sampler {
 public:
  Sampler(const Options& options, Cancellation& cancellation) : options_(options), cancellation_(cancellation) {}

  void sample(const DataFile& file, std::size_t most_rows) {
    constexpr double kUsualCompression = 5;
    const std::unique_ptr<RecordReader> reader = open_records(file, options_, cancellation_);
    decimal_commas_ |= reader->may_have_decimal_commas();
    std::vector<std::size_t> places;
    std::size_t rows = 0;
    for (place_names(*reader, places); rows < most_rows && reader->next(std::numeric_limits<std::uint64_t>::max());
         ++rows) {
      place_names(*reader, places);
      for (std::size_t i = 0; i < places.size(); ++i) columns_[places[i]].add(reader->cells()[i]);
    }
    const double bytes = static_cast<double>(file.size) * (file.compressed ? kUsualCompression : 1);
    sampled_rows_ += static_cast<double>(rows);
    rows_ += static_cast<double>(rows) *
             (rows < most_rows ? 1 : std::max(1.0, bytes / static_cast<double>(reader->input().offset())));
  }

  void conclude(TableShape& shape) const {
    Vote<DecimalMark> decimal;
    Vote<DayPlace> day;
    for (const Evidence& column : columns_) {
      decimal.add(column.proof().decimal);
      day.add(column.proof().day);
    }
    for (const Evidence& column : columns_) {
      shape.columns.push_back(column.conclude(options_.conventions, {decimal.result(), day.result()},
                                              rows_ / std::max(sampled_rows_, 1.0)));
      shape.columns.back().conventions.point_is_usual = !decimal_commas_;
    }
    shape.rows = rows_;
  }

 private:
  void place_names(const RecordReader& reader, std::vector<std::size_t>& places) {
    while (places.size() < reader.names().size()) {
      const std::string& name = reader.names()[places.size()];
      const auto [entry, is_new] = positions_.emplace(name, columns_.size());
      if (is_new) columns_.emplace_back(name);
      places.push_back(entry->second);
    }
  }

  const Options& options_;
  Cancellation& cancellation_;
  std::vector<Evidence> columns_;
  std::map<std::string, std::size_t> positions_;
  double rows_ = 0;
  double sampled_rows_ = 0;
  bool decimal_commas_ = false;
};

void add_partition_columns(const FileList& files, TableShape& shape) {
  std::map<std::string, absl::flat_hash_set<std::optional<std::string>>> keys;
  for (const DataFile& file : files) {
    for (const auto& [key, value] : file.partition) keys[key].insert(value);
  }
  for (const auto& [key, values] : keys) {
    // A column that the files have themselves is read from them.
    if (shape.find(key) != nullptr) continue;
    shape.columns.push_back({key, partition_type(files, key), {}, true, sizeof(std::int64_t), values.size()});
  }
}

}  // namespace

const FileColumn* TableShape::find(std::string_view name) const {
  const auto found =
      std::find_if(columns.begin(), columns.end(), [&](const FileColumn& column) { return column.name == name; });
  return found == columns.end() ? nullptr : &*found;
}

TableShape infer_shape(const FileList& files, const Options& options, Cancellation& cancellation) {
  constexpr std::size_t kLeastRowsPerFile = 20;
  TableShape shape;
  Sampler sampler(options, cancellation);
  for (const DataFile& file : files) {
    try {
      sampler.sample(file, std::max(options.sample_rows / files.size(), kLeastRowsPerFile));
    } catch (const SqlError& error) {
      cancellation.check();
      if (error.state() == SqlState::OutOfMemory) throw;
      if (shape.problem.empty()) shape.problem = error.what();
    }
  }
  sampler.conclude(shape);
  add_partition_columns(files, shape);
  return shape;
}

}  // namespace sluice::files
