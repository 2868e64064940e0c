#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "functions/function.h"
#include "sql/binding/binding.h"
#include "sql/binding/types/overloads.h"

namespace sluice::binding {

struct CallSite {
  std::string name;
  Operands arguments;
  int offset = -1;
  std::vector<std::string> argument_names = {};        // of the last arguments
  std::vector<const Function*> source_functions = {};  // the overloads, when the name is qualified by a source's schema
};

// A function, with its arguments in its own order and of its own types.
struct ResolvedCall {
  const Function* function = nullptr;
  Operands arguments;
  Type result;
  std::vector<Field> columns;  // of a set-returning function that names them

  Operand as_operand(int offset) const;
};

// nullopt when no function fits. Throws when several fit equally well.
std::optional<ResolvedCall> find_call(Binding& binding, const CallSite& site);
// Throws unless exactly one fits.
ResolvedCall resolve_call(Binding& binding, const CallSite& site);
SqlError undefined_function(const CallSite& site);

// The one of the candidates that an operator stands for with these one or two operand types. Throws if there is none.
std::size_t choose_operator(std::string_view symbol, std::span<const Type> operands,
                            std::span<const Signature> candidates, int offset);
// An operator other than the six comparisons.
ResolvedCall resolve_operator(Binding& binding, std::string_view symbol, const Operands& operands, int offset);

}  // namespace sluice::binding
