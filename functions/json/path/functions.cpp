#include <utility>

#include "core/text/strings.h"
#include "functions/json/document.h"
#include "functions/json/families.h"
#include "functions/json/path/evaluation.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {
namespace {

using jsonpath::Wanted;
using std::string_view;
using types::Bool, types::JsonPath;

// Whether the session's zone may be used to compare times.
enum Zones : bool { NoZone, WithZone };

const jsonpath::Path& parsed(string_view text) {
  thread_local std::string latest_text = "$";
  thread_local jsonpath::Path latest = jsonpath::parse(latest_text);
  if (text != latest_text) {
    jsonpath::Path path = jsonpath::parse(text);
    jsonpath::check_patterns(path.chain);
    latest = std::move(path);
    latest_text = text;
  }
  return latest;
}

// The operators have no variables, and are silent.
bool is_silent(const Row& row) { return row.integer(3, 1) != 0; }

jsonpath::Result evaluate(const Row& row, Zones zones, Wanted wanted = Wanted::All) {
  jsonpath::Input input{Jsonb(row.text(0)), std::nullopt, row.call.context, zones == WithZone, row.arena};
  if (row.size() > 2) input.variables = Jsonb(row.text(2));
  jsonpath::Result result = jsonpath::evaluate(parsed(row.text(1)), input, wanted);
  if (result.error && !is_silent(row)) throw SqlError(*result.error);
  return result;
}

template <Zones Use>
std::optional<bool> exists(const Row& row) {
  const jsonpath::Result result = evaluate(row, Use, Wanted::Any);
  if (result.error) return std::nullopt;
  return !result.items.empty();
}

template <Zones Use>
std::optional<bool> match(const Row& row) {
  const jsonpath::Result result = evaluate(row, Use);
  const auto& items = result.items;
  if (items.size() == 1 && items[0].kind() == JsonKind::Boolean) return items[0].is_true();
  if (is_silent(row) || (items.size() == 1 && items[0].kind() == JsonKind::Null)) return std::nullopt;
  throw SqlError(SqlState::SingletonJsonItemRequired, "single boolean result is expected");
}

template <Zones Use>
void query(const Row& row, std::span<VectorBuilder> out) {
  for (const Jsonb item : evaluate(row, Use).items) out[0].append(Datum::of(item.bytes()));
}

template <Zones Use>
string_view query_array(const Row& row) {
  const jsonpath::Result result = evaluate(row, Use);
  std::size_t bytes = 0;
  for (const Jsonb item : result.items) bytes += item.bytes().size();
  check_value_size(bytes);
  MemoryCharge charge;  // items may lie within one another, so together they can be far larger than the document
  if (bytes > row.text(0).size()) charge.set(bytes);
  JsonbBuilder& builder = JsonbBuilder::reused();
  builder.open(JsonKind::Array);
  for (const Jsonb item : result.items) builder.add(item);
  builder.close();
  return builder.finish(row.arena);
}

template <Zones Use>
std::optional<string_view> query_first(const Row& row) {
  const jsonpath::Result result = evaluate(row, Use);
  const auto& items = result.items;
  if (items.empty()) return std::nullopt;
  return items[0].bytes();
}

constexpr ParameterList kParameters = {kJsonb, JsonPath, kJsonb, Bool};
constexpr string_view kNames = "target, path, vars={}, silent=false";

constexpr Function kFunctions[] = {
    {"@?", {kJsonb, JsonPath}, Bool, Immutable, strict_rows<exists<NoZone>>},
    {"@@", {kJsonb, JsonPath}, Bool, Immutable, strict_rows<match<NoZone>>},
    {"jsonb_path_exists", kParameters, Bool, Immutable, strict_rows<exists<NoZone>>, 0, {}, kNames},
    {"jsonb_path_match", kParameters, Bool, Immutable, strict_rows<match<NoZone>>, 0, {}, kNames},
    {"jsonb_path_query", kParameters, kJsonb, Immutable, whole_set<query<NoZone>>, 0, {}, kNames},
    {"jsonb_path_query_array", kParameters, kJsonb, Immutable, strict_rows<query_array<NoZone>>, 0, {}, kNames},
    {"jsonb_path_query_first", kParameters, kJsonb, Immutable, strict_rows<query_first<NoZone>>, 0, {}, kNames},
    {"jsonb_path_exists_tz", kParameters, Bool, Stable, strict_rows<exists<WithZone>>, 0, {}, kNames},
    {"jsonb_path_match_tz", kParameters, Bool, Stable, strict_rows<match<WithZone>>, 0, {}, kNames},
    {"jsonb_path_query_tz", kParameters, kJsonb, Stable, whole_set<query<WithZone>>, 0, {}, kNames},
    {"jsonb_path_query_array_tz", kParameters, kJsonb, Stable, strict_rows<query_array<WithZone>>, 0, {}, kNames},
    {"jsonb_path_query_first_tz", kParameters, kJsonb, Stable, strict_rows<query_first<WithZone>>, 0, {}, kNames},
};

}  // namespace

Family json_path_family() { return {"JSON paths", kFunctions}; }

}  // namespace sluice
