#include "functions/registry.h"

#include <algorithm>
#include <unordered_map>

namespace sluice {

std::span<const Family> all_families() {
  static const std::vector<Family> families = [] {
    std::vector<Family> all;
    for (auto* folder : {number_families, text_families, time_families, formatting_families, array_families,
                         json_families, xml_families, aggregate_families, window_families, system_families}) {
      for (const Family& family : folder()) all.push_back(family);
    }
    return all;
  }();
  return families;
}

std::span<const Function* const> functions_named(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, std::vector<const Function*>> index;
    for (const Family& family : all_families()) {
      for (const Function& function : family.functions) index[function.name].push_back(&function);
    }
    return index;
  }();
  const auto found = by_name.find(name);
  if (found == by_name.end()) return {};
  return found->second;
}

const Function* find_function(std::string_view name, ParameterList parameters) {
  for (const Function* function : functions_named(name)) {
    if (std::equal(parameters.begin(), parameters.end(), function->parameters.begin(), function->parameters.end(),
                   [](Type given, Type declared) { return given.same_base(declared); })) {
      return function;
    }
  }
  return nullptr;
}

std::string signature_of(const Function& function) {
  std::string signature = std::string(function.name) + '(';
  for (const Type parameter : function.parameters) {
    if (signature.back() != '(') signature += ',';
    signature += info_of(parameter.id).name;
    if (parameter.is_array) signature += "[]";
  }
  return signature + ')';
}

}  // namespace sluice
