#pragma once

#include <string>
#include <string_view>

namespace sluice::xml {

// Full escaping, which the name of a column gets, also keeps out colons and a leading "xml".
enum class Escaping : bool { Partial, Full };

// An SQL identifier as an XML name, in which a space is _x0020_.
std::string name_for(std::string_view identifier, Escaping escaping);

}  // namespace sluice::xml
