// Every function here writes JSON text, and its jsonb twin parses that.

#include "functions/aggregates/list_accumulator.h"
#include "functions/json/document.h"
#include "functions/json/families.h"
#include "functions/json/writer.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {
namespace {

using std::string_view;
using types::Any, types::AnyArray, types::AnyElement, types::Bool, types::Json, types::Record;

string_view as_result(string_view text, Type type, Arena& arena) {
  return type.id == TypeId::Jsonb ? jsonb_from_text(text, arena) : arena.store(text);
}

string_view to_json(const Row& row) {
  TextBuffer out;
  JsonWriter(row.call.context, out).write(row.element(0), row.type(0), row.integer(1) != 0 ? ",\n " : ",");
  return as_result(out, row.call.result_type, row.arena);
}

string_view build_array(const Row& row) {
  TextBuffer out;
  out += '[';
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
      : writer_(context, out_), null_key_(null_key), padding_(padding) {
    out_.append("{").append(padding);
  }

  void add(const Element& key, Type key_type, const Element& value, Type value_type) {
    if (!key) throw SqlError(null_key_, "null value not allowed for object key");
    if (out_.size() > 1 + padding_.size()) out_ += ", ";
    writer_.write_key(*key, key_type);
    out_ += " : ";
    writer_.write(value, value_type);
  }

  string_view finish(Type type, Arena& arena) { return as_result(out_.append(padding_).append("}"), type, arena); }

 private:
  TextBuffer out_;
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

string_view jsonb_of_texts(const ArrayView& keys, const ArrayView& values, std::size_t stride, Arena& arena) {
  JsonbBuilder& builder = JsonbBuilder::reused();
  builder.open(JsonKind::Object);
  for (std::size_t i = 0; i < keys.size(); i += stride) {
    const Element key = keys.at(i, arena);
    const Element value = values.at(i + stride - 1, arena);
    if (!key) throw SqlError(SqlState::NullValueNotAllowed, "null value not allowed for object key");
    builder.add_string(key->as<string_view>());
    value ? builder.add_string(value->as<string_view>()) : builder.add(Jsonb::null());
  }
  builder.close();
  return builder.finish(arena);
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
  if (row.call.result_type.is(TypeId::Jsonb)) return jsonb_of_texts(keys, values, stride, row.arena);
  ObjectWriter object(row.call.context, SqlState::NullValueNotAllowed);
  for (std::size_t i = 0; i < keys.size(); i += stride) {
    object.add(keys.at(i, row.arena), types::Text, values.at(i + stride - 1, row.arena), types::Text);
  }
  return object.finish(row.call.result_type, row.arena);
}

Element aggregate_array(const Collected& group) {
  const Type type = group.columns[0].type();
  TextBuffer out;
  out += '[';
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

string_view strip_nulls(Scope& scope, string_view text) {
  TextBuffer out;
  append_without_null_members(text, out);
  return scope.arena.store(out);
}

void add_without_nulls(Jsonb value, JsonbBuilder& builder) {
  if (!is_container(value.kind()) || value.bytes().find(Jsonb::null().bytes()) == string_view::npos)
    return builder.add(value);
  const JsonNesting level;
  builder.open(value.kind());
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value.kind() == JsonKind::Array) {
      add_without_nulls(value.child(i), builder);
    } else if (const Jsonb member = value.value_at(i); member.kind() != JsonKind::Null) {
      builder.add(value.child(2 * i));
      add_without_nulls(member, builder);
    }
  }
  builder.close();
}

string_view strip_jsonb_nulls(Scope& scope, string_view bytes) {
  JsonbBuilder& builder = JsonbBuilder::reused();
  add_without_nulls(Jsonb(bytes), builder);
  return builder.finish(scope.arena);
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
    {"json_strip_nulls", {Json}, Json, Immutable, vectorise<strip_nulls>},
    {"jsonb_strip_nulls", {kJsonb}, kJsonb, Immutable, vectorise<strip_jsonb_nulls>},
    {"json_agg", {AnyElement}, Json, Stable, collect<aggregate_array>, kAggregate},
    {"jsonb_agg", {AnyElement}, kJsonb, Stable, collect<aggregate_array>, kAggregate},
    {"json_object_agg", {Any, Any}, Json, Stable, collect<aggregate_object>, kAggregate},
    {"jsonb_object_agg", {Any, Any}, kJsonb, Stable, collect<aggregate_object>, kAggregate},
};

}  // namespace

Family json_building_family() { return {"Building JSON", kFunctions}; }

}  // namespace sluice
