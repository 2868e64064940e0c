#include <cmath>

#include "functions/system/families.h"

namespace sluice {
namespace {

using namespace types;

bool diagnose(const KernelCall& call, std::size_t row, std::uint64_t /*produced*/, std::span<VectorBuilder> out) {
  const auto request = call.arguments.empty() ? std::nullopt : std::optional(call.arguments[0].get<std::int64_t>(row));
  for (const Finding& finding : session_of(call.context).diagnose(request)) {
    out[0].append(Value::text(finding.topic));
    out[1].append(Value::text(finding.subject));
    out[2].append(finding.milliseconds ? Value::real(std::round(*finding.milliseconds * 10) / 10)
                                       : Value::null(Float8));
    out[3].append(Value::text(finding.detail));
  }
  return false;
}

constexpr OutputColumn kColumns[] = {{"topic", Text}, {"subject", Text}, {"ms", Float8}, {"detail", Text}};

constexpr Function kFunctions[] = {
    {"diagnose", {}, Record, Volatile, diagnose, 0, kColumns},
    {"diagnose", {Int8}, Record, Volatile, diagnose, 0, kColumns, "request_id"},
};

}  // namespace

Family diagnosis_family() { return {"Diagnosis", kFunctions}; }

}  // namespace sluice
