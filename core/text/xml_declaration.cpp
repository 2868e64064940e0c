#include "core/text/xml_declaration.h"

#include <fmt/core.h>

#include "core/text/characters.h"

namespace sluice {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

std::string_view attribute(std::string_view declaration, std::string_view name) {
  const std::size_t open = declaration.find_first_of("\"'", declaration.find(name));
  return open == kNone ? "" : declaration.substr(open + 1, declaration.find(declaration[open], open + 1) - open - 1);
}

}  // namespace

XmlParts split_xml_declaration(std::string_view text) {
  const std::size_t end =
      text.starts_with("<?xml") && text.size() > 5 && is_sql_space(text[5]) ? text.find("?>") : kNone;
  if (end == kNone) return {{}, text};
  return {text.substr(0, end + 2), text.substr(end + 2)};
}

std::string_view XmlParts::version() const { return attribute(declaration, "version"); }
std::string_view XmlParts::standalone() const { return attribute(declaration, "standalone"); }

bool append_xml_declaration(std::string_view version, std::string_view standalone, std::string& out) {
  if (version.empty()) version = "1.0";
  if (standalone.empty() && version == "1.0") return false;
  out += fmt::format(R"(<?xml version="{}")", version);
  if (!standalone.empty()) out += fmt::format(R"( standalone="{}")", standalone);
  out += "?>";
  return true;
}

void append_xml(std::string_view text, std::string& out) {
  const XmlParts parts = split_xml_declaration(text);
  const bool has_declaration = append_xml_declaration(parts.version(), parts.standalone(), out);
  out += parts.rest.substr(!has_declaration && parts.rest.starts_with('\n') ? 1 : 0);
}

}  // namespace sluice
