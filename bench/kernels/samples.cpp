#include "samples.h"

#include <algorithm>
#include <iterator>

namespace sluice {
namespace {

using namespace types;
using Values = std::vector<std::string_view>;

Values values_of(Type type) {
  if (type == array_of(Text)) return {"{a,b}", "{tags,0}"};
  if (type == array_of(Int4)) return {"{1,2,3,4,5,6}", "{7,3}", "{2,9,4,1}"};
  if (type.is_array) return {};
  switch (type.id) {
    case TypeId::Bool: return {"true", "false", "false"};
    case TypeId::Int2:
    case TypeId::Int4:
    case TypeId::Int8: return {"1", "7", "3", "12", "5"};
    case TypeId::Float4:
    case TypeId::Float8: return {"0.25", "0.8125", "0.1", "0.67", "0.93"};
    case TypeId::Numeric: return {"21168.23", "17.00", "3.04", "983.16", "1.50"};
    case TypeId::Date: return {"1996-03-13", "2024-02-29", "2001-11-05"};
    case TypeId::Time:
    case TypeId::TimeTz: return {"08:15:00", "23:59:01.25", "12:00:30"};
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return {"1996-03-13 08:15:00", "2024-02-29 23:59:01.25", "2001-11-05 12:00:30"};
    case TypeId::Interval: return {"3 days 04:05:06", "1 year 2 mons", "01:30:00"};
    case TypeId::Text:
    case TypeId::Bpchar:
    case TypeId::Name:
    case TypeId::Bytea:
      return {"carefully final deposits detect slyly", "DELIVER IN PERSON", "the special packages nag the requests",
              "Customer#000012345", "déjà vu, encore une fois"};
    case TypeId::Json:
    case TypeId::Jsonb:
      return {R"({"id": 17, "a": {"b": [1, 2.5]}, "tags": ["x", "y"], "note": null})",
              R"({"name": "Ann", "a": {"b": 1}})"};
    default: return {};
  }
}

// An argument that only some values make sense for: of the functions whose names start with one of `names`.
struct Special {
  std::string_view names;  // each after a space
  int position;            // or kAnywhere
  Type type;
  Values values;
};
constexpr int kAnywhere = -1;

// The first that fits is taken.
const Special kSpecials[] = {
    {" date_trunc", 2, Text, {"Europe/Paris"}},
    {" date_trunc", 0, Text, {"day"}},
    {" date_part extract", 0, Text, {"epoch"}},
    {" date_bin", 0, Interval, {"15 minutes"}},
    {" timezone make_timestamptz", kAnywhere, Text, {"Europe/Paris"}},
    {" timezone", 0, Interval, {"2 hours"}},
    {" to_date to_timestamp", 0, Text, {"1996-03-13 08:15", "2024-02-29 23:59"}},
    {" to_number", 0, Text, {"21,168.23", "    17.00"}},
    {" to_number", 1, Text, {"99,999.99"}},
    {" to_date to_timestamp", 1, Text, {"YYYY-MM-DD HH24:MI"}},
    {" generate_series", 2, Interval, {"10 years"}},
    {" acosh", 0, Float8, {"1.5", "20"}},
    {" power ^ pow exp generate_series", kAnywhere, Numeric, {"1.05", "2", "3.5"}},
    {" like_escape similar_", 1, Text, {"#"}},
    {" like_escape", 1, Bytea, {"#"}},
    {" similar_", 0, Text, {"%(special|final)%", "Customer_[0-9]+"}},
    {" xml_is_", 0, Text, {"<order id=\"17\"><item>tea</item></order>", "<note>late &amp; wet</note>"}},
    {" bpchar varchar", 1, Int4, {"64"}},
    {" like notlike", 1, Text, {"%special%requests%", "Cust%", "%IN PERSON"}},
    {" ~~ !~~", 1, Text, {"%special%requests%"}},
    {" ~~ !~~ like notlike", 1, Bytea, {"%special%requests%"}},
    {" regexp_replace", 2, Text, {"<\\1>"}},
    {" ~ !~ regexp_ substring", 1, Text, {"([a-z]+) (de|re)"}},
    {" regexp_", kAnywhere, Text, {"i"}},
    {" regexp_", kAnywhere, Int4, {"1"}},
    {" substring", 2, Text, {"#"}},
    {" format", 0, Text, {"Hello, %%"}},
    {" encode decode", 1, Text, {"base64"}},
    {" decode", 0, Text, {"Y2FyZWZ1bGx5IGZpbmFs", "U2x1aWNl"}},
    {" normalize is_normalized", 1, Text, {"NFD"}},
    {" convert length", kAnywhere, Name, {"UTF8"}},
    {" parse_ident", 0, Text, {"shop.orders", "\"Mixed Case\".id"}},
    {" set_bit trim_array array_length array_lower array_upper generate_subscripts", kAnywhere, Int4, {"1"}},
    {" array_fill", kAnywhere, array_of(Int4), {"{4}"}},
    {" array_agg", 0, array_of(Int4), {"{1,2}", "{7,3}"}},
    {" json_array_ jsonb_array_", 0, Json, {R"([1, "two", {"a": 3}])", "[4, 5]"}},
    {" json_array_ jsonb_array_", 0, Jsonb, {R"([1, "two", {"a": 3}])", "[4, 5]"}},
    {" jsonb_insert", 1, array_of(Text), {"{a,c}"}},
    {" jsonb_path_ @? @@", 1, JsonPath, {"$.a.b > 1"}},
    {" -> ? json_extract jsonb_extract jsonb_exists", 1, Text, {"a"}},
    {" strpos position replace translate split_part string_to btrim ltrim rtrim string_agg", 1, Text, {"e"}},
};

bool applies(const Special& special, const Function& function, int position, Type type) {
  // The text that a regular expression searches is never special.
  const bool is_subject = position == 0 && function.name.starts_with("regexp_");
  if (special.type != type || (special.position == kAnywhere ? is_subject : special.position != position)) return false;
  for (std::string_view rest = special.names; !rest.empty();) {
    const std::string_view prefix = rest.substr(1, rest.find(' ', 1) - 1);
    if (function.name.starts_with(prefix)) return true;
    rest.remove_prefix(prefix.size() + 1);
  }
  return false;
}

Values values_for(const Function& function, int position, Type type) {
  const auto* special = std::find_if(std::begin(kSpecials), std::end(kSpecials),
                                     [&](const Special& entry) { return applies(entry, function, position, type); });
  if (special != std::end(kSpecials)) return special->values;
  if (function.name == "to_char" && position == 1) {
    return {info_of(function.parameters[0].id).category == 'N' ? "99,999.99" : "YYYY-MM-DD HH24:MI"};
  }
  // Arguments of one type differ within a row.
  Values values = values_of(type);
  if (!values.empty()) std::rotate(values.begin(), values.begin() + position % std::ssize(values), values.end());
  return values;
}

Type concrete(Type declared) {
  if (declared.id == TypeId::AnyArray || declared.id == TypeId::AnyCompatibleArray) return array_of(Int4);
  return declared.id >= TypeId::Any && declared.id != TypeId::AnyEnum ? Int4 : declared;
}

}  // namespace

std::optional<SampleCall> sample_call(const Function& function) {
  if (function.result.id == TypeId::Record && function.columns.empty()) return std::nullopt;
  if (function.name.find("_populate_") != std::string_view::npos) return std::nullopt;  // takes a record
  if (function.result.id == TypeId::Void) return std::nullopt;  // called for its effect, such as sleeping
  std::vector<Type> parameters(function.parameters.begin(), function.parameters.end());
  if (function.has(Variadic)) parameters.push_back(parameters.back());
  SampleCall call{{}, concrete(function.result)};
  for (const Type declared : parameters) {
    const Type type = concrete(declared);
    call.arguments.push_back({type, values_for(function, static_cast<int>(call.arguments.size()), type)});
    if (call.arguments.back().values.empty()) return std::nullopt;
  }
  return call;
}

}  // namespace sluice
