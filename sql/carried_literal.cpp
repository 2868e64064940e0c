#include "sql/carried_literal.h"

#include <utility>

#include "functions/function.h"
#include "functions/source_function.h"

namespace sluice {
namespace {

constexpr Function kCarriedLiteral = {
    "carried_literal", {types::AnyElement}, types::AnyElement, Immutable, &run_source_function};

}  // namespace

Expr carried_literal(Expr constant) {
  const Type type = constant->type;
  return call(kCarriedLiteral, {std::move(constant)}, type);
}

bool is_carried_literal(const Expr& expr) { return expr->function == &kCarriedLiteral; }

const Expr& without_carried_literal(const Expr& expr) {
  return is_carried_literal(expr) ? expr->arguments.front() : expr;
}

}  // namespace sluice
