// Every function here writes JSON text, and its jsonb twin parses that.

#include "functions/containers/families.h"
#include "functions/containers/json_support.h"
#include "functions/containers/json_writer.h"
#include "functions/list_accumulator.h"
#include "functions/row_kernel.h"

namespace sluice {
namespace {

using std::string_view;
using types::Any, types::AnyArray, types::AnyElement, types::Bool, types::Json, types::Record;
constexpr Type kJsonb = types::Jsonb;

string_view as_result(string_view text, Type type, Arena& arena) {
  return type.id == TypeId::Jsonb ? jsonb_from_text(text, arena) : arena.store(text);
}

string_view to_json(const Row& row) {
  std::string& out = text_buffer();
  JsonWriter(row.call.context, out).write(row.element(0), row.type(0), row.integer(1) != 0 ? ",\n " : ",");
  return as_result(out, row.call.result_type, row.arena);
}

string_view build_array(const Row& row) {
  std::string& out = text_buffer() += '[';
  JsonWriter writer(row.call.context, out);
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (i > 0) out += ", ";
    writer.write(row.element(i), row.type(i));
  }
  return as_result(out += ']', row.call.result_type, row.arena);
}

class ObjectWriter {
 public:
  // `padding` stands inside each brace.
  ObjectWriter(const EvalContext& context, SqlState null_key, string_view padding = "")
      : out_(text_buffer().append("{").append(padding)),
        writer_(context, out_),
        null_key_(null_key),
        padding_(padding) {}

  void add(const Element& key, Type key_type, const Element& value, Type value_type) {
    if (!key) throw SqlError(null_key_, "null value not allowed for object key");
    if (out_.size() > 1 + padding_.size()) out_ += ", ";
    writer_.write_key(*key, key_type);
    out_ += " : ";
    writer_.write(value, value_type);
  }

  string_view finish(Type type, Arena& arena) { return as_result(out_.append(padding_).append("}"), type, arena); }

