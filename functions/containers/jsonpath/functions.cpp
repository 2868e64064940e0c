#include "functions/containers/families.h"
#include "functions/containers/jsonpath/evaluation.h"
#include "functions/row_kernel.h"

namespace sluice {
namespace {

using jsonpath::Wanted;
using std::string_view;
using types::Bool, types::Text;
constexpr Type kJsonb = types::Jsonb;

const jsonpath::Path& parsed(string_view text) {
  thread_local std::string latest_text = "$";
  thread_local jsonpath::Path latest = jsonpath::parse(latest_text);
  if (text != latest_text) {
    latest = jsonpath::parse(text);
    latest_text = text;
  }
  return latest;
}

// The operators have no variables, and are silent.
bool is_silent(const Row& row) { return row.integer(3, 1) != 0; }

jsonpath::Result evaluate(const Row& row, Wanted wanted = Wanted::All) {
  jsonpath::Input input{Jsonb(row.text(0)), std::nullopt, row.call.context.cancellation, row.arena};
  if (row.size() > 2) input.variables = Jsonb(row.text(2));
  jsonpath::Result result = jsonpath::evaluate(parsed(row.text(1)), input, wanted);
  if (result.error && !is_silent(row)) throw SqlError(*result.error);
  return result;
}

std::optional<bool> exists(const Row& row) {
  const jsonpath::Result result = evaluate(row, Wanted::Any);
  if (result.error) return std::nullopt;
  return !result.items.empty();
}

std::optional<bool> match(const Row& row) {
  const std::vector<Jsonb> items = evaluate(row).items;
  if (items.size() == 1 && items[0].kind() == JsonKind::Boolean) return items[0].is_true();
  if (is_silent(row) || (items.size() == 1 && items[0].kind() == JsonKind::Null)) return std::nullopt;
  throw SqlError(SqlState{pack_sql_state("22038")}, "single boolean result is expected");
}

void query(const Row& row, std::span<VectorBuilder> out) {
  for (const Jsonb item : evaluate(row).items) out[0].append(Datum::of(item.bytes()));
}

string_view query_array(const Row& row) {
  JsonbBuilder builder;
  builder.open(JsonKind::Array);
  for (const Jsonb item : evaluate(row).items) builder.add(item);
  builder.close();
  return builder.finish(row.arena);
}

std::optional<string_view> query_first(const Row& row) {
  const std::vector<Jsonb> items = evaluate(row).items;
  if (items.empty()) return std::nullopt;
  return items[0].bytes();
}

constexpr ParameterList kParameters = {kJsonb, Text, kJsonb, Bool};
constexpr string_view kNames = "target, path, vars={}, silent=false";

constexpr Function kFunctions[] = {
    {"@?", {kJsonb, Text}, Bool, Immutable, strict_rows<exists>},
    {"@@", {kJsonb, Text}, Bool, Immutable, strict_rows<match>},
    {"jsonb_path_exists", kParameters, Bool, Immutable, strict_rows<exists>, 0, {}, kNames},
    {"jsonb_path_match", kParameters, Bool, Immutable, strict_rows<match>, 0, {}, kNames},
    {"jsonb_path_query", kParameters, kJsonb, Immutable, whole_set<query>, 0, {}, kNames},
    {"jsonb_path_query_array", kParameters, kJsonb, Immutable, strict_rows<query_array>, 0, {}, kNames},
    {"jsonb_path_query_first", kParameters, kJsonb, Immutable, strict_rows<query_first>, 0, {}, kNames},
};

}  // namespace

Family json_path_family() { return {"JSON paths", kFunctions}; }

}  // namespace sluice
