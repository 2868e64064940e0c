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

void append_xml(std::string_view text, std::string& out) {
  auto [declaration, rest] = split_xml_declaration(text);
  const std::string_view version = attribute(declaration, "version");
  if (const std::string_view standalone = attribute(declaration, "standalone"); !standalone.empty()) {
    out += fmt::format(R"(<?xml version="{}" standalone="{}"?>)", version, standalone);
  } else if (!version.empty() && version != "1.0") {
    out += fmt::format(R"(<?xml version="{}"?>)", version);
  } else if (rest.starts_with('\n')) {
    rest.remove_prefix(1);
  }
  out += rest;
}

}  // namespace sluice
