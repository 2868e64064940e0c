#pragma once

#include <string>
#include <vector>

#include "algebra/expression.h"
#include "pushdown/capabilities.h"

namespace sluice::pushdown::probe {

using Row = std::vector<Value>;

// One overload, with its polymorphism resolved. Without a function, it is a cast.
struct Subject {
  std::string signature;
  const Function* function;
  std::vector<Type> parameters;
  Type result;

  bool is_aggregate() const { return function != nullptr && function->is<AccumulatorFactory>(); }
  Expr apply(std::vector<Expr> arguments) const {
    return function != nullptr ? call(*function, std::move(arguments), result) : cast(arguments[0], result);
  }
};

// The arguments that are the same for all rows; a null one is a column.
using Constants = std::vector<Expr>;

// Each function, aggregate and cast that can be tried.
std::vector<Subject> all_subjects(const Capabilities& capabilities);
// Each value that the rule allows for each argument that it wants constant.
std::vector<Constants> constants_for(const FunctionRule& rule, const Subject& subject);
// Combinations of awkward values for the other arguments.
std::vector<Row> sample_rows(const Subject& subject, const Constants& constants);

}  // namespace sluice::pushdown::probe
