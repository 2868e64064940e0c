#include <fmt/core.h>

#include <span>

#include "core/json/jsonb.h"
#include "core/json/path.h"

namespace sluice::jsonpath {
namespace {

constexpr Spelling kWords[] = {{"||", Operation::Or},          {"&&", Operation::And},
                               {"$", Operation::Root},         {"@", Operation::Current},
                               {"last", Operation::Last},      {".*", Operation::AnyMember},
                               {"[*]", Operation::AnyElement}, {"starts with", Operation::StartsWith}};

std::string_view spelling_of(Operation operation) {
  const std::span<const Spelling> tables[] = {kWords, kComparisons, kSums, kProducts, kSigns, kMethods};
  for (const std::span<const Spelling> table : tables) {
    for (const auto& [symbol, spelt] : table) {
      if (spelt == operation) return symbol;
    }
  }
  return {};
}

enum class Priority : std::uint8_t { Or, And, Comparison, Sum, Product, Sign, Primary };

Priority priority_of(Operation operation) {
  using enum Operation;
  if (operation == Or) return Priority::Or;
  if (operation == And) return Priority::And;
  if (operation >= Equal || operation == StartsWith) return Priority::Comparison;
  if (operation == Add || operation == Subtract) return Priority::Sum;
  if (operation >= Multiply && operation <= Modulo) return Priority::Product;
  return operation == Plus || operation == Minus ? Priority::Sign : Priority::Primary;
}

std::string level_text(std::int64_t level) { return level == kLastLevel ? "last" : std::to_string(level); }

class Printer {
 public:
  explicit Printer(std::string& out) : out_(out) {}

  void print(const Chain& chain, bool bracketed) {
    const Step& first = chain.front();
    const bool is_operator =
        priority_of(first.operation) != Priority::Primary || first.operation == Operation::LikeRegex;
    const bool is_number = first.operation == Operation::Literal && Jsonb(first.text).kind() == JsonKind::Number;
    bracketed = is_operator ? bracketed : is_number && chain.size() > 1;
    if (bracketed) out_ += '(';
    is_operator ? print_operator(first) : print_step(first);
    if (bracketed) out_ += ')';
    for (const Step& step : std::span(chain).subspan(1)) print_step(step);
  }

 private:
  void print_operator(const Step& step) {
    const auto print_operand = [&](const Chain& operand) {
      print(operand, priority_of(operand.front().operation) <= priority_of(step.operation));
    };
    if (priority_of(step.operation) == Priority::Sign) out_ += spelling_of(step.operation);
    print_operand(step.operands[0]);
    if (step.operation == Operation::LikeRegex) {
      append_json_string(step.text, out_ += " like_regex ");
      if (!step.flags.empty()) append_json_string(step.flags, out_ += " flag ");
    } else if (step.operands.size() > 1) {
      out_ += fmt::format(" {} ", spelling_of(step.operation));
      print_operand(step.operands[1]);
    }
  }

  void print_enclosed(std::string_view before, const Step& step, std::string_view after = ")") {
    out_ += before;
    if (!step.operands.empty()) print(step.operands[0], false);
    out_ += after;
  }

  void print_subscripts(const std::vector<Chain>& bounds) {
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      if (bounds[i].empty()) continue;
      out_ += i % 2 == 1 ? " to " : (i == 0 ? "[" : ",");
      print(bounds[i], false);
    }
    out_ += ']';
  }

  void print_levels(const Step& step) {
    out_ += ".**";
    if (step.first_level == 0 && step.last_level == kLastLevel) return;
    out_ += '{' + level_text(step.first_level);
    if (step.last_level != step.first_level) out_ += " to " + level_text(step.last_level);
    out_ += '}';
  }

  void print_step(const Step& step) {
    switch (step.operation) {
      case Operation::Variable: return append_json_string(step.text, out_ += '$');
      case Operation::Member: return append_json_string(step.text, out_ += '.');
      case Operation::Literal: return append_jsonb_text(Jsonb(step.text), out_);
      case Operation::Subscripts: return print_subscripts(step.operands);
      case Operation::Descendants: return print_levels(step);
      case Operation::Filter: return print_enclosed("?(", step);
      case Operation::Not: return print_enclosed("!(", step);
      case Operation::IsUnknown: return print_enclosed("(", step, ") is unknown");
      case Operation::Exists: return print_enclosed("exists (", step);
      default: break;
    }
    if (step.operation >= Operation::Type)
      return print_enclosed(fmt::format(".{}(", spelling_of(step.operation)), step);
    out_ += spelling_of(step.operation);
  }

  std::string& out_;
};

}  // namespace

void append_path(const Path& path, std::string& out) {
  if (!path.lax) out += "strict ";
  Printer(out).print(path.chain, true);
}

}  // namespace sluice::jsonpath
