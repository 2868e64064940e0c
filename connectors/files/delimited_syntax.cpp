#include "connectors/files/delimited_syntax.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/scalar_text.h"

namespace sluice::files {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// The position of the quote that closes the one at `open`.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t close = text.find('"', open + 1);
  while (close != kNone && close + 1 < text.size() && text[close + 1] == '"') close = text.find('"', close + 2);
  return close;
}

std::string_view without_doubled_quotes(std::string_view content, Arena& arena) {
  if (content.find('"') == kNone) return content;
  char* start = arena.allocate(content.size());
  char* next = start;
  for (std::size_t i = 0; i < content.size(); i += content[i] == '"' ? 2 : 1) *next++ = content[i];
  return {start, next};
}

// Blanks that are not delimiters.
std::size_t skip_spaces(std::string_view text, std::size_t position, char delimiter) {
  while (position < text.size() && text[position] == ' ' && delimiter != ' ') ++position;
  return position;
}

struct SampledRecord {
  std::size_t start;
  std::size_t width;
  std::size_t filled;  // fields that are not blank
  bool starts_filled;
};

// Leaves out blank records.
std::vector<SampledRecord> sample_records(std::string_view text, std::size_t start, bool is_whole, Dialect dialect) {
  constexpr std::size_t kSampledRecords = 100;
  const auto is_filled = [](const RawField& field) { return !trim_spaces(field.text).empty(); };
  std::vector<SampledRecord> records;
  std::vector<RawField> fields;
  Arena arena;
  while (start < text.size() && records.size() < kSampledRecords) {
    const std::string_view record = text.substr(start, find_record(text.substr(start), dialect).bytes);
    if (!is_whole && start + record.size() == text.size() && !records.empty()) break;
    if (!split_record(record, dialect.delimiter, arena, fields)) fields = {{record}};
    const auto filled = static_cast<std::size_t>(std::count_if(fields.begin(), fields.end(), is_filled));
    if (filled > 0) records.push_back({start, fields.size(), filled, is_filled(fields[0])});
    start += record.size() + 1;
  }
  return records;
}

struct Fit {
  Layout layout;
  std::size_t agreeing = 0;  // records as wide as the header, if it has several fields
  std::size_t width = 0;
};

Fit fit(std::string_view text, std::size_t start, bool is_whole, Dialect dialect, bool may_have_title) {
  const std::vector<SampledRecord> records = sample_records(text, start, is_whole, dialect);
  std::map<std::size_t, std::size_t> widths;
  for (const SampledRecord& record : records) ++widths[record.width];
  std::pair<std::size_t, std::size_t> usual;  // a count, and a width
  for (const auto& [width, count] : widths) usual = std::max(usual, {count, width});
  // A title fills at most half of the usual width, from the left.
  const auto header = std::find_if_not(records.begin(), records.end(), [&](const SampledRecord& record) {
    return may_have_title && record.starts_filled && 2 * record.filled <= usual.second;
  });
  if (records.empty()) return {{dialect, start}};
  const SampledRecord& first = header == records.end() ? records[0] : *header;
  return {{dialect, first.start}, first.width > 1 ? widths[first.width] : 0, first.width};
}

}  // namespace

RecordExtent find_record(std::string_view text, Dialect dialect) {
  std::size_t end = std::min(text.find(dialect.newline), text.size());
  std::size_t quote = text.substr(0, end).find('"');
  const bool has_quotes = quote != kNone;
  for (; quote != kNone; quote = text.substr(0, end).find('"', quote + 1)) {
    std::size_t start = quote;
    while (start > 0 && text[start - 1] == ' ' && dialect.delimiter != ' ') --start;
    if (start > 0 && text[start - 1] != dialect.delimiter) continue;
    quote = closing_quote(text, quote);
    if (quote == kNone) return {text.size(), true, true};
    if (quote > end) end = std::min(text.find(dialect.newline, quote), text.size());
  }
  return {end, has_quotes, false};
}

bool split_record(std::string_view record, char delimiter, Arena& arena, std::vector<RawField>& fields) {
  if (record.ends_with('\r')) record.remove_suffix(1);
  fields.clear();
  for (std::size_t start = 0, end = 0; start <= record.size(); start = end + 1) {
    const std::size_t first = skip_spaces(record, start, delimiter);
    if (first == record.size() || record[first] != '"') {
      end = std::min(record.find(delimiter, start), record.size());
      fields.push_back({{record.data() + start, end - start}});
      continue;
    }
    const std::size_t close = closing_quote(record, first);
    if (close == kNone) return false;
    fields.push_back({without_doubled_quotes(record.substr(first + 1, close - first - 1), arena), true});
    end = skip_spaces(record, close + 1, delimiter);
    if (end < record.size() && record[end] != delimiter) return false;
  }
  return true;
}

Layout find_layout(std::string_view start, bool is_whole, const Options& options) {
  const std::size_t first_break = start.find_first_of("\r\n");
  const bool ends_in_returns =
      first_break != kNone && start[first_break] == '\r' && !start.substr(first_break).starts_with("\r\n") &&
      std::count(start.begin(), start.end(), '\r') > std::count(start.begin(), start.end(), '\n');
  const char newline = ends_in_returns ? '\r' : '\n';
  std::string delimiters = options.delimiter ? std::string(1, *options.delimiter) : ",;\t|";
  std::size_t lines = options.skip.value_or(0);
  if (start.starts_with("sep=") && first_break == 5 && !options.skip) {  // Excel's way to name it
    delimiters = std::string(start.substr(4, 1));
    lines = 1;
  }
  std::size_t skipped = 0;
  for (; lines > 0 && skipped < start.size(); --lines)
    skipped = std::min(start.find(newline, skipped), start.size() - 1) + 1;

  std::optional<Fit> best;
  for (const char delimiter : delimiters) {
    const Fit next = fit(start, skipped, is_whole, {delimiter, newline}, !options.skip && options.header != false);
    if (!best || std::tie(next.agreeing, next.width) > std::tie(best->agreeing, best->width)) best = next;
  }
  return best.value_or(Fit()).layout;
}

}  // namespace sluice::files
