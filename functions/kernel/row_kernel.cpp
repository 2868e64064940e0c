#include "functions/kernel/row_kernel.h"

#include "core/codec.h"
#include "functions/casts.h"

namespace sluice {

void Row::append_text(std::size_t argument, std::string& out) const {
  codec_for(type(argument)).write_text(datum(argument), type(argument), call.context, out);
}

Vector blank_result(const KernelCall& call) {
  Vector result(call.result_type, call.rows);
  if (call.result_type.physical() <= Physical::Float) return result;
  for (const Vector& argument : call.arguments) result.keep_alive(argument);
  return result;
}

std::vector<Vector> arguments_as_text(const KernelCall& call) {
  std::vector<Vector> texts;
  for (const Vector& argument : call.arguments) texts.push_back(cast_vector(argument, types::Text, call.context));
  return texts;
}

}  // namespace sluice
