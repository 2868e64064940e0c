#pragma once

#include <string>
#include <string_view>

namespace sluice {

struct XmlParts {
  std::string_view declaration;  // <?xml ...?>, or empty
  std::string_view rest;

  // Each is empty when it is not given.
  std::string_view version() const;
  std::string_view standalone() const;
};

// Appends nothing, and returns false, for a declaration that would say nothing.
bool append_xml_declaration(std::string_view version, std::string_view standalone, std::string& out);

XmlParts split_xml_declaration(std::string_view text);

// As PostgreSQL prints xml: the declaration loses its encoding, and is left out if it then says nothing.
void append_xml(std::string_view text, std::string& out);

}  // namespace sluice
