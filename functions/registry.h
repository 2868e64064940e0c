#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "functions/casts.h"
#include "functions/function.h"

namespace sluice {

// One table of functions and casts that belong together. `title` heads it in the generated reference.
struct Family {
  std::string_view title;
  std::span<const Function> functions;
  std::span<const Cast> casts = {};
};

// Each folder of functions/ lists its own families.
std::vector<Family> number_families();
std::vector<Family> text_families();
std::vector<Family> time_families();
std::vector<Family> formatting_families();
std::vector<Family> array_families();
std::vector<Family> json_families();
std::vector<Family> xml_families();
std::vector<Family> aggregate_families();
std::vector<Family> window_families();
std::vector<Family> system_families();

std::span<const Family> all_families();
std::span<const Function* const> functions_named(std::string_view name);

// The overload with exactly these declared parameter types, or null.
const Function* find_function(std::string_view name, ParameterList parameters);

}  // namespace sluice
