#pragma once

#include <string>
#include <string_view>

namespace sluice {

struct XmlParts {
  std::string_view declaration;  // <?xml ...?>, or empty
  std::string_view rest;
};

XmlParts split_xml_declaration(std::string_view text);

// As PostgreSQL prints xml: the declaration loses its encoding, and is left out if it then says nothing.
void append_xml(std::string_view text, std::string& out);

}  // namespace sluice