 private:
  std::string& out_;
  JsonWriter writer_;
  SqlState null_key_;
  string_view padding_;
};

string_view build_object(const Row& row) {
  if (row.size() % 2 != 0) throw invalid_json_argument("argument list must have even number of elements");
  ObjectWriter object(row.call.context, SqlState::InvalidParameterValue);
  for (std::size_t i = 0; i < row.size(); i += 2) {
    object.add(row.element(i), row.type(i), row.element(i + 1), row.type(i + 1));
  }
  return object.finish(row.call.result_type, row.arena);
}

// From one array of keys and values in turn, or from one array of each.
string_view object_of_texts(const Row& row) {
  const ArrayView keys = row.array(0);
  const ArrayView values = row.array(row.size() - 1);
  const std::size_t stride = row.size() == 1 ? 2 : 1;
  const auto require = [](bool condition, string_view message) {
    if (!condition) throw SqlError(SqlState::ArraySubscriptError, "{}", message);
  };
  require(keys.rank() <= stride && keys.rank() == values.rank(), "wrong number of array subscripts");
  require(keys.rank() < 2 || keys.dimension(1).length == 2, "array must have two columns");
  require(keys.size() % stride == 0, "array must have even number of elements");
  require(keys.size() == values.size(), "mismatched array dimensions");
  ObjectWriter object(row.call.context, SqlState::NullValueNotAllowed);
  for (std::size_t i = 0; i < keys.size(); i += stride) {
    object.add(keys.at(i, row.arena), types::Text, values.at(i + stride - 1, row.arena), types::Text);
  }
  return object.finish(row.call.result_type, row.arena);
}

Element aggregate_array(const Collected& group) {
  const Type type = group.columns[0].type();
  std::string& out = text_buffer() += '[';
  JsonWriter writer(group.context, out);
  for (const RowIndex row : group.rows) {
    const Element value = group.element(0, row);
    if (out.size() > 1) out += value && is_structured(type) ? ", \n " : ", ";
    writer.write(value, type);
  }
  return Datum::of(as_result(out += ']', group.result_type, group.arena));
}

Element aggregate_object(const Collected& group) {
  ObjectWriter object(group.context, SqlState::InvalidParameterValue, " ");
  for (const RowIndex row : group.rows) {
    object.add(group.element(0, row), group.columns[0].type(), group.element(1, row), group.columns[1].type());
  }
  return Datum::of(object.finish(group.result_type, group.arena));
}

template <class Document>
void write_without_nulls(Document value, Arena& scratch, std::string& out) {
  if (value.kind() == JsonKind::String) {
    append_json_string(value.string(scratch), out);
    return;
  }
  if (!is_container(value.kind())) {
    out += value.text(scratch);
    return;
  }
  const JsonNesting level;
  const std::size_t start = out.size() + 1;
  const auto separated = [&]() -> std::string& { return out.size() > start ? out += ',' : out; };
  if (value.kind() == JsonKind::Array) {
    out += '[';
    value.for_each_element([&](Document element) { write_without_nulls(element, scratch, separated()); });
    out += ']';
    return;
  }
  out += '{';
  value.for_each_member(scratch, [&](string_view key, Document member) {
    if (member.kind() == JsonKind::Null) return;
    append_json_string(key, separated());
    write_without_nulls(member, scratch, out += ':');
  });
  out += '}';
}

template <class Document>
string_view strip_nulls(Scope& scope, string_view bytes) {
  std::string& out = text_buffer();
  write_without_nulls(Document(bytes), scope.arena, out);
  return as_result(out, scope.call.result_type, scope.arena);
}

constexpr unsigned kAggregate = SeesNulls | OrderSensitive;

constexpr Function kFunctions[] = {
    {"to_json", {AnyElement}, Json, Stable, strict_rows<to_json>},
    {"to_jsonb", {AnyElement}, kJsonb, Stable, strict_rows<to_json>},
    {"array_to_json", {AnyArray}, Json, Stable, strict_rows<to_json>},
    {"array_to_json", {AnyArray, Bool}, Json, Stable, strict_rows<to_json>},
    {"row_to_json", {Record}, Json, Stable, strict_rows<to_json>},
    {"row_to_json", {Record, Bool}, Json, Stable, strict_rows<to_json>},
    {"json_build_array", {}, Json, Stable, all_rows<build_array>},
    {"json_build_array", {Any}, Json, Stable, all_rows<build_array>, Variadic | SeesNulls},
    {"jsonb_build_array", {}, kJsonb, Stable, all_rows<build_array>},
    {"jsonb_build_array", {Any}, kJsonb, Stable, all_rows<build_array>, Variadic | SeesNulls},
    {"json_build_object", {}, Json, Stable, all_rows<build_object>},
    {"json_build_object", {Any}, Json, Stable, all_rows<build_object>, Variadic | SeesNulls},
    {"jsonb_build_object", {}, kJsonb, Stable, all_rows<build_object>},
    {"jsonb_build_object", {Any}, kJsonb, Stable, all_rows<build_object>, Variadic | SeesNulls},
    {"json_object", {kTextArray}, Json, Immutable, strict_rows<object_of_texts>},
    {"json_object", {kTextArray, kTextArray}, Json, Immutable, strict_rows<object_of_texts>},
    {"jsonb_object", {kTextArray}, kJsonb, Immutable, strict_rows<object_of_texts>},
    {"jsonb_object", {kTextArray, kTextArray}, kJsonb, Immutable, strict_rows<object_of_texts>},
    {"json_strip_nulls", {Json}, Json, Immutable, vectorise<strip_nulls<JsonText>>},
    {"jsonb_strip_nulls", {kJsonb}, kJsonb, Immutable, vectorise<strip_nulls<Jsonb>>},
    {"json_agg", {AnyElement}, Json, Stable, collect<aggregate_array>, kAggregate},
    {"jsonb_agg", {AnyElement}, kJsonb, Stable, collect<aggregate_array>, kAggregate},
    {"json_object_agg", {Any, Any}, Json, Stable, collect<aggregate_object>, kAggregate},
    {"jsonb_object_agg", {Any, Any}, kJsonb, Stable, collect<aggregate_object>, kAggregate},
};

}  // namespace

Family json_building_family() { return {"Building JSON", kFunctions}; }

}  // namespace sluice
