#include "planner/explain/explain.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "planner/explain/document.h"

namespace sluice {
namespace {

using Json = nlohmann::ordered_json;
using Lines = std::vector<std::string>;

std::string dumped(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string plain(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.3f} ms", value.get<double>());
  if (!value.is_array()) return dumped(value);
  return absl::StrJoin(value, ", ", [](std::string* out, const Json& item) { *out += plain(item); });
}

// Takes from the node what goes into its first line.
std::string headline(Json& node) {
  const auto take = [&](const char* key) {
    Json value = node.value(key, Json());
    node.erase(key);
    return value;
  };
  std::string line = take("Node Type");
  if (const Json kind = take("Join Type"); !kind.is_null() && kind != "Inner") {
    line = absl::StrReplaceAll(line, {{" Join", ""}}) + fmt::format(" {} Join", plain(kind));
  }
  for (const char* key : {"Source", "Relation Name"}) {
    if (node.contains(key)) line += " on " + plain(take(key));
  }
  if (node.contains("Total Cost")) {
    line += fmt::format("  (cost={:.2f}..{:.2f} rows={} width={})", take("Startup Cost").get<double>(),
                        take("Total Cost").get<double>(), plain(take("Plan Rows")), plain(take("Plan Width")));
  }
  if (node.contains("Actual Loops")) {
    const Json first = take("Actual Startup Time");
    const Json last = take("Actual Total Time");
    const std::string time =
        first.is_null() ? "" : fmt::format("time={:.3f}..{:.3f} ", first.get<double>(), last.get<double>());
    const Json rows = take("Actual Rows");
    const Json loops = take("Actual Loops");
    line +=
        loops == 0 ? " (never executed)" : fmt::format(" (actual {}rows={} loops={})", time, plain(rows), plain(loops));
  }
  return line;
}

void write_properties(const Json& node, const std::string& indent, Lines& lines) {
  std::string figures;
  for (const auto& [key, value] : node.items()) {
    if (key == "Plan" || key == "Plans") continue;
    if (key == "Notes" || key == "Hints" || key == "Warnings") {
      for (const Json& note : value)
        lines.push_back(fmt::format("{}{}: {}", indent, key.substr(0, key.size() - 1), plain(note)));
    } else if (key == "Guessed") {
      lines.push_back(indent + "Estimate: a guess, for lack of statistics");
    } else if (value.is_number() && !indent.empty()) {
      figures +=
          fmt::format("{}{}: {}{}", figures.empty() ? "" : "  ", key, plain(value), key.ends_with("Usage") ? "kB" : "");
    } else {
      lines.push_back(fmt::format("{}{}: {}", indent, key, plain(value)));
    }
  }
  if (!figures.empty()) lines.push_back(indent + figures);
}

void write_text(Json& node, std::size_t depth, Lines& lines) {
  lines.push_back((depth == 0 ? "" : std::string(6 * depth - 4, ' ') + "->  ") + headline(node));
  write_properties(node, std::string(6 * depth + 2, ' '), lines);
  if (!node.contains("Plans")) return;
  for (Json& input : node["Plans"]) write_text(input, depth + 1, lines);
}

// JSON's scalars are YAML's too.
void write_yaml(const Json& object, const std::string& indent, std::string first_indent, Lines& lines) {
  for (const auto& [key, value] : object.items()) {
    const std::string label = std::exchange(first_indent, indent) + key + ": ";
    lines.push_back(value.is_structured() && !value.empty() ? label : label + dumped(value));
    if (value.is_object()) write_yaml(value, indent + "  ", indent + "  ", lines);
    if (!value.is_array()) continue;
    for (const Json& item : value) {
      item.is_object() ? write_yaml(item, indent + "    ", indent + "  - ", lines)
                       : lines.push_back(indent + "  - " + dumped(item));
    }
  }
}

void write_xml(const std::string& name, const Json& value, const std::string& indent, Lines& lines) {
  const std::string tag = absl::StrReplaceAll(name, {{" ", "-"}});
  if (!value.is_structured()) {
    const std::string text = value.is_string() ? value.get<std::string>() : dumped(value);
    lines.push_back(fmt::format("{0}<{1}>{2}</{1}>", indent, tag,
                                absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}})));
    return;
  }
  lines.push_back(fmt::format("{}<{}>", indent, tag));
  for (const auto& [key, item] : value.items())
    write_xml(value.is_object() ? key : (item.is_object() ? "Plan" : "Item"), item, indent + "  ", lines);
  lines.push_back(fmt::format("{}</{}>", indent, tag));
}

}  // namespace

NodeOutline outline_of(const PhysicalPlan& plan, const PhysicalNode& node) {
  Json document = outline_document(plan, node);
  std::string title = headline(document);
  Lines lines;
  write_properties(document, "", lines);
  return {std::move(title), absl::StrJoin(lines, "\n")};
}

std::vector<std::string> explain(const PhysicalPlan& plan, const ExplainRequest& request) {
  Json document = explain_document(plan, request);
  Lines lines;
  switch (request.format) {
    case ExplainFormat::Text:
      write_text(document["Plan"], 0, lines);
      write_properties(document, "", lines);
      return lines;
    case ExplainFormat::Json: return {dumped(Json::array({document}), 2)};
    case ExplainFormat::Yaml: write_yaml(document, "  ", "- ", lines); break;
    case ExplainFormat::Xml:
      lines.emplace_back(R"(<explain xmlns="http://www.postgresql.org/2009/explain">)");
      write_xml("Query", document, "  ", lines);
      lines.emplace_back("</explain>");
  }
  return {absl::StrJoin(lines, "\n")};
}

}  // namespace sluice
