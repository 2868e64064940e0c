#include "pushdown/loading/function_rules.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "functions/source_function.h"

namespace sluice::pushdown {
namespace {

constexpr std::size_t kAnyArity = 10;

FunctionRule read_function_rule(const Node& node) {
  const Names names = {"name", "args", "type", "precision", "scale", "length", "zone", "distinct", "suffix"};
  FunctionRule rule;
  const auto read_conditions = [&](const Node& conditions) {
    conditions.for_each_member([&](const std::string& key, const Node& pattern) {
      std::size_t argument = 0;
      if (!absl::SimpleAtoi(key, &argument)) pattern.fail("must be the number of an argument");
      rule.when.emplace_back(argument, pattern.pattern());
    });
  };
  if (node.is_text()) {
    rule.sql = node.sql(kAnyArity, names);
  } else {
    node.read_members({{"sql", into(rule.sql, kAnyArity, names)},
                       {"fidelity", one_of(rule.superset, {{"exact", false}, {"superset", true}})},
                       {"returned", into(rule.returned)},
                       {"negative_zero", into(rule.negative_zero, kAnyArity, {"suffix"})},
                       {"when", read_conditions},
                       {"nonzero", [&](const Node& argument) { rule.nonzero = argument.count(); }},
                       {"only", types_into(rule.only)},
                       {"since", [&](const Node& version) { rule.since = version_of(version.text()); }},
                       {"orders_text", into(rule.orders_text)},
                       {"maps_case", into(rule.maps_case)},
                       {"grows", into(rule.grows)},
                       {"utc", into(rule.needs_utc)},
                       {"default_styles", into(rule.needs_default_styles)},
                       {"digits", one_of(rule.digits, {{"same", DigitsRule::Same},
                                                       {"picked", DigitsRule::Picked},
                                                       {"add", DigitsRule::Add},
                                                       {"multiply", DigitsRule::Multiply},
                                                       {"remainder", DigitsRule::Remainder},
                                                       {"shifted", DigitsRule::Shifted},
                                                       {"rounded", DigitsRule::Rounded},
                                                       {"typmod", DigitsRule::Typmod},
                                                       {"total", DigitsRule::Total}})},
                       {"scale", into(rule.scale)},
                       {"prefix", one_of(rule.prefix, {{"like", PrefixKind::Like}, {"text", PrefixKind::Text}})}});
  }
  if (!rule.sql) node.fail("needs SQL");
  return rule;
}

// "abs sign(int|numeric)" stands for eight signatures, and "abs sign" for two names.
std::vector<std::string> signatures(const std::string& key, const Node& node) {
  const std::size_t open = key.find('(');
  std::vector<std::string> heads = absl::StrSplit(key.substr(0, open), ' ', absl::SkipEmpty());
  if (open == std::string::npos) return heads;
  if (key.back() != ')') node.fail("is neither a name nor a signature");
  const std::vector<std::string> parameters =
      absl::StrSplit(key.substr(open + 1, key.size() - open - 2), ',', absl::SkipEmpty());
  for (std::string& head : heads) head += '(';
  for (const std::string& parameter : parameters) {
    std::vector<std::string> longer;
    for (const std::string& type : type_names(parameter)) {
      type_id(type, node);
      for (const std::string& head : heads) longer.push_back(absl::StrCat(head, head.back() == '(' ? "" : ",", type));
    }
    heads = std::move(longer);
  }
  for (std::string& head : heads) head += ')';
  return heads;
}

Type type_named(const std::string& name, const Node& node) {
  const Type type{type_id(name, node)};
  if (type.id == TypeId::Enum || type.id >= TypeId::Record) node.fail("cannot take or return " + name);
  return absl::EndsWith(name, "[]") ? array_of(type) : type;
}

ParameterList parameters_of(const std::string& signature, const Node& node) {
  const std::size_t open = signature.find('(');
  if (open == std::string::npos) node.fail("must be a signature");
  std::vector<Type> types;
  for (const auto name : absl::StrSplit(signature.substr(open + 1), absl::ByAnyChar(",)"), absl::SkipEmpty())) {
    types.push_back(type_named(std::string(name), node));
  }
  switch (types.size()) {
    case 1: return {types[0]};
    case 2: return {types[0], types[1]};
    case 3: return {types[0], types[1], types[2]};
    case 4: return {types[0], types[1], types[2], types[3]};
    default: node.fail("must have one to four parameters");
  }
}

}  // namespace

void read_function(const std::string& key, const Node& node, Capabilities& capabilities) {
  std::vector<FunctionRule> rules;
  if (node.is_list()) {
    node.for_each_element([&](const Node& element) { rules.push_back(read_function_rule(element)); });
  } else if (!node.is_removal()) {
    rules.push_back(read_function_rule(node));
  }
  for (const std::string& signature : signatures(key, node)) capabilities.functions[signature] = rules;
}

void read_source_function(const std::string& key, const Node& node, Capabilities& capabilities) {
  for (const std::string& signature : signatures(key, node)) {
    capabilities.source_functions.erase(signature);
    if (node.is_removal()) continue;
    const ParameterList parameters = parameters_of(signature, node);
    FunctionRule rule;
    rule.grows = true;
    std::optional<Type> result;
    node.read_members({{"sql", into(rule.sql, parameters.size(), {"name", "args"})},
                       {"returns", [&](const Node& type) { result = type_named(type.text(), type); }},
                       {"scale", into(rule.scale)}});
    if (!rule.sql || !result) node.fail(R"(needs "sql" and "returns")");
    auto declared = std::make_unique<SourceFunction>(SourceFunction{
        signature.substr(0, signature.find('(')), {{}, parameters, *result, Immutable, &run_source_function}, rule});
    declared->function.name = declared->name;
    capabilities.source_functions[signature] = std::move(declared);
  }
}

}  // namespace sluice::pushdown
