#include "functions/json/writer.h"

#include "core/array_shape.h"
#include "core/codec.h"
#include "core/error.h"
#include "functions/json/document.h"
#include "functions/time/schema_form.h"

namespace sluice {
namespace {

bool is_json(Type type) { return type.is(TypeId::Json) || type.is(TypeId::Jsonb); }

// PostgreSQL makes an object of a composite value, and these extensions have casts to json.
bool has_json_form_at_source(Type type, std::string_view text) {
  if (type.id != TypeId::Carried || type.detail->schema == "pg_catalog") return false;
  return text.starts_with('(') || type.detail->name == "hstore" || type.detail->name == "geometry";
}

}  // namespace

void JsonWriter::write(const Element& value, Type type, std::string_view separator) {
  if (!value) {
    out_ += "null";
  } else if (const std::optional<Type> element_type = element_type_of(type)) {
    std::size_t next = 0;
    write_array(view_array(*value, type), *element_type, 0, next, separator);
  } else if (type.id == TypeId::Record) {
    write_record(value->as<std::string_view>(), type, separator);
  } else {
    write_scalar(*value, type);
  }
  out_.check_size();
}

void JsonWriter::write_key(Datum value, Type type) {
  if (is_structured(type) || is_json(type)) {
    throw invalid_json_argument("key value must be scalar, not array, composite, or json");
  }
  const std::size_t start = out_.size();
  write_scalar(value, type);
  if (out_[start] != '"') out_.insert(start, 1, '"') += '"';
}

void JsonWriter::write_scalar(Datum value, Type type) {
  if (is_string(type)) {
    append_json_string(value.as<std::string_view>(), out_);
  } else if (type.id == TypeId::Bool) {
    out_ += value.as<bool>() ? "true" : "false";
  } else if (is_integer(type) || is_json(type)) {
    codec_for(type).write_text(value, type, context_, out_);
  } else if (type.id == TypeId::Date || type.id == TypeId::Timestamp || type.id == TypeId::TimestampTz) {
    write_schema_form(value, type, context_, text_);
    append_json_string(text_, out_);
  } else {
    text_.clear();
    codec_for(type).write_text(value, type, context_, text_);
    if (has_json_form_at_source(type, text_)) throw unsupported("JSON of type " + type_name(type));
    const bool is_number = (is_float(type) || type.id == TypeId::Numeric) && is_json_number(text_);
    if (is_number) {
      out_ += text_;
    } else {
      append_json_string(text_, out_);
    }
  }
}

void JsonWriter::write_record(std::string_view record, Type type, std::string_view separator) {
  const std::vector<Field>& fields = fields_of(type);
  out_ += '{';
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (i > 0) out_ += separator;
    append_json_string(fields[i].name, out_);
    out_ += ':';
    write(record_field(record, type, i, scratch_), fields[i].type);
  }
  out_ += '}';
}

void JsonWriter::write_array(const ArrayView& array, Type element_type, std::size_t depth, std::size_t& next,
                             std::string_view separator) {
  out_ += '[';
  for (std::int32_t i = 0; array.rank() > 0 && i < array.dimension(depth).length; ++i) {
    if (i > 0) out_ += separator;
    if (depth + 1 < array.rank()) {
      write_array(array, element_type, depth + 1, next, ",");
    } else {
      write(array.at(next++, scratch_), element_type);
    }
  }
  out_ += ']';
}

}  // namespace sluice
