// Prints the part of docs/functions.md that lists the function tables.

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "functions/registry.h"

namespace sluice {
namespace {

std::string short_name(Type type) { return std::string(info_of(type.id).name) + (type.is_array ? "[]" : ""); }

std::string form_of(const Function& function) {
  std::vector<std::string> parameters;
  for (const Type type : function.parameters) parameters.push_back(short_name(type));
  if (function.has(Variadic)) parameters.back() += " ...";
  return '(' + absl::StrJoin(parameters, ", ") + ") → " + (function.is<SetKernel>() ? "setof " : "") +
         short_name(function.result);
}

std::string heading_of(const Function& function) {
  std::string heading = '`' + absl::StrReplaceAll(std::string(function.name), {{"|", "\\|"}}) + '`';
  if (function.is<AccumulatorFactory>()) heading += function.has(OrderedSet) ? " (WITHIN GROUP)" : " (aggregate)";
  if (function.is<WindowKernel>()) heading += " (window)";
  return heading;
}

void print(const Family& family) {
  std::map<std::string, std::vector<std::string>> forms;
  for (const Function& function : family.functions) {
    if (!function.has(Internal)) forms[heading_of(function)].push_back(form_of(function));
  }
  if (forms.empty()) return;
  std::cout << "\n### " << family.title << "\n\n| Name | Forms |\n|---|---|\n";
  for (const auto& [heading, list] : forms)
    std::cout << "| " << heading << " | " << absl::StrJoin(list, "; ") << " |\n";
}

}  // namespace
}  // namespace sluice

int main() {
  for (const sluice::Family& family : sluice::all_families()) sluice::print(family);
  return 0;
}
