#pragma once

#include <string>
#include <string_view>

#include "core/array.h"
#include "core/eval_context.h"
#include "functions/kernel/text_buffer.h"

namespace sluice {

// Writes SQL values as to_json() does.
class JsonWriter {
 public:
  JsonWriter(const EvalContext& context, TextBuffer& out) : context_(context), out_(out) {}

  // `separator` stands between the outermost elements or fields.
  void write(const Element& value, Type type, std::string_view separator = ",");
  void write_key(Datum value, Type type);

 private:
  void write_scalar(Datum value, Type type);
  void write_record(std::string_view record, Type type, std::string_view separator);
  void write_array(const ArrayView& array, Type element_type, std::size_t depth, std::size_t& next,
                   std::string_view separator);

  const EvalContext& context_;
  TextBuffer& out_;
  std::string text_;
  Arena scratch_;
};

// Whether to_json() makes an array or an object of the type.
inline bool is_structured(Type type) { return type.id == TypeId::Record || element_type_of(type).has_value(); }

}  // namespace sluice
